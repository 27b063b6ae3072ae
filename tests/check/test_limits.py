"""Each limit of the language: what is past it is refused by name, and the manual states it."""

from pathlib import Path

import pytest

from rondel import api
from rondel.base import limits
from rondel.base.diagnostics import RondelError
from rondel.syntax import parser
from rondel.syntax.builder import Builder


def scenario(*lines):
    return "scenario Far:\n" + "".join(f"    {line}\n" for line in (*lines, "report done = true"))


def nested_blocks(depth):
    return scenario(
        *("    " * at + "if true:" for at in range(depth - 1)), "    " * (depth - 1) + 'say "deep"'
    )


def waiting(count):
    return (
        "".join(f"function f{n:03}() = f{n + 1:03}()\n" for n in range(count))
        + f"function f{count:03}() = 1\n"
    )


def chain(calls):
    """With the scenario, one more than this is in progress."""
    links = (f"function f{n}() gives number = f{n + 1}()\n" for n in range(calls - 1))
    return "".join(links) + f"function f{calls - 1}() = 1\n"


def kinds(depth):
    return "kind k1\n" + "".join(f"kind k{n + 1} is k{n}\n" for n in range(1, depth))


COUNTDOWN = "function down(n: number) gives number = down(n - 1) if n > 0 else 0\n"
WHEN_CHECKED = [
    ("FILE_BYTES", "#" * (limits.FILE_BYTES + 1)),
    ("ERRORS", "".join(f"setting s{n} = q\n" for n in range(limits.ERRORS * 2))),
    ("ERRORS", "setting = =\n" * limits.ERRORS * 2),
    ("WORDS", "," * (limits.WORDS + 1)),
    ("PLACES", "procedure far():\n" + "".join(f"    value v{n} = 1\n" for n in range(limits.PLACES + 1))),
    ("LIST", f"setting far = [{'1, ' * (limits.LIST + 1)}]"),
    ("WAITING", waiting(limits.WAITING + 1)),
    ("NESTING", f"setting far = {'(' * 5000}1{')' * 5000}"),
    ("NESTING", f"setting far = 1{' + 1' * 5000}"),
    ("NESTING", f"setting far = {'not ' * 5000}true"),
    ("NESTING", f"state far: {'list of ' * 5000}number = []"),
    ("NESTING", scenario('if true: say "a"', *['else if true: say "b"'] * 2000)),
    ("NESTING", scenario("let a0 = 1", *(f"let a{n + 1} = [a{n}]" for n in range(2000)))),
    ("NESTING", kinds(limits.NESTING + 1)),
    ("BLOCK_DEPTH", nested_blocks(limits.BLOCK_DEPTH + 1)),
    ("NUMBER", f"setting far = {limits.NUMBER}"),
    ("NUMBER", f"setting far = {'9' * 100_000}"),
    ("DICE", f"setting far = {limits.DICE + 1}d6"),
    ("OWN_FACES", f"die far: {'1, ' * limits.OWN_FACES}1"),
    ("FACE", f"die far: 1, {limits.FACE + 1}"),
    ("SIDES", f"setting far = d{limits.SIDES + 1}"),
    ("TEXT", f'setting far = "{"a" * (limits.TEXT + 1)}"'),
]
WHEN_PLAYED = [
    ("NUMBER", scenario("let n = 2", "repeat 70 times: n *= 2")),
    ("NUMBER", scenario("let n = 2", "repeat 70 times: n += n")),
    ("DICE", scenario(f"let n = {limits.DICE + 1}", "let pool = roll (n)d6")),
    ("LIST", scenario(f"let far = 0 to {limits.LIST}", 'say "{count(far)}"')),
    ("LIST", scenario("let far = [1]", "repeat 20 times: far += far")),
    (
        "BULK",
        scenario("let row = 1 to 999 + roll d6", "let far = [row for n in 1 to 200]", "expect far != []"),
    ),
    ("TEXT", scenario('let far = "a"', 'repeat 20 times: far = "{far}{far}"')),
    ("THINGS", scenario(f"repeat {limits.THINGS + 1} times:", "    let one = thing")),
    ("STEPS", scenario("while true:", "    let all = sum(1 to 9000 + count(every thing))")),
    ("TRACE", scenario('while true: say "Again."')),
    ("CALL_DEPTH", COUNTDOWN + scenario(f"let n = down({limits.CALL_DEPTH})")),
    ("CALLS", chain(limits.CALLS) + scenario("let n = f0()")),
]
JUST_WITHIN = [
    waiting(limits.WAITING - 1),
    kinds(limits.NESTING - 1),
    nested_blocks(limits.BLOCK_DEPTH),
    f"setting far = {limits.NUMBER - 1}",
    f"setting far = {limits.DICE}d{limits.SIDES}",
    f'setting far = "{"a" * limits.TEXT}"',
    scenario(f"let far = 1 to {limits.LIST}"),
    scenario("let n = roll d6", f"let far = n{' + n' * (limits.NESTING - 5)}"),
    COUNTDOWN + scenario(f"let n = down({limits.CALL_DEPTH - 1})"),
    chain(limits.CALLS - 1) + scenario("let n = f0()"),
]


