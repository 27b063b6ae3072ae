"""Each tag that never fired says why, after a failed test and with `run --why`."""

import pytest

import rondel as api
from cli.conftest import GAME

MORE = """
kind ring
extend kind fighter:
    active worn: list of ring
    pocket: list of ring

procedure rest(who: fighter):
    step sleep when who.wounds > 0:
        who.wounds -= 1
    if who.armor > 5: cancel

function reach(weapon) = 1
"""
SCENE = """
test "fails":
    let axe = weapon
    let knife = weapon
    let band = ring
    let hero = fighter with hands = [axe, knife]
    let foe = fighter
    {}
    rolls 2, 3
    do strike(hero, axe, foe)
    expect false
"""
HIT = "strike.damage += 1"
WARD = "ring:\n    strike.soak += 1 as target"
CASES = [
    (
        f"weapon:\n    {HIT} when damage_so_far(dice) > 9\nfunction damage_so_far(n: number) = n",
        "give It to axe",
        "hero's axe",
        "damage_so_far(dice) is 5",
    ),
    (
        f"weapon:\n    {HIT}",
        "give It to axe; give It to knife",
        "hero's knife",
        "item used in `strike`: that was hero's axe",
    ),
    (
        f"weapon:\n    {HIT}",
        "give It to axe; take It from axe",
        "hero's axe",
        "while it had the tag, `strike` never",
    ),
    (f"fighter:\n    {HIT}", "give It to foe", "foe", "never `attacker` in `strike`: that was hero"),
    (
        WARD,
        "give It to band; hero.worn += band",
        "hero's band",
        "its holder was never `target` in `strike`: that was foe",
    ),
    (WARD, "give It to band; foe.pocket += band", "foe's band", "`pocket`, which is not an `active` field"),
    (WARD, "give It to band", "band", "nobody holds it"),
    (f"ring:\n    {HIT} as any fighter", "give It to band", "band", "nobody holds it"),
    (
        f"fighter:\n    {HIT} as any fighter when bearer != foe_of(attacker)\n"
        "function foe_of(who: fighter) = last(every fighter)",
        "give It to hero; give It to foe",
        "foe",
        "bearer is foe",
    ),
    (
        f"weapon:\n    stacks once\n    {HIT} as attacker",
        "give It to axe; give It to knife",
        "hero's knife",
        "only once",
    ),
    (
        f"weapon:\n    {HIT}\ntag Ward on fighter:\n    strike ignores It as target",
        "give It to axe; give Ward to foe",
        "hero's axe",
        "Ward ignores it",
    ),
    (
        f"weapon:\n    {HIT}\ntag Dull on weapon:\n    ignores It",
        "give It to axe; give Dull to axe",
        "hero's axe",
        "Dull ignores it",
    ),
    (f"weapon:\n    {HIT}\ndisable It", "give It to axe", "hero's axe", "disabled"),
    (
        "weapon:\n    counts as Crush when false",
        "give It to axe; let other = weapon with tags = Crush",
        "hero's axe",
        "`when` of `counts as Crush",
    ),
    (
        f"weapon:\n    {HIT} when bearer.armor > 0\ntag Like on weapon:\n    counts as It",
        "give Like to axe",
        "hero's axe",
        "bearer.armor is 0",
    ),
    ("weapon:\n    reach += 1", "give It to axe", "hero's axe", "nothing asked for `reach`"),
    (
        "weapon:\n    reach += 1 when this != this",
        "give It to axe; let far = reach(axe)",
        "hero's axe",
        "is false",
    ),
    ('weapon:\n    strike requires true else "No."', "give It to axe", "hero's axe", "requirement is met"),
    ('fighter:\n    after rest: say "Ah."', "give It to foe", "foe", "`rest` never happened"),
    (
        'fighter:\n    after rest.sleep: say "Ah."',
        "give It to foe; do rest(foe)",
        "foe",
        "never got to its step `sleep`",
    ),
    (
        'fighter:\n    after rest: say "Ah."',
        "give It to foe; foe.armor = 6; do rest(foe)",
        "foe",
        "never got to its end",
    ),
    (
        'weapon:\n    instead of strike.prepare: say "A"\ntag Later on weapon:\n    follows It\n'
        '    instead of strike.prepare: say "B"',
        "give It to axe; give Later to axe",
        "hero's axe",
        "last word",
    ),
    (
        'fighter:\n    action hop(who: fighter):\n        say "Hop."',
        "give It to hero; give It to foe; do hop(hero)",
        "foe",
        "`hop`",
    ),
    (
        'fighter:\n    after rest: say "Ah."',
        "do rest(foe); give It to foe; do rest(hero)",
        "foe",
        "while it had the tag, it was never `who`",
    ),
    (
        "weapon:\n    reach += 1 when rainy\nstate rainy = false\nrule Far:\n"
        '    strike requires reach(weapon) > 1 or attacker.armor == 0 else "No."',
        "give It to knife; expect can strike(hero, knife, foe)",
        "hero's knife",
        "`rainy` is false",
    ),
    ("fighter", "give It to foe", "foe", "no rules"),
]


