"""Follows the pages that build one file step by step: each command runs on the rules given so far."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


def pattern(shown):
    """`...` stands for anything, and the width of gaps does not matter."""
    return ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))


@pytest.mark.parametrize(("page", "name"), [("tutorial.md", "cruel.rules"), ("new-game.md", "duel.rules")])
def test_the_commands_answer_as_shown(page, name, tmp_path):
    blocks = re.findall(r"^```(\S+)[^\n]*\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.M | re.S)
    assert "shell-session" in dict(blocks)
    for language, text in blocks:
        if language == "rules":
            with (tmp_path / name).open("a", encoding="utf-8") as file:
                file.write(f"{text}\n")
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
            done = subprocess.run(
                [sys.executable, "-X", "utf8", "-m", *shlex.split(command)],
                cwd=tmp_path,
                capture_output=True,
                encoding="utf-8",
            )
            assert done.returncode == 0, done.stdout + done.stderr
            assert re.fullmatch(pattern(shown), " ".join(done.stdout.split())), f"{command}\n{done.stdout}"
