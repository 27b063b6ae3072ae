"""`rondel diff`, and its short form in `rondel update`."""

import os
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from rondel import api

PACK = """\
enum spot: head, body
setting bonus = 1 "What a keen edge adds."
table luck by d2:
    1: 0
    2: 1

kind weapon:
    weight: number = 1

kind fighter:
    active hands: list of weapon
    wounds: number

action strike(attacker: fighter with weapon, target: fighter):
    "Hit someone."
    step throw gives dice = roll d6
    value damage = sum(dice) + weapon.weight
    target.wounds += damage
    say "A hit."

function extra() = 2

tag Keen on weapon:
    "+1 damage."
    strike.damage += bonus

tag Cruel X on weapon:
    "+{X} damage."
    strike.damage += X

tag Heavy on weapon:
    "+2 damage."
    strike.damage += extra()

weapon Axe:
    "For wood."
    weight = 2
    tags Keen, Cruel 1

weapon Great Axe is Axe
weapon Club:
    tags Heavy

scenario Blow:
    let axe = Axe
    let hero = fighter with hands = [axe]
    let foe = fighter
    do strike(hero, axe, foe)
    report damage = foe.wounds
"""


@pytest.fixture(autouse=True)
def own_world(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("RONDEL_CACHE", str(tmp_path / ".cache"))


@pytest.fixture
def release(write):
    def release(folder, version, *edits, more=""):
        text = PACK
        for old, new in edits:
            assert text.count(old) == 1
            text = text.replace(old, new)
        write(f"{folder}/pack.toml", f'name = "axes"\nversion = "{version}"\n')
        write(f"{folder}/axes.rules", text + more)

    return release


@pytest.fixture
def diff(release, rondel):
    def diff(*edits, more="", options=("--no-odds", "--json")):
        release("old", "1.2.3")
        release("new", "1.2.4", *edits, more=more)
        done = rondel("diff", "old", "new", *options)
        assert done.status == 0, done.out + done.err
        return done.json if "--json" in options else done.out

    return diff


def told(document):
    return {each["name"]: (each["how"], *each["details"]) for each in document["changes"]}


def test_layout_comments_order_files_and_tests_are_no_change(release, rondel, write):
    release("old", "1.0.0")
    release(
        "new", "1.0.1", ("weight = 2\n    tags Keen, Cruel 1", "tags Cruel 1,Keen  # sharp\n\n    weight=2")
    )
    first, _, rest = Path("new/axes.rules").read_text().partition("kind weapon")
    write("new/axes.rules", "kind weapon" + rest)
    write("new/more/first.rules", first)
    write("new/tests/a.rules", "weapon Dummy\n")
    found = rondel("diff", "old", "new", "--json").json
    assert (found["changes"], found["bump"], found["odds"]) == ([], "none", [])


def test_figures_and_tags_are_told_with_what_inherits_them(diff):
    found = diff(
        ("weight = 2\n    tags Keen, Cruel 1", "weight = 3\n    tags Keen, Cruel 2"), ("2: 1", "2: 5")
    )
    changed = ("changed", "Weight: 3 (was 2).", "Gains Cruel 2.", "Loses Cruel 1.")
    assert told(found) == {"Axe": changed, "Great Axe": changed, "luck": ("changed", "2: 5 (was 1).")}
    assert (found["bump"], found["version_is_enough"]) == ("patch", True)


def test_another_spelling_of_the_same_is_no_change(diff):
    edits = (
        ("weapon Club:", "weapon Club:\n    weight = 1"),
        ("roll d6", "roll 1D6"),
        ("1: 0\n    2: 1", "2: 1\n    1: 0"),
    )
    assert diff(*edits, ("+= X", "+= (X)"))["changes"] == []


def test_a_new_shown_name_is_told(diff):
    assert told(diff(("weapon Club:", 'weapon Club:\n    name = "Cosh"'))) == {
        "Club": ("changed", "New: Shown name (Cosh).")
    }


def test_added_removed_and_renamed(diff):
    found = diff(
        ("weapon Great Axe is Axe\n", ""),
        ("Club", "Cudgel"),
        more='weapon `Saw +1`:\n    "Toothed."\n    weight = 4\n',
    )
    assert told(found) == {
        "Great Axe": ("removed",),
        "Cudgel": ("renamed", "It was called Club."),
        "Saw +1": ("added", "Weight: 4."),
    }
    assert (found["bump"], found["least_version"], found["version_is_enough"]) == ("major", "2.0.0", False)


# Each break comes with a line of someone else's rules that it breaks.
BUMPS = [
    ("patch", ("For wood.", "For trees."), None),
    ("patch", ('say "A hit."', 'say "Ouch."'), None),
    ("patch", ("roll d6", "roll d8"), None),
    ("patch", ("bonus = 1", "bonus = 5"), None),
    ("minor", ("    wounds: number\n", "    wounds: number\n    speed: number\n"), None),
    (
        "minor",
        ("    target.wounds += damage", "    value soak = 0\n    target.wounds += damage - soak"),
        None,
    ),
    ("minor", ("extra() = 2", "extra(more: number = 0) = 2 + more"), None),
    ("minor", ("Heavy on weapon", "Heavy on weapon or fighter"), None),
    ("major", ("weapon Great Axe is Axe\n", ""), "weapon Mine is Great Axe"),
    (
        "major",
        ("    step throw", "    if target.wounds > 9: return\n    step throw"),
        'rule Mine:\n    after strike: say "{damage}"',
    ),
    ("major", ("active hands", "hands"), "tag Mine on weapon:\n    strike.damage += 1 as target"),
    ("major", ("weapon Club:", "kind cosh is weapon\ncosh Club:"), "weapon Mine is Club"),
    ("minor", ("Cruel X on weapon", "Cruel X on thing"), None),
    ("major", ("head, body", "head"), "setting mine = body"),
    ("major", ("head, body", "head, body, legs"), "table mine by spot:\n    head: 1\n    body: 2"),
    ("major", ("step throw gives", "step cast gives"), 'rule Mine:\n    after strike.throw: say "x"'),
    ("major", ("    1: 0\n    2: 1", "    1: false\n    2: true"), "function mine() = luck[1] + 1"),
    ("major", ("report damage", "report harm"), 'test "mine":\n    play Blow\n    expect mean(damage) > 0'),
    (
        "major",
        ("Club:\n    tags Heavy", "Club\nfighter Ogre\nweapon Bat".replace("Club", "Log")),
        "weapon Mine is Club",
    ),
]


@pytest.mark.parametrize(("bump", "edit", "victim"), BUMPS, ids=[each[1][1][:24] for each in BUMPS])
def test_the_bump_follows_from_what_others_can_rely_on(bump, edit, victim, diff):
    found = diff(edit)
    assert found["bump"] == bump
    assert found["least_version"] == {"patch": "1.2.4", "minor": "1.3.0", "major": "2.0.0"}[bump]
    assert any(each["breaks"] for each in found["changes"]) == bool(victim)
    for folder in ("old", "new") if victim else ():
        Path(folder, "mine.rules").write_text(victim + "\n")
        assert any(each.severity == "error" for each in api.validate(folder)) == (folder == "new")


@pytest.mark.parametrize(
    ("edits", "stale"),
    [
        ([("+= X", "+= 2 * X")], {"Cruel"}),
        ([("+= X", "+= 2 * X"), ("+{X} damage", "+{2 * X} damage")], set()),
        ([("bonus = 1", "bonus = 3")], {"Keen"}),
        ([("bonus = 1", "bonus = 3"), ("+1 damage", "+{bonus} damage")], set()),
        ([("extra() = 2", "extra() = 3")], {"Heavy"}),
        ([("roll d6", "roll d8"), ("A hit.", "A blow.")], {"strike"}),
        ([("weight = 2", "weight = 3")], set()),
    ],
)
def test_a_rule_that_changed_under_its_description(edits, stale, diff):
    assert {each["name"] for each in diff(*edits)["changes"] if each["is_stale"]} == stale


def test_the_odds_of_a_shared_scenario_are_exact(diff):
    found = diff(("roll d6", "roll d8"), more="scenario New:\n    report n = 1\n", options=["--json"])
    [shift] = found["odds"]
    [mean] = shift["figures"]
    assert (shift["scenario"], shift["method"], mean["moved"]) == ("Blow", "exact", True)
    assert [Fraction(mean[end]["figure"]) for end in ("before", "after")] == [
        Fraction(7, 2) + 4,
        Fraction(9, 2) + 4,
    ]


def test_odds_can_move_about_the_same_mean(diff):
    assert "chance of damage = 6 50.0% (was 16.7%)" in diff(("roll d6", "roll d{2, 5}"), options=())


def test_what_is_too_large_is_sampled_and_only_clear_moves_count(release, rondel):
    fight = "scenario Long:\n    let a = roll d100\n    let b = roll d100\n    let c = roll d100\n"
    fight += "    report far = a * b * c / 10000 + 20 * bonus\n    report near = a * c - b\n"
    release("old", "1.0.0", more=fight)
    release("new", "1.0.0", ("bonus = 1", "bonus = 2"), more=fight)
    _, long = rondel("diff", "old", "new", "--runs=300", "--jobs=1", "--json").json["odds"]
    far, near = long["figures"]
    assert (long["method"], far["moved"], near["moved"]) == ("sampled", True, False)
    assert far["before"]["ci95"][0] < 50.5**3 / 10_000 + 20 < far["before"]["ci95"][1]


def test_a_scenario_that_fails_is_said_to(diff):
    assert "Blow: It cannot be played." in diff(("+= X", "+= floor(X / target.wounds)"), options=())


def test_changes_to_another_pack_are_told_against_its_rules(write, rondel):
    write("old.rules", "use xorveil\n")
    write("new.rules", "use xorveil\ndisable Rend\nextend weapon Dagger:\n    damage = 2\n")
    assert told(rondel("diff", "old.rules", "new.rules", "--json").json) == {
        "Rend": ("changed", "Switched off."),
        "Dagger": ("changed", "Damage: 2 (was 0)."),
    }


def test_the_packs_own_name_and_dependencies_count(release, rondel, write):
    release("old", "1.0.0")
    release("new", "1.0.0")
    write("new/README.md", "# Axes\n")
    assert rondel("diff", "old", "new", "--json").json["bump"] == "patch"
    write("tools/pack.toml", 'name = "tools"')
    write("new/more.rules", "use tools\n")
    assert "It now builds on Tools." in rondel("diff", "old", "new").out
    assert rondel("diff", "new", "old", "--json").json["bump"] == "major"
    write("new/pack.toml", 'name = "hatchets"')
    assert "It was called `axes`." in rondel("diff", "old", "new").out


def test_in_markdown_a_strangers_text_stays_text(diff):
    text = "<b>[x](http://a.example)</b> *y* # ```"
    notes = diff(
        ("+= X", '+= X when target.name != "```"'),
        more=f'weapon `*Saw*`:\n    "{text}"\n',
        options=["--markdown"],
    )
    html = MarkdownIt().render(notes)
    assert "<h1>Axes 1.2.4, since 1.2.3</h1>" in html
    assert "<strong>*Saw* (weapon)</strong>: &lt;b&gt;[x](http://a.example)&lt;/b&gt; *y* # ```" in html
    assert "+ strike.damage += X when target.name != &quot;```&quot;\n</code>" in html
    assert html.endswith("Change its version to 1.3.0.</p>\n")


def test_notes_are_written_only_to_a_new_file(diff, rondel):
    printed = diff(("For wood.", "Für Holz."), options=["--markdown"])
    assert rondel("diff", "old", "new", "-o", "NOTES.md").status == 0
    assert rondel("diff", "new", "old", "-o", "NOTES.md").status == 2
    assert "Für Holz." in printed == Path("NOTES.md").read_text("utf-8")


def git(*args):
    subprocess.run(["git", "-c", "user.name=T", "-c", "user.email=t@example.org", *args], check=True)


def tagged(tag):
    for command in ["init", "-q"], ["add", "."], ["commit", "-qm", tag], ["tag", tag]:
        git("-C", "repository", *command)


HEAVIER = ("weight = 2", "weight = 3")
WEIGHED = dict.fromkeys(["Axe", "Great Axe"], ("changed", "Weight: 3 (was 2)."))


def test_releases_are_zips_folders_or_tags(release, rondel, write, monkeypatch):
    write("repository/other/pack.toml", 'name = "other"')
    release("repository/axes", "1.0.0")
    tagged("v1.0.0")
    rondel("pack", "repository/axes")
    release("repository/axes", "1.0.1", HEAVIER)
    tagged("release/1.0.1")
    url = Path("repository").resolve().as_uri()
    for folder, old, new in (
        (".", "axes-1.0.0.zip", "repository/axes"),
        (".", "v1.0.0", "repository/axes"),
        (".", "repository/axes@v1.0.0", "repository/axes#release/1.0.1"),
        (".", f"{url}@v1.0.0", "repository/axes"),
        ("repository/axes", "v1.0.0", "release/1.0.1"),
    ):
        monkeypatch.chdir(folder)
        assert told(rondel("diff", old, new, "--no-odds", "--json").json) == WEIGHED
    assert "has no tag v1.0.1" in rondel("diff", "v1.0.1", ".").err
    monkeypatch.chdir("..")
    assert "holds `axes` and `other`" in rondel("diff", "v1.0.0", "release/1.0.1").err


def test_what_cannot_be_compared_names_its_cause(release, rondel, write):
    release("old", "1.0.0")
    assert "Did you mean old?" in rondel("diff", "odl", "old").err
    release("new", "1.0.0", more="weapon Saw is Nothing\n")
    done = rondel("diff", "old", "new")
    assert (done.status, "Nothing" in done.err) == (1, True)


@pytest.mark.parametrize("source", ["../repository", "../axes.zip", "../repository@v1"])
def test_update_says_what_changed(source, release, rondel, write, monkeypatch):
    release("repository", "1.0.0")
    tagged("v1")
    rondel("pack", "repository", "-o", "axes.zip")
    write("mine/pack.toml", 'name = "mine"')
    monkeypatch.chdir("mine")
    assert rondel("add", source).status == 0
    monkeypatch.chdir("..")
    release(
        "repository",
        "2.0.0",
        HEAVIER,
        ("weapon Club:\n    tags Heavy", "weapon Saw"),
        ("tag Heavy", "tag Hefty"),
    )
    tagged("v2")
    rondel("pack", "repository", "-o", "axes.zip")
    monkeypatch.chdir("mine")
    assert rondel("update", *["axes", "--tag", "v2"] * ("@" in source)).out.splitlines()[1:] == [
        "  Added: Saw.",
        "  Changed: Axe and Great Axe.",
        "  Renamed: Heavy to Hefty.",
        "  Removed: Club.",
        "  Run `rondel check`, in case your rules rely on Heavy or Club.",
    ]
    assert ("stays at the tag v2" in rondel("update").out) == ("@" in source)


def test_update_says_when_it_cannot_know(release, rondel, write, monkeypatch, tmp_path):
    release("axes", "1.0.0")
    write("mine/pack.toml", 'name = "mine"')
    monkeypatch.chdir("mine")
    rondel("add", "../axes")
    shutil.rmtree(tmp_path / ".cache")
    release("../axes", "1.0.1", HEAVIER)
    done = rondel("update")
    assert (done.status, "this machine has no copy of the old one" in done.out) == (0, True)
    release("../axes", "1.0.2")
    [change] = rondel("update", "--json").json["changes"]
    assert (change["action"], change["version"], change["diff"]["bump"]) == ("updated", "1.0.2", "patch")
