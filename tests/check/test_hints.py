"""Following a hint gives a rule that works, and that means what was wanted.

`hints/cases.txt` says how its cases are written.
"""

import ast
import re
from functools import cache
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

import pytest

import rondel
from rondel.syntax.idioms import IDIOMS

FOLDER = Path(__file__).parent / "hints"
PACKAGE = Path(rondel.__file__).parent
EDIT = re.compile(r"«(.*?)¦(.*?)»", re.DOTALL)
ENDING = re.compile(r"(.*?)(?: +# (.*?))? +=> (.*)", re.DOTALL)
PACKS = {
    "game.rules": (FOLDER / "game.rules").read_text(encoding="utf-8"),
    "left.rules": "use game\nsetting luck = 1\nreplace setting threshold = 5\n",
    "right.rules": "use game\nsetting luck = 2\nreplace setting threshold = 6\n",
}
FRAME = """use game
{file}
tag Mine X on weapon:
    strike.damage += X - 2
{tag}
    after strike.throw:
        say "Thrown."
{throw}
procedure trial(who: fighter, n: number) gives number:
{procedure}
    return 0
scenario Try:
    input arm = Axe
    input tags: list of tag on fighter = []
    input wet = false
    input size = 1
    report total = arm.damage * size + 10 * count(tags) + (100 if wet else 0)
test "it":
    let axe = weapon with tags = Mine 2
    let hero = fighter with hands = [axe]
    let foe = fighter
    let n = 2
{test}
    do strike(hero, axe, foe)
    repeat 5 times: do turn(foe)
    let got = trial(foe, n)
"""
DEPTHS = {"file": 0, "tag": 1, "throw": 2, "procedure": 1, "test": 1}


class Case(NamedTuple):
    line: int
    place: str
    text: str
    words: str | None
    claim: str


def read_cases():
    lines = []
    for number, line in enumerate((FOLDER / "cases.txt").read_text(encoding="utf-8").split("\n"), 1):
        if heading := re.fullmatch(r"\[(\S+)\]", line):
            place = heading[1]
        elif line and not line.startswith("#"):
            lines.append(line)
            if "  => " in line:
                yield Case(number, place, *ENDING.fullmatch("\n".join(lines)).groups())
                lines = []


CASES = list(read_cases())


def written(case, side):
    """The whole source, with the text before the author's edits (1) or after them (2)."""
    text = EDIT.sub(lambda edit: edit[side], case.text)
    if case.place not in DEPTHS:
        return text
    return FRAME.format(**dict.fromkeys(DEPTHS, "") | {case.place: indent(text, "    " * DEPTHS[case.place])})


def load(place, text):
    if place == "dice":
        return rondel.load_dice(text)
    if place == "--set":
        rules = load("file", FRAME.format(**dict.fromkeys(DEPTHS, "")))
        return rules.scenario(values=dict([text.split("=", 1)]))
    return rondel.loads(PACKS | {"mine.rules": text}, "mine.rules")


@cache
def problems(case):
    try:
        loaded = load(case.place, written(case, 1))
    except rondel.RondelError as error:
        return error.diagnostics
    return [each for each in getattr(loaded, "diagnostics", ()) if each.code == "hides-name"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"line {case.line}")
def test_following_the_hint_gives_what_was_meant(case):
    assert len(problems(case)) == 1, [str(each) for each in problems(case)]
    [problem] = problems(case)
    said = f"{problem.message} {problem.hint}"
    edits = [edit[2].strip() for edit in EDIT.finditer(case.text)]
    assert all(words in said for words in ([case.words] if case.words else edits)), said
    if edits:
        mended = written(case, 2)
    else:
        assert problem.fix is not None, said
        source, start, end = problem.span
        mended = source.text[:start] + problem.fix + source.text[end:]
    if case.place in DEPTHS:
        claim = f"mean(foe.wounds) == {case.claim}" if case.claim[0].isdigit() else case.claim
        claim = claim if "mean(" in claim else f"chance({claim}) == 1"
        [test] = load(case.place, f"{mended}    expect {claim}\n").test()
        assert [str(each) for each in test.problems] == []
    else:
        assert str(load(case.place, mended).odds().results["total"].mean) == case.claim


# Where each maker of a diagnostic takes its hint; or its message, if the hint is only "Write this".
HINT_AT = {
    "fail": 3, "warn": 3, "Diagnostic": 3, "problem": 1, "bad_dice": 1, "unknown": 4, "missing": 4,
    "refuse": 2, "_rewrite": 4,
}  # fmt: skip
HINT_NAMES = {"hint", "advice", "usage", "loose", "several"}
# No case can show these. The tests of limits, of saved forms, of the notation and of overrules do.
OUT_OF_REACH = (
    *("Mend these first", "so that they need not wait", "Work out part of it first", "Save it as plain text"),
    *("Type it again", "copied from a terminal", "both tabs and spaces"),
    *("The modifiers are", "Write dice like", "A declaration starts at the left", "Write the value itself"),
)


def hints_in(path):
    """The longest fixed stretch of each text that makes up a hint."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        waiting = []
        if isinstance(node, ast.Call):
            at = HINT_AT.get(getattr(node.func, "id", None) or getattr(node.func, "attr", None))
            waiting = node.args[at : at + 1] if at else []
        elif isinstance(node, ast.Assign | ast.AugAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            waiting = [node.value] * (getattr(target, "id", None) in HINT_NAMES)
        for part in waiting:
            pieces = part.values if isinstance(part, ast.JoinedStr) else [part]
            texts = [each.value for each in pieces if isinstance(getattr(each, "value", None), str)]
            if texts and " " in max(texts, key=len).strip():
                yield max(texts, key=len)
            elif isinstance(part, ast.IfExp):
                waiting += [part.body, part.orelse]
            elif isinstance(part, ast.BinOp | ast.BoolOp):
                waiting += ast.iter_child_nodes(part)


def test_every_hint_has_a_case():
    paths = [*PACKAGE.glob("syntax/*.py"), *PACKAGE.glob("check/**/*.py"), PACKAGE / "dice/notation.py"]
    hints = {hint for path in paths if path.parent.name != "warnings" for hint in hints_in(path)}
    said = "\n".join(str(problem) for case in CASES for problem in problems(case))
    assert len(hints) > 100
    missed = [hint for hint in hints if hint not in said and not any(each in hint for each in OUT_OF_REACH)]
    assert not missed, "\n".join(sorted(missed))


@pytest.mark.parametrize("idiom", IDIOMS, ids=lambda idiom: idiom.rewriting)
def test_every_idiom_has_a_case(idiom):
    assert any(
        problem.message == idiom.message.format(found[0], *found.groups())
        for case in CASES
        for problem in problems(case)
        if (found := re.search(idiom.pattern, problem.span.source.lines[problem.span.line - 1].strip()))
    )
