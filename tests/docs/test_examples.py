"""Runs the examples in the READMEs and the manual.

- `rules` is a whole file that checks clean and passes its tests. `rules continued` adds to the one before,
  and `rules fragment` is not run. Any of them that starts with a line `# NAME.rules` is saved by that name.
- `console` holds commands after `$ `, each followed by its output, in which `...` stands for anything.
- `python` is run; it goes on from the page's earlier blocks.

A page's commands run in order, in a folder of their own that holds copies of the examples and the packs.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rondel
from systems import WINDOWS

ROOT = Path(__file__).parents[2]
FOLDERS = ("docs", "stdlib_rules", "examples")
PAGES = [ROOT / "README.md", *sorted(page for folder in FOLDERS for page in (ROOT / folder).rglob("*.md"))]
FENCE = re.compile(r"^( *)```([^\n`]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
PROGRESS = re.compile(r"^.* \(\d+ s\)\n", re.MULTILINE)
RUNNABLE = ("rondel", "cat", "echo", "printf", "ls", "mkdir")


def short_path(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    text = page.read_text("utf-8")
    for found in FENCE.finditer(text):
        line = text.count("\n", 0, found.start()) + 2
        yield found[2].strip(), re.sub(f"(?m)^{found[1]}", "", found[3]), line


def whole_files(page):
    """Each `rules` block with its continuations, padded so that a line keeps its number on the page."""
    files = []
    for language, text, line in blocks(page):
        if language == "rules":
            files.append("")
        if language in ("rules", "rules continued"):
            files[-1] += "\n" * (line - 1 - files[-1].count("\n")) + text
    return files


def pages_with(*languages):
    found = [page for page in PAGES if any(language in languages for language, *_ in blocks(page))]
    return pytest.mark.parametrize("page", found, ids=short_path)


def matches(expected, output):
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in map(str.rstrip, expected.strip("\n").splitlines())
    )
    lines = PROGRESS.sub("", output).strip("\n").splitlines()
    return re.fullmatch(pattern, "".join(f"{line.rstrip()}\n" for line in lines)) is not None


def run_command(command, expected, place):
    if WINDOWS:
        pytest.skip("the manual's commands are typed in a POSIX shell")
    command = re.sub(r"^(\./)?scripts/rondel\b", "rondel", command)
    program, _, rest = command.partition(" ")
    if program == "cd":
        os.chdir(rest)
        return
    assert program in RUNNABLE, f"{place}: `{program}` is not run here, so put it in an `sh` block"
    environment = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "FORCE_COLOR")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    done = subprocess.run(
        command,
        shell=True,
        env=environment | {"PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    report = f"{place}: `{command}` gave status {done.returncode} and printed:\n{done.stdout}"
    assert done.returncode == 0 or re.search(r"error|warning|FAIL|^[-+@]", expected, re.MULTILINE), report
    assert not expected.strip() or matches(expected, done.stdout), report


@pages_with("rules")
def test_rules_check_clean_and_pass(page):
    for text in whole_files(page):
        rules = rondel.loads(text, page.name)
        assert [str(each) for each in rules.diagnostics] == []
        assert [str(problem) for result in rules.test() for problem in result.problems] == []


@pages_with("console", "python")
def test_commands_and_python_do_what_the_page_says(page, tmp_path, monkeypatch):
    for folder in ("examples", "stdlib_rules"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, text, line in blocks(page):
        if language.startswith("rules") and (named := re.match(r"# ([\w/]+\.rules)\n", text)):
            Path(named[1]).parent.mkdir(exist_ok=True, parents=True)
            Path(named[1]).write_text(text, "utf-8")
        elif language == "python":
            exec(compile("\n" * (line - 1) + text, page, "exec"), names)
        elif language == "console":
            for entry in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                command, _, expected = entry.partition("\n")
                run_command(command, expected, f"{page.name}:{line}")


@pytest.mark.parametrize("page", PAGES, ids=short_path)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text("utf-8")))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", FENCE.sub("", target.read_text("utf-8")), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize(
    ("expected", "fits"),
    [("a 1\nb\nc", True), ("a ...\n...\nc", True), ("...", True), ("a 1\nc", False), ("a 2\n...", False)],
)
def test_only_dots_stand_for_other_output(expected, fits):
    assert matches(expected, "a 1\nb\nc\n") == fits
