"""Runs every `test` in the `.rules` files beside this one. Each file is a lone file about one feature."""

import re
from functools import cache
from pathlib import Path

import pytest

from rondel import api

FILES = sorted(Path(__file__).parent.glob("*.rules"))
TESTS = [
    pytest.param(path, name, id=f"{path.stem}: {name}")
    for path in FILES
    for name in re.findall(r'^test "(.*)":', path.read_text(encoding="utf-8"), re.MULTILINE)
]


@cache
def results(path):
    return {result.name: result for result in api.load(path).test()}


@pytest.mark.parametrize(("path", "name"), TESTS)
def test_passes(path, name):
    assert [str(problem) for problem in results(path)[name].problems] == []