def unfired(tag, lines):
    rules = api.loads(f"{GAME}{MORE}tag It on {tag}\n" + SCENE.format(lines.replace("; ", "\n    ")))
    [result] = rules.test()
    assert result.problems[0].code == "expectation"
    return [each for each in result.unfired if each.tag == "It"]


@pytest.mark.parametrize(("tag", "lines", "carrier", "reason"), CASES, ids=[case[3] for case in CASES])
def test_a_tag_says_why_it_never_fired(tag, lines, carrier, reason):
    [found] = unfired(tag, lines)
    assert found.carriers == (carrier,)
    assert reason in found.reason


@pytest.mark.parametrize(
    "tag",
    [
        f'fighter:\n    {HIT}\n    after rest: say "Ah."',
        "fighter:\n    before strike: cancel",
        'fighter:\n    instead of strike.prepare: say "A"',
        f"fighter\nrule Asks:\n    {HIT} when target has It",
    ],
)
def test_a_tag_that_fired_once_or_is_only_asked_about_says_nothing(tag):
    assert unfired(tag, "give It to hero") == []


def test_carriers_with_one_reason_are_told_together():
    [found] = unfired('fighter:\n    after rest: say "Ah."', "give It to hero; give It to foe")
    assert found.carriers == ("hero", "foe")


def test_a_failed_test_ends_with_them_and_a_long_list_is_cut(rondel, game):
    tags = "".join(f"tag T{n} on weapon:\n    {HIT} when target.armor > {n}\n" for n in range(20))
    game(MORE + tags + SCENE.format("\n    ".join(f"give T{n} to axe" for n in range(20))))
    short, whole = (rondel("test", *more).out.split("Tags that never fired:\n")[1] for more in ([], ["-v"]))
    assert short.startswith("  - T0 on hero's axe: `target.armor > 0` is false: target.armor is 0\n")
    assert (short.count("  - "), whole.count("  - "), "and 5 more" in short) == (15, 20, True)
    [test] = rondel("test", "--json").json["tests"]
    assert [test["unfired"][0][key] for key in ("tag", "carriers", "file")] == [
        "T0",
        ["hero's axe"],
        "game.rules",
    ]


def test_why_adds_them_to_a_run_and_changes_nothing_else(rondel, game):
    run = ("run", game(), "--seed", "1", "--set", "tags=Crush")
    assert "never fired" not in rondel(*run).out
    assert "Tags that never fired:\n  - Crush on hero's axe: " in rondel(*run, "--why").out
    document = rondel(*run, "--why", "--json").json
    assert [each["tag"] for each in document.pop("unfired")] == ["Crush"]
    assert document == rondel(*run, "--json").json


def test_a_run_that_fails_tells_them_too(rondel, game):
    game("scenario Broken:\n    let axe = weapon with tags = Crush\n    expect false\n")
    result = rondel("run", "game.rules:Broken", "--why")
    assert result.status == 1 and "Crush on axe: `strike` never happened" in result.out


def test_a_failed_test_of_odds_tells_what_fired_on_no_sampled_path():
    [result] = api.loads(
        "kind unit\n"
        "procedure luck(who: unit) gives number:\n"
        "    step throw gives face: number = roll d6\n    return face\n"
        "tag Rare on unit:\n    after luck.throw when face == 1: face = 6\n"
        "tag Never on unit:\n    after luck when who != this: face = 6\n"
        'test "it":\n    let face = luck((unit with tags = [Rare, Never]))\n    expect mean(face) == 6\n'
    ).test()
    [found] = result.unfired
    assert found.tag == "Never"
    assert found.reason.endswith("(in 200 sampled runs)")
