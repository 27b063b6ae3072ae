from pathlib import Path

import pytest

from cli.result import Result
from rondel import api
from rondel.cli.main import invoke

SHOP = """
enum side: left, right
setting luck = 0

kind tool:
    sides: number = 6
    flat: number = 0

tool Plain:
    sides = 6
tool Big:
    sides = 8
tool Steady:
    sides = 1
    flat = 3
tool Tiny:
    sides = 2

tag Keen on tool:
    swing.power += 2
tag Dull on tool:
    swing.power -= 1
tag Plus X on tool:
    swing.power += X

procedure swing(tool, wall: number) gives number:
    step throw gives face: number = roll dice(1, tool.sides)
    value power = face + tool.flat + luck
    return max(0, power - wall)

scenario Swing:
    input held: tool = Plain
    input tags: list of tag on tool = []
    input wall = 0
    input hand: side = left
    for extra in tags: give extra to held
    let dealt = swing(held, wall)
    report dealt = dealt
    report through = dealt > 0
    report way = right if dealt > 4 else hand
"""


@pytest.fixture
def rondel(capsys, tmp_path, monkeypatch):
    """Runs a command in a folder that holds shop.rules."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RONDEL_DEBUG", "1")
    Path("shop.rules").write_text(SHOP)
    return lambda *args: Result(invoke(list(map(str, args))), *capsys.readouterr())


@pytest.fixture(scope="session")
def swing():
    return api.loads(SHOP).scenario()


@pytest.fixture
def eager(monkeypatch):
    """Start processes even for little work."""
    monkeypatch.setattr("rondel.lab.executors._SECONDS_ALONE", -1)
