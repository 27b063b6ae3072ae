"""`rondel play`, with typed answers. The expected values follow from `play/yard.rules`."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from play.table import EXAMPLES, SIDES, YARD

CLOSE = "--set", "apart=1"
PROMPT = re.compile(r"^\[.*\] > ", re.MULTILINE)


@pytest.fixture
def play(rondel, write):
    write("yard.rules", YARD)

    def play(typed, *args):
        start = () if args[:1] and args[0].endswith(".json") else ("yard.rules", "--seed", "1", "--as", "Ann")
        return rondel("play", *start, *args, typed="".join(f"{line}\n" for line in typed.split(";")))

    return play


def answers(path):
    entries = json.loads(Path(path).read_text())["record"]
    return [each["picked"] or each["at"] for each in entries if each["by_person"]]


@pytest.mark.parametrize("game", SIDES)
def test_a_side_of_a_skirmish_is_the_run_in_a_quarter_of_the_prompts(rondel, game):
    target = str(EXAMPLES / game / "skirmish.rules"), "--seed", "1"
    asked = rondel("run", *target, "--ask", "--json", typed="\n" * 5000), sys.stdin.tell()
    played = rondel("play", *target, "--as", SIDES[game][0], "--json", typed="\n" * 5000), sys.stdin.tell()
    assert list(played[0].json)[-1] == "results"
    assert played[0].json["results"] == asked[0].json["results"]
    assert 0 < 4 * played[1] <= asked[1]


def test_a_turn_shows_the_map_the_sheet_the_menu_and_the_refusals(play):
    out = play("quit").out
    assert re.search(r"\n +0 +\. +A→ +\. +\. +B→ +\..*\n +1 +\. +# ", out)
    assert re.search(r"Ann \(home\)\n +Wounds +0 of 3\n +Holds +Sabre \(Keen\)", out)
    assert re.search(r"1 +Walk\n +2 +Wait\n +- +Strike: Bob is too far off\.\n +- +Not now: Rest\.", out)
    assert "[Walk to (2, 0)] > " in out


@pytest.mark.parametrize("typed", ["walk 1,1", "1;1,1", "WALK to (1, 1)", "wal;(1 1)", "walk;walk 1,1"])
def test_a_move_goes_where_it_is_told(play, typed):
    assert "Ann walks to (1, 1)." in play(typed).out


def test_a_move_can_make_for_someone(play):
    assert "Ann walks to (2, 0)." in play("walk to bob").out


def test_a_space_that_nothing_asks_for_is_not_dropped_in_silence(play):
    assert "`1,1` was not used" in play("no;walk 1,1;no;no", "--ask-all").out


@pytest.mark.parametrize("space", ["0,1", "1,0", "1,-1", "-1,1", "(1, 1)"])
@pytest.mark.parametrize("before", ["hop ", "hop;"])
def test_a_space_among_an_actions_details_is_picked_by_its_two_numbers_in_order(play, write, before, space):
    hop = 'action hop(who: duellist, spot: point from neighbours(who.at)) is deed:\n    say "To {spot}."'
    write("yard.rules", YARD + hop)
    x, y = re.findall(r"-?\d", space)
    assert f"To ({x}, {y})." in play(before + space).out


def test_a_hex_map_numbers_the_spaces_on_offer(play):
    out = play("walk", "--set", "map=hex").out.rpartition("] > walk")[2]
    rows = {int(y): re.findall(r"-?\d", rest[:30]) for y, rest in re.findall(r"(?m)^ *(-?\d):(.*)", out)}
    assert rows[-2] == ["0", "1", "2"]
    assert rows[-1] == ["-1", "0", "1", "2"]


def test_a_map_that_does_not_fit_keeps_everyone_and_says_so(play, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    out = play("quit", "--set", "apart=90").out
    assert re.search(r"A→.*B→(?s:.*)left out, for lack of room", out)


def test_a_move_that_was_typed_at_once_is_undone_at_once(play):
    play("walk 1,1;undo;wait", "--save", "a.json")
    assert answers("a.json") == [[]]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("9", "type 1 to 2"),
        ("2 1", "`2` is a whole answer: Wait."),
        ("2,1", "`2,1` is not on offer"),
        ("wait 1,1", "is not on offer"),
        ("strike bob", "Strike: Bob is too far off."),
        ("rest", "Rest: There is nothing to mend."),
        ("udno", "Did you mean `undo`?"),
        ("undo", "nothing to undo"),
        ("odds", "no attack to weigh"),
        ("why 7", "The story has not begun."),
        ("state zed", "Nobody called `zed`"),
        ("gm Ann.wound = 1", "wounds"),
        ("x" * 9000, "is not on offer"),
    ],
    ids=lambda text: text[:20],
)
def test_a_slip_is_explained_and_the_question_stands(play, typed, said):
    result = play(typed, "--save", "a.json")
    assert (result.status, answers("a.json")) == (0, [])
    assert said in result.out + result.err


def test_a_space_that_is_out_of_reach_is_asked_for_again(play):
    out = play("walk 9,0;2,0").out
    assert "This cannot end at (9, 0). The nearest that it can is (2, 0)." in out
    assert "Ann walks to (2, 0)." in out


def test_an_action_comes_first_then_its_target_then_the_details(play, write):
    crowd = YARD.replace("    let post", '    let cy = duellist with name = "Cy", team = away\n    let post')
    write("yard.rules", crowd.replace("[Sabre with tags = Keen]", '[Sabre, (blade with name = "Dirk")]'))
    menus = PROMPT.split(play("1;2;2", *CLOSE, "--save", "a.json").out)
    assert [re.findall(r"^ +\d  (Strike.*)", menu, re.MULTILINE) for menu in menus[:3]] == [
        ["Strike..."],
        ["Strike Bob...", "Strike Cy..."],
        ["Strike Cy with Sabre", "Strike Cy with Dirk"],
    ]
    assert answers("a.json") == [["strike(Ann, Dirk, Cy)"]]
    assert "Ann walks to (1, 1)." in play("strike cy;walk 1,1", *CLOSE).out


def test_odds_typed_dice_and_why(play):
    out = play("odds;;7;6;2;2 1;why 3", *CLOSE, "--own-dice").out
    assert "Strike Bob with Sabre: hits 33.3%, harm 0.67 (exact)" in out
    assert "Ann rolls 1d6 to hit. Needs 5 or more." in out
    assert "`7` is not on offer. Type 1 to 6." in out
    assert "That is 1 answer, and this takes 2." in out
    assert "Bob takes 2.  [Keen]" in out
    assert re.search(r"Keen.*1 → 2.*yard\.rules:\d+", out.partition("> why 3")[2])


def test_the_gm_changes_a_roll(play):
    out = play(";1;change 1 6;2 2", *CLOSE, "--own-dice").out
    assert out.index("Ann misses.") < out.index("The GM changes") < out.index("Bob takes 3.")
    assert out.endswith("ann_wounds: 0\nbob_wounds: 3\n")


def test_auto_finishes_the_run_and_an_unfinished_fight_has_no_results(play, rondel):
    assert (
        play("auto", "--json").json["results"]
        == rondel("run", "yard.rules", "--seed", "1", "--json").json["results"]
    )
    assert play("quit", "--json").json["results"] is None


def test_what_the_rules_say_stays_text(play, write):
    write("yard.rules", YARD.replace('"Bob"', '"[red]B\u202e"'))
    out = play("state;map;walk;\x1b[2J;auto").out
    assert "[red]B" in out
    assert not {"\x1b", "\u202e"} & set(out)


# ---------------------------------------------------------------- saves


def test_a_fight_goes_on_from_its_file_wherever_the_two_are_moved(play, tmp_path):
    play("walk 1,1", "--save", "a.json")
    for name in "a.json", "yard.rules":
        os.renames(name, tmp_path / "new folder" / name)
    resumed = play("wait", "new folder/a.json")
    assert "Ann walks to (1, 1)." in resumed.out
    assert answers("new folder/a.json") == [["walk(Ann)"], [1, 1], []]


def test_with_no_file_named_it_is_kept_until_it_ends(play):
    path = re.search(r"To go on: rondel play (.*)", play("wait").out)[1]
    assert answers(path) == [[]]
    before = set(Path(path).parent.iterdir())
    play("wait;auto")
    assert set(Path(path).parent.iterdir()) == before


def test_a_kill_loses_nothing(spawn, write):
    write("yard.rules", YARD)
    process = spawn("play", "yard.rules", "--as", "Ann", "--save", "a.json")
    process.stdin.write("walk 1,1\n")
    process.stdin.flush()
    assert any("Ann walks" in line for line in process.stdout)
    process.kill()
    process.wait()
    assert answers("a.json") == [["walk(Ann)"], [1, 1]]
    assert sorted(os.listdir()) == ["a.json", "yard.rules"]


def test_changed_rules_say_where_the_fight_parts_and_leave_its_file(play, write):
    play("walk 2,0;wait", "--save", "a.json")
    before = Path("a.json").read_bytes()
    write("yard.rules", YARD.replace("gap(who, foe) <= 1", "gap(who, foe) <= 0"))
    out = " ".join(play("wait", "a.json").out.split())
    assert "The rules have changed since this fight was saved, in yard." in out
    assert (
        "holds as far as line 1: where Bob has the choice `turn.next`, strike(Bob, Sabre, Ann) is no" in out
    )
    assert "without 1 later answer. a.json is left as it was." in out
    assert Path("a.json").read_bytes() == before


@pytest.mark.parametrize(
    ("old", "said"),
    [('"Ann', "Say whom you now play, with `--as`"), ("scenario Duel", "a.json no longer fits")],
)
def test_a_new_name_is_traced_to_the_change_of_rules(play, write, old, said):
    play("wait", "--save", "a.json")
    write("yard.rules", YARD.replace(old, f"{old}s"))
    assert said in play("", "a.json").err


def test_line_ends_are_no_change_of_the_rules(play):
    play("wait", "--save", "a.json")
    Path("yard.rules").write_bytes(YARD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert "changed" not in play("wait", "a.json").out
    assert len(answers("a.json")) == 2


def test_no_other_file_is_written_over(play, write):
    write("notes.json", "mine")
    refused = play("wait", "--save", "notes.json")
    assert (refused.status, "notes.json already exists" in refused.err) == (1, True)
    assert "yard.rules already exists" in play("save yard.rules").out
    assert "notes.json is not a saved fight" in play("wait", "notes.json").err
    assert (Path("notes.json").read_text(), Path("yard.rules").read_text("utf-8")) == ("mine", YARD)


def test_nor_is_a_save_that_another_sitting_has_gone_on_with(spawn, write):
    write("yard.rules", YARD)
    process = spawn("play", "yard.rules", "--as", "Ann", "--save", "a.json")
    assert any("What does Ann do?" in line for line in process.stdout)
    write("a.json", "theirs")
    out, _ = process.communicate("wait\n")
    assert "a.json has been changed by something else" in out
    assert Path("a.json").read_text() == "theirs"
    assert answers(re.search(r"To go on: rondel play (.*)", out)[1]) == [[]]


def test_rules_that_have_moved_are_asked_for(play):
    play("wait", "--save", "a.json")
    os.rename("yard.rules", "other.rules")
    assert "--rules PATH" in play("", "a.json").err
    assert play("wait", "a.json", "--rules", "other.rules").status == 0
    assert json.loads(Path("a.json").read_text())["rules"] == "other.rules"


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
def test_in_a_terminal_tab_completes_and_ctrl_c_keeps_the_fight(write):
    import pty
    import select
    import subprocess

    write("yard.rules", YARD)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "rondel", "play", "yard.rules", "--as", "Ann", "--save", "a.json"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen(command, env=os.environ | {"TERM": "xterm"}, **streams)

    def wait_for(text):
        shown = b""
        while text not in shown:
            assert select.select([ours], [], [], 60)[0], shown
            shown += os.read(ours, 4096)

    try:
        wait_for(b"] >")
        os.write(ours, b"wai\t\r")
        wait_for(b"Sabre] >")
        os.write(ours, b"\x03")
        wait_for(b"To go on: rondel play a.json")
        assert process.wait(60) == 130
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert answers("a.json") == [[]]
