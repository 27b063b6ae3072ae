"""Real rules with a few words or lines changed: the checker either refuses them, or they play.

For a longer search: RONDEL_FUZZ=5000 pytest tests/check/test_mangled.py
"""

import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from hypothesis import HealthCheck, given, note, settings
from hypothesis import strategies as st

from rondel import api
from rondel.base import limits
from rondel.base.diagnostics import RondelError
from rondel.base.source import Source
from rondel.packs import load_packs, load_text

ROOT = Path(__file__).parents[2]
LONGER = int(os.environ.get("RONDEL_FUZZ", "0"))
PIECE = re.compile(r'#.*|"(?:[^"\\\n]|\\.)*"|[A-Z]\w+(?: [A-Z]\w+)*|\w+|[-+*/<>=!]=|\S')
ODDITIES = [
    *("0", "-1", "999999999999999999", "none", "[]", "[[]]", "true", '"a"', '"{1}"', "d6", "0d6", "d1!"),
    *("(1 / 2)", "(roll 2d6)", "(1 to 3)", "[none]", "this", "bearer", "option", "thing", "action", "X", "`"),
    *("(", ")", "[", "]", ":", ",", ".", '"', "{", "\\", "\n", "\n    ", "\t", "\x00", "\x1b", "é"),
    *("4dF", "not", "or none"),
    *("cancel", "stop", "return 1", "every", "roll", "draw from", "list of", "deck of", "extend"),
]  # fmt: skip
WRAPPINGS = [
    *("[{}]", "({} otherwise 0)", "first([{}])", "({} if true else none)", "(-{})", "({} / 2)", "max({})"),
    *("sum({})", "count({})", "(roll {})", "({} + d4)", "[x for x in {}]", "({0} == {0})", '"{{{}}}"'),
    *("{}[1]", "({0} + {0})", "[{0}, {0}]", "distinct([{}])", "({} with name = \"a\")"),
]  # fmt: skip
WHILE_PLAYING = {
    *("arithmetic", "bad-dice", "clash", "expectation", "limit", "no-entry", "no-options", "refused"),
    *("script", "table-gap", "too-many-states"),
}  # fmt: skip


@cache
def small_packs():
    manual = (ROOT / "docs/language.md").read_text(encoding="utf-8")
    text = "\n".join(re.findall(r"```rules(?: continued)?\n(.*?)```", manual, re.DOTALL))
    paths = sorted([*ROOT.glob("tests/language/*.rules"), *ROOT.glob("tests/check/cases/*.rules")])
    return load_text(text).packs * 4 + [pack for path in paths for pack in load_packs([path]).packs]


@cache
def games():
    return load_packs([ROOT / "stdlib_rules"]).packs + load_packs([ROOT / "examples"]).packs


def shape(piece):
    return re.sub(
        r"[a-z_]\w*", "a", re.sub(r"\d+", "0", re.sub(r'[A-Z].*|".*', lambda m: str(m[0] > "@"), piece))
    )


def mangle(text, random):
    pieces = [piece for piece in PIECE.finditer(text) if piece[0][0] != "#"]
    if not pieces:
        return text
    at = random.randrange(len(pieces))
    piece, lines = pieces[at], text.split("\n")
    nearby = [other[0] for other in pieces[max(0, at - 150) : at + 150]]
    line = text.count("\n", 0, piece.start())
    how = random.choice(
        ["alike"] * 5 + ["wrap"] * 3 + ["odd", "insert", "drop", "lose", "repeat", "borrow", "borrow"]
    )
    if how in ("lose", "repeat", "borrow"):
        indent = lines[line][: -len(lines[line].lstrip())]
        borrowed = indent + random.choice(lines).lstrip()
        lines[line : line + 1] = {"lose": [], "repeat": [lines[line]] * 2, "borrow": [borrowed, lines[line]]}[
            how
        ]
        return "\n".join(lines)
    new = {
        "alike": random.choice([other for other in nearby if shape(other) == shape(piece[0])]),
        "wrap": random.choice(WRAPPINGS).format(piece[0]),
        "odd": random.choice(ODDITIES),
        "insert": f"{random.choice(ODDITIES + nearby)} {piece[0]}",
        "drop": "",
    }[how]
    return text[: piece.start()] + new + text[piece.end() :]


def attempt(play, *arguments, **options):
    try:
        return play(*arguments, **options)
    except RondelError as error:
        assert {problem.code for problem in error.diagnostics} <= WHILE_PLAYING


def check_and_play(packs, random):
    pack = random.choice(packs)
    source = random.choice(pack.sources)
    text = source.text
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        text = mangle(text, random)
    note(f"{source.path}: {set(text.splitlines()) ^ set(source.lines)}")
    changed = Source("<mangled>", text)
    sources = tuple(changed if each is source else each for each in pack.sources)
    rules = api.Rules(replace(pack, sources=sources), frozenset([changed]))
    assert all(problem.span and problem.span.line for problem in rules.diagnostics)
    if rules.program.errors:
        return
    for test in attempt(rules.test) or ():
        assert {problem.code for problem in test.problems} <= WHILE_PLAYING
    for name in rules.scenario_names[:2]:
        attempt(rules.scenario(name).run, seed=1)
        attempt(rules.scenario(name).odds, max_states=300)


def search(examples):
    return settings(
        max_examples=max(examples, LONGER * examples // 150),
        derandomize=not LONGER,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@search(150)
@given(random=st.randoms(use_true_random=True))
def test_mangled_examples_of_the_language(random, monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 100_000)
    check_and_play(small_packs(), random)


@search(15)
@given(random=st.randoms(use_true_random=True))
def test_mangled_games(random, monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 100_000)
    check_and_play(games(), random)


@search(150)
@given(st.lists(st.sampled_from(ODDITIES) | st.text(max_size=3), max_size=8).map(" ".join))
def test_any_text_as_a_file_or_a_dice_expression(text):
    for load in (api.loads, lambda text: api.load_dice(text).run(seed=1)):
        try:
            load(text)
        except RondelError as error:
            assert error.diagnostics
