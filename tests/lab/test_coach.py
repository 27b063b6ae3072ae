"""`rondel coach`, on small games whose best play is known."""

import itertools
from pathlib import Path

import pytest

from lab import arena
from lab.arena import ARENA
from rondel import UsageError, api
from rondel.lab.coach import trials

ENDLESS = ARENA.replace("repeat 30 times", "while one.life > 0 and two.life > 0")


def coach(text, tags="none", who="Ann", **options):
    return api.loads(text).scenario(None, {"tags": tags}).coach(who, **{"seed": 1, "runs": 500} | options)


def lines(advice):
    return [line.strip() for line in advice.tactic.splitlines()[2:]]


@pytest.mark.parametrize(
    ("extra", "tags", "wanted", "at_least"),
    [
        (arena.SMASH, "none", ["prefer smash"], 0.95),
        (arena.WIND_UP, "none", ["prefer wind_up", "not who.wound_up"], 0.9),
        (arena.GUN, "none", ["prefer load", "prefer shoot"], 0.85),
        (arena.POTION, "none", ["prefer drink", "who.life <= "], 0.85),
        (arena.WINDING, "Winding", ["prefer crank", "turns <= 1"], 0.98),
        (arena.BLOCK, "none", ["brace.posture", 'chooser.name == "Ann"', "option == "], 0.95),
        (arena.RISKY, "Risky", ["avoid Risky"], 0.44),
    ],
    ids=[
        "an action",
        "a set-up",
        "two actions",
        "a condition",
        "a tag's state",
        "a choice",
        "a tag's choice",
    ],
)
def test_it_finds_the_better_way_and_its_text_plays_so(extra, tags, wanted, at_least):
    advice = coach(ARENA + extra, tags)
    assert all(part in advice.tactic for part in wanted), advice.tactic
    assert len(lines(advice)) <= 3
    assert advice.after.value >= at_least
    for text, figure in (ARENA + extra, advice.before), (ARENA + extra + advice.tactic, advice.after):
        rules = api.loads(text)
        assert rules.diagnostics == []
        played = rules.scenario(None, {"tags": tags}).sim(500, seed=1)
        assert played.results["winner"].outcomes["Ann"] == figure


def test_only_the_one_thing_is_coached():
    text = ARENA + arena.SMASH
    run = api.loads(text + coach(text).tactic).scenario().run(seed=1)
    done = {event.text for event in run.events if event.kind == "do" and event.text.startswith("s")}
    assert done == {"smash(Ann)", "strike(Bob, blade)"}


@pytest.mark.parametrize("seed", range(8))
def test_it_reports_nothing_when_nothing_helps(seed):
    """Each jab is another way to do just what a strike does, and throws the later dice out of step."""
    jabs = "".join(
        f"action jab_{n}(who: hero) is deed:\n    let spare = roll d{n}\n    foe(who).life -= roll d6\n"
        for n in range(2, 10)
    )
    advice = coach(ARENA + jabs, seed=seed, trials=300)
    assert advice.tactic is None
    assert advice.after == advice.before


def test_another_goal():
    advice = coach(ARENA + arena.NAP, goal="winner=Bob")
    assert advice.after.value == 1
    assert advice.aim == "winner = Bob"


def test_the_result_is_the_same_for_any_jobs(eager):
    assert coach(ARENA + arena.POTION, jobs=2) == coach(ARENA + arena.POTION)


def test_fights_that_never_end_are_cut_short_and_counted():
    advice = coach(ENDLESS.replace("prefer strike by 5", "avoid turn.next when false"))
    assert advice.before.value == 0
    assert advice.after.value == 1
    assert 0 < advice.cut_short < advice.fights


def test_an_idea_that_makes_the_rules_fail_is_dropped():
    cheat = "action cheat(who: hero) is deed:\n    foe(who).life -= 50 + floor(1 / (roll d4 - 1))\n"
    advice = coach(ARENA + cheat + arena.SMASH)
    assert lines(advice) == ['prefer smash by 6 when who.name == "Ann"']
    assert advice.cut_short > 0


