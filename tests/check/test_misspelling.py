"""Misspelling any one used name in a bundled pack gives an error on that line, and most often the name.

For a larger sample: RONDEL_MISSPELLINGS=500 pytest -s tests/check/test_misspelling.py
"""

import os
import random
import string
from dataclasses import replace

from rondel import api
from rondel.base.resources import data_folder
from rondel.base.source import Source
from rondel.packs import load_packs
from rondel.packs.folders import bundled_names
from rondel.syntax import ast
from rondel.syntax.parser import parse

EACH_PACK = int(os.environ.get("RONDEL_MISSPELLINGS", "10"))
DECLARING = (
    ast.Enum, ast.Global, ast.Kind, ast.Thing, ast.Table, ast.Procedure, ast.Tag, ast.Rule, ast.Scenario,
    ast.Field, ast.Value, ast.Role, ast.Output, ast.Step, ast.Let, ast.Query, ast.Choose, ast.May, ast.Param,
)  # fmt: skip
SIGNS = (
    (ast.Binary, "op"),
    (ast.Change, "op"),
    (ast.Change, "rounding"),
    (ast.Bound, "op"),
    (ast.Stacks, "how"),
)


def used_names(source):
    """Found from the syntax alone, so that a name which the checker overlooks is tried too."""
    nodes = list(ast.walk(parse(source).declarations))
    skipped = [node.name for node in nodes if isinstance(node, DECLARING)]
    skipped += [getattr(node, part) for node in nodes for sort, part in SIGNS if isinstance(node, sort)]
    skipped += [word for node in nodes if isinstance(node, ast.Enum) for word in node.members]
    skipped += [
        word
        for node in nodes
        if isinstance(node, ast.Extend)
        for word in node.items
        if isinstance(word, ast.Word)
    ]
    skipped += [word for node in nodes if isinstance(node, ast.Use) for word in node.packs]
    spans = {word.span for word in skipped if word}
    names = (node for node in nodes if isinstance(node, ast.Word | ast.Title) and node.span not in spans)
    return [name for name in names if len(name.text) > 2 and name.span.text.endswith(name.text)]


def misspell(name, chance):
    at, letter = chance.randrange(1, len(name)), chance.choice(string.ascii_lowercase)
    if " " in name[at - 1 : at + 2] or not name[at].islower():
        return name + letter
    swapped = name[at + 1 : at + 2] + name[at] + name[at + 2 :]
    return name[:at] + chance.choice([name[at + 1 :], letter + name[at:], letter + name[at + 1 :], swapped])


def trials(name):
    chance = random.Random(name)
    [pack] = load_packs([data_folder("stdlib_rules") / name]).packs
    places = [word for source in pack.sources for word in used_names(source)]
    sources = [source for each in pack.with_dependencies() for source in each.sources]
    taken = {
        node.text
        for s in sources
        for node in ast.walk(parse(s).declarations)
        if isinstance(node, ast.Word | ast.Title)
    }
    for word in chance.sample(places, min(EACH_PACK, len(places))):
        while (wrong := misspell(word.text, chance)) in taken:
            pass
        source, _, end = word.span
        changed = Source("<misspelt>", source.text[: end - len(word.text)] + wrong + source.text[end:])
        rules = api.Rules(replace(pack, sources=tuple(changed if s is source else s for s in pack.sources)))
        errors = rules.program.errors
        here = [
            error for error in errors if (error.span.source, error.span.line) == (changed, word.span.line)
        ]
        yield word, wrong, here, errors


def test_a_misspelt_name_is_found_on_its_line_and_suggested():
    tried = [trial for name in bundled_names() for trial in trials(name)]
    assert [f"{word.span}: {wrong}" for word, wrong, here, _ in tried if not here] == []
    unhelped = [
        f"{word.text} -> {here[0]}"
        for word, _, here, _ in tried
        if f"`{word.text}`" not in (here[0].hint or "")
    ]
    several = [
        f"{word.span}: {wrong}: {errors[0]} / {errors[1]}"
        for word, wrong, _, errors in tried
        if len(errors) > 1
    ]
    print(
        f"{len(tried)} tried, {len(unhelped)} without the name, {len(several)} with more errors",
        *unhelped,
        *several,
        sep="\n",
    )
    assert len(unhelped) <= len(tried) / 10
    assert len(several) <= len(tried) / 10
