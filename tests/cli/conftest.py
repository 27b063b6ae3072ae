import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cli.result import Result
from rondel.cli.main import invoke

GAME = """\
setting bonus = 0

kind weapon

kind fighter:
    active hands: list of weapon
    armor: number
    wounds: number

action strike(attacker: fighter with weapon, target: fighter):
    step prepare:
        target.wounds += 0
    step throw gives dice = roll 2d6
    value damage = sum(dice) + bonus
    value soak = target.armor
    step wound:
        target.wounds += damage - soak
        say "{attacker} strikes."

tag Keen X on weapon:
    after strike.throw:
        attacker may reroll dice showing X

tag Crush on weapon:
    strike.damage += 3 when target.armor >= 2

scenario One Blow:
    input armor = 0
    input tags: list of tag on weapon = []
    let axe = weapon with tags = tags
    let hero = fighter with hands = [axe]
    let foe = fighter with armor = armor
    do strike(hero, axe, foe)
    report damage = foe.wounds
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RONDEL_DEBUG", raising=False)

    def write(path, text):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text, "utf-8")
        return path

    return write


@pytest.fixture
def game(write):
    """Writes game.rules, with any more rules at its end."""
    return lambda more="": write("game.rules", GAME + more)


@pytest.fixture
def rondel(write, capsys, monkeypatch):
    """Runs a command in this process."""

    def rondel(*args, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return Result(invoke(args), *capsys.readouterr())

    return rondel


@pytest.fixture
def spawn(write):
    """Starts a command as a process of its own."""
    started = []

    def spawn(*args, stdout=subprocess.PIPE, **environment):
        command = [sys.executable, "-m", "rondel", *args]
        pipes = {"stdin": subprocess.PIPE, "stdout": stdout, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, env=os.environ | environment, encoding="utf-8", **pipes))
        return started[-1]

    yield spawn
    for process in started:
        process.kill()
        process.wait()