def test_rules_that_always_fail_are_shown_as_by_sim(rondel):
    Path("arena.rules").write_text(ARENA + "rule Bad:\n    strike.harm += floor(1 / (who.life - who.life))\n")
    result = rondel("coach", "arena.rules", "--for", "Ann")
    assert result.status == 1
    assert "This divides by zero." in result.err
    assert "rondel run arena.rules --seed" in result.err


@pytest.mark.parametrize("name", ['Ann "the Axe" \\ {7}', "ann of the d6", "Åsa O'Neil 2", "?"])
def test_any_name_makes_a_sound_tactic(name):
    escaped = "".join(f"\\{letter}" if letter in '"\\{}' else letter for letter in name)
    text = ARENA.replace('"Ann"', f'"{escaped}"') + arena.SMASH
    assert coach(text, who=name, trials=100).after.value > 0.9


def test_a_second_tactic_gets_another_title():
    text = ARENA + arena.SMASH + "tactic Coached Ann:\n    prefer strike\n"
    assert api.loads(text + coach(text, trials=100).tactic).diagnostics == []


def test_a_commander_is_coached_in_what_others_do():
    text = ARENA.replace("who may choose", "foe(who) may choose") + arena.NAP
    advice = coach(text, trials=300)
    assert "turn.next" in advice.tactic
    assert advice.after.value == 1


@pytest.mark.parametrize(
    ("text", "who", "message"),
    [
        (ARENA, "Anne", "There is no thing in this scenario called `Anne`."),
        (ARENA.replace('"Bob"', '"Ann"'), "Ann", "Several things are called `Ann`"),
        (ARENA.replace("report winner", "report last"), "Ann", "no result `winner`"),
    ],
)
def test_whom_it_cannot_coach(text, who, message):
    with pytest.raises(UsageError, match=message):
        coach(text, who=who)


def test_a_goal_that_names_nobody_is_refused():
    with pytest.raises(UsageError, match="no thing in this scenario called `Anne`"):
        api.loads(ARENA).scenario().coach("Ann", "winner=Anne", seed=1, trials=100)


def test_the_command(rondel):
    Path("arena.rules").write_text(ARENA + arena.SMASH)
    command = "coach", "arena.rules", "--for", "ann", "--seed", 3, "--trials", 100
    found = rondel(*command, "--json", "-o", "kept.rules").json
    assert Path("kept.rules").read_text() == found["tactic"]
    assert found["before"]["ci95"][0] < 0.5 < found["before"]["ci95"][1] < found["after"]["p"]
    assert found["fights"] > 2 * found["runs"]
    said = rondel(*command).out
    assert "By preferring `smash`, Ann wins in" in said
    assert found["tactic"] in said


def test_a_file_is_never_overwritten(rondel):
    Path("arena.rules").write_text(ARENA + arena.SMASH)
    result = rondel("coach", "arena.rules", "--for", "Ann", "-o", "arena.rules")
    assert result.status == 2
    assert Path("arena.rules").read_text() == ARENA + arena.SMASH


@pytest.mark.parametrize(
    ("task", "calls", "has_tactic"), [("trial", 0, False), ("measure", 0, True), ("measure", 12, True)]
)
def test_ctrl_c_prints_what_it_has(rondel, monkeypatch, task, calls, has_tactic):
    count, real = itertools.count(), getattr(trials, task)

    def interrupted(*args):
        if next(count) == calls:
            raise KeyboardInterrupt
        return real(*args)

    monkeypatch.setattr(trials, task, interrupted)
    Path("arena.rules").write_text(ARENA + arena.SMASH)
    result = rondel("coach", "arena.rules", "--for", "Ann", "--jobs", 1, "--runs", 5000, "--json")
    assert result.status == 130
    assert result.json["interrupted"]
    assert bool(result.json["tactic"]) == has_tactic