def refusal(name, attempt):
    with pytest.raises(RondelError) as raised:
        attempt()
    [problem] = [each for each in raised.value.diagnostics if each.code in ("limit", "too-many-states")]
    assert f"{getattr(limits, name):,}" in problem.message
    return problem


@pytest.mark.parametrize(("name", "text"), WHEN_CHECKED, ids=[name for name, _ in WHEN_CHECKED])
def test_a_limit_met_by_the_checker(name, text):
    problem = refusal(name, lambda: api.loads(text))
    assert problem.span or name == "FILE_BYTES"


@pytest.mark.parametrize(("name", "text"), WHEN_PLAYED, ids=[name for name, _ in WHEN_PLAYED])
def test_a_limit_met_in_play(name, text):
    far = api.loads(text).scenario()
    assert refusal(name, lambda: far.run(seed=1)).span


@pytest.mark.parametrize(("name", "dice"), [("STATES", "1000d1000"), ("WORK", "1000d100kh500")])
def test_a_limit_met_by_exact_odds(name, dice):
    refusal(name, api.load_dice(dice).odds)


def test_odds_with_too_many_digits_are_refused_with_advice_that_works(monkeypatch):
    monkeypatch.setattr(limits, "DIGITS", 1500)  # 20d6 has 101 chances, over 6 ** 20, which has 16 digits.
    dice = api.load_dice("20d6")
    assert "--max-states" in refusal("DIGITS", dice.odds).hint
    assert dice.odds(max_states=2 * limits.STATES).results["total"].mean == 70


@pytest.mark.parametrize("text", JUST_WITHIN, ids=range(len(JUST_WITHIN)))
def test_what_is_just_within_a_limit_works(text):
    rules = api.loads(text if "scenario" in text else f"{text}\n{scenario()}")
    assert rules.scenario().run(seed=1).results == {"done": True}


CHAINS = {
    **{sign: f"setting far = 1{f' {sign} 1' * 2000}" for sign in ("+", "*", "and", "or", "otherwise")},
    **{part: f"setting far = a{part * 2000}" for part in (".b", "[1]", "(1)", " if a else a")},
    **{word: f"setting far = {word * 2000}a" for word in ("not ", "- ")},
    **{f"{a}{b}": f"setting far = {a * 2000}1{b * 2000}" for a, b in ("()", "[]", ("f(", ")"), ("(", ")d6"))},
    "in text": f'setting far = "{{1{" + 1" * 2000}}}"',
    "types": f"state far: {'list of ' * 2000}number = []",
    "few types": f"state far: {'list of (' * 100}number{' or none)' * 100} = []",
    "else if": scenario('if true: say "a"', *['else if true: say "b"'] * 2000),
    "few else if": scenario('if true: say "a"', *['else if true: say "b"'] * 100),
    "few not": f"setting far = {'not ' * 100}a",
}


@pytest.mark.parametrize("text", CHAINS.values(), ids=CHAINS)
def test_no_tree_is_ever_built_far_past_the_limit(text, monkeypatch):
    """Even freeing a deep tree recurses, and a small stack does not survive that."""
    made = []

    def recording(rule):
        def build(builder, parts):
            made.append(rule(builder, parts))
            return made[-1]

        return build

    def depth(part):
        children = part if isinstance(part, tuple) else ()
        return hasattr(part, "span") + max(map(depth, children), default=0)

    for name, rule in vars(Builder).items():
        if not name.startswith("_"):
            monkeypatch.setattr(Builder, name, recording(rule))
    monkeypatch.setattr(parser, "_shared", None)
    assert refusal("NESTING", lambda: api.loads(text)).span
    assert max(map(depth, made)) <= limits.NESTING + 1


def test_nesting_is_refused_exactly_past_the_limit():
    def setting(signs):
        return f"setting far = 1{' + 1' * signs}"

    # The setting and its first number are a level each.
    api.loads(setting(limits.NESTING - 2))
    assert refusal("NESTING", lambda: api.loads(setting(limits.NESTING - 1))).span.text == "1"


def test_words_are_counted_across_packs(monkeypatch):
    monkeypatch.setattr(limits, "WORDS", 1000)
    own = "setting far = [" + "1, " * 450 + "]"
    api.loads(own)
    refusal("WORDS", lambda: api.loads(f"use core\n{own}"))


def test_the_manual_states_every_limit_that_is_tested():
    manual = (Path(__file__).parents[2] / "docs/language.md").read_text(encoding="utf-8")
    rows = [line for line in manual.partition("## Limits")[2].splitlines() if line.startswith("| ")][1:]
    names = {name for name, _ in WHEN_CHECKED + WHEN_PLAYED} | {"STATES", "WORK", "DIGITS", "JSON_DIGITS"}
    stated = sorted(int(row.split("|")[2].replace(",", "")) for row in rows)
    assert stated == sorted(getattr(limits, name) for name in names)
