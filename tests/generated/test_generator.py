"""The generated programs use the whole language. A new construct fails here until it is generated."""

import re
from collections import Counter
from pathlib import Path
from typing import get_args

import pytest

from generated.hands import hand_program
from generated.programs import program
from rondel import api, check
from rondel.base.source import Source
from rondel.check.expressions.builtins import FUNCTIONS
from rondel.model import ir
from rondel.runtime.operations import NAMES
from rondel.syntax import ast
from rondel.syntax.parser import parse, shared_parser

SEEDS = range(400)

# What only tests can hold, what needs a second pack, and what the GM types.
RULES_LEFT_OUT = {
    *("test", "play", "rolls", "draws", "picks", "expect_refused", "expect_fired", "expect_unfired"),
    *("use", "replace", "overrule"),
}
NODES_LEFT_OUT = {ast.Test, ast.Play, ast.Picks, ast.ExpectRefused, ast.ExpectFired, ast.Use, ast.Replace}
FUNCTIONS_LEFT_OUT = {"chance", "mean"}

MODEL = ("rondel.model.ir", "rondel.model.symbols")


@pytest.fixture(scope="module")
def texts():
    return ["\n\n".join(program(seed)) for seed in SEEDS]


@pytest.fixture(scope="module")
def checked(texts):
    return [api.loads(text) for text in texts]


@pytest.fixture(scope="module")
def nodes(checked):
    sources = [source for rules in checked for source in rules.pack.sources]
    return [node for source in sources for node in ast.walk(parse(source).declarations)]


def test_every_rule_of_the_grammar_is_used(texts, monkeypatch):
    parser, used = shared_parser(), set()
    callbacks = parser.lark.parse_interactive(start="declaration").parser_state.parse_conf.callbacks

    def name_of(rule):
        return str(rule.alias or rule.origin.name)

    def noting(rule, build):
        return lambda parts: used.add(name_of(rule)) or build(parts)

    for rule in parser.lark.rules:
        monkeypatch.setitem(callbacks, rule, noting(rule, callbacks[rule]))
    for text in texts:
        parser.file(Source("<text>", text))
    named = {name_of(rule) for rule in parser.lark.rules if not rule.origin.name.startswith("_")}
    assert named - used == RULES_LEFT_OUT


def test_every_sort_of_node_is_used(nodes):
    sorts = {*get_args(ast.Expr), *get_args(ast.Line), *get_args(ast.Declaration)}
    assert sorts - set(map(type, nodes)) == NODES_LEFT_OUT


def test_every_built_in_function_is_called(nodes):
    called = {node.callee.span.text for node in nodes if isinstance(node, ast.Call)}
    assert set(FUNCTIONS) - called == FUNCTIONS_LEFT_OUT


def operations_in(model):
    """The names of the operations anywhere in a checked program."""
    found, seen, pending = set(), set(), [model]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            continue
        if isinstance(part, ir.Op):
            found.add(part.name)
        found.add(getattr(part, "operation", None))
        if isinstance(part, dict):
            pending += part.values()
        elif isinstance(part, tuple | list) and type(part).__module__.startswith(("builtins", *MODEL)):
            pending += part
        elif type(part).__module__.startswith(MODEL) and id(part) not in seen:
            seen.add(id(part))
            pending += getattr(part, "__dict__", {}).values()
    return found


def test_every_operation_that_the_checker_can_make_is_used(checked):
    code = "".join(path.read_text() for path in Path(check.__file__).parent.rglob("*.py"))
    made = set(re.findall(r'ir\.[oO]p\(\s*"([^"]+)"', code))
    made |= {name for name in NAMES if f'"{name}"' in code} - {"thing"}  # There it names a type.
    used = set().union(*(operations_in(rules.program.symbols) for rules in checked))
    assert made - used == {"refusal", "times_fired"}  # Only tests have those.


def test_most_runs_end_well_and_every_error_of_play_comes_up(checked):
    endings = Counter()
    for rules in checked:
        try:
            rules.scenario().run(1)
            endings["well"] += 1
        except api.RondelError as error:
            endings[error.diagnostics[0].code] += 1
    assert endings.pop("well") >= 0.85 * len(checked)
    assert set(endings) == {
        *("arithmetic", "bad-dice", "clash", "expectation", "limit"),
        *("no-entry", "no-options", "refused", "table-gap"),
    }


def test_every_hand_program_passes_the_check():
    for seed in range(200):
        api.loads("\n\n".join(hand_program(seed)))
