"""The README's commands, in a checkout where pip, pytest and Rondel only say how they were called."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from systems import POWERSHELLS, WINDOWS, needs_posix

ROOT = Path(__file__).parent.parent
SHELLS = [pytest.param("sh", marks=needs_posix("a POSIX shell")), *POWERSHELLS]
TELLING = """\
import json, os, sys
print(json.dumps([sys.argv[1:], os.getcwd(), sys.stdin.buffer.read().decode("utf-8-sig").strip()]))
sys.exit(7)
"""
PIP = """\
import os, sys
if "install" in sys.argv:
    print("pip installs", sys.argv[-1])
    sys.exit("OFFLINE" in os.environ)
"""


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    top = tmp_path / "my [new] clone"
    shutil.copytree(ROOT / "scripts", top / "scripts")
    venv.create(top / ".venv", symlinks=not WINDOWS)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": top / ".venv"}))
    files = {packages / "rondel.py": TELLING, packages / "pytest.py": TELLING, packages / "pip.py": PIP}
    files |= {top / "web" / name: "" for name in ("package-lock.json", "build.js", "src/page.ts")}
    files[top / "pyproject.toml"] = "[project.optional-dependencies]\na = []\nb = []\n"
    files[tmp_path / "rondel.py"] = "raise SystemExit('A module in the working folder was run.')"
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHON", sys.executable)
    return top


def run(shell, script, *arguments, typed="", **environment):
    options = [] if shell == "sh" else ["-NoProfile", "-ExecutionPolicy", "Bypass", "-File"]
    path = f"my [new] clone/scripts/{script}{'.ps1' if options else ''}"
    command = [shutil.which(shell), *options, path, *arguments]
    return subprocess.run(command, input=typed, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize("shell", SHELLS)
def test_arguments_input_and_status_pass_through(checkout, shell):
    words = ["odds", "--set", 'x="a b", c', "", "a b\\", "rounds>9&", "$HOME%PATH%", "ł*", "-k", "007"]
    done = run(shell, "rondel", *words, typed="yes\n")
    assert (done.returncode, json.loads(done.stdout)) == (7, [words, os.getcwd(), "yes"])


@pytest.mark.parametrize("shell", POWERSHELLS)
def test_words_typed_in_powershell_stay_as_typed(checkout, shell):
    line = "'ł' | & './my [new] clone/scripts/rondel.ps1' x=1,2 1d 007 1kb -k '\"a\"' ''; exit $LASTEXITCODE"
    Path("typed.ps1").write_text(line, "utf-8-sig")
    command = [shell, "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", "typed.ps1"]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    words = ["x=1,2", "1d", "007", "1kb", "-k", '"a"', ""]
    assert (done.returncode, json.loads(done.stdout)) == (7, [words, os.getcwd(), "ł"])


@pytest.mark.parametrize("shell", SHELLS)
def test_it_installs_only_what_is_missing_or_stale(checkout, shell):
    def installed(script, **environment):
        return run(shell, script, **environment).stderr.partition("pip installs ")[2].split("\n")[0]

    failed = run(shell, "rondel", OFFLINE="1")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert [installed(script) for script in ("rondel", "rondel", "test", "test")] == [".", "", ".[a,b]", ""]
    (checkout / "web/src/page.ts").write_text("changed")
    assert [installed(script) for script in ("test", "rondel")] == [".[a,b]", ""]


@pytest.mark.parametrize("shell", SHELLS)
def test_the_tests_run_from_the_top_of_the_checkout(checkout, shell):
    words, folder, _ = json.loads(run(shell, "test", "-k", "a or b").stdout)
    assert words[-2:] == ["-k", "a or b"] and checkout.samefile(folder)


@needs_posix("programs that are shell scripts")
@pytest.mark.parametrize("shell", SHELLS)
def test_a_python_that_is_none_is_passed_over(checkout, shell):
    def program(name, line):
        Path("path", name).write_text(f"#!/bin/sh\n{line}\n")
        Path("path", name).chmod(0o755)

    shutil.rmtree(checkout / ".venv")
    Path("path").mkdir()
    Path("path/dirname").symlink_to(shutil.which("dirname"))
    for name in ("python", "python3"):
        program(name, "echo 'Python was not found; install it from the Microsoft Store.' >&2; exit 49")
    only = {"PATH": os.path.abspath("path"), "PYTHON": ""}
    done = run(shell, "rondel", **only)
    assert done.returncode == 1 and done.stderr.startswith("Rondel needs Python 3.11")
    program("py", "echo found")
    assert run(shell, "rondel", **only).stdout == "found\n"


@pytest.mark.skipif(not (shutil.which("git") and (ROOT / ".git").exists()), reason="needs a git checkout")
def test_a_checkout_with_autocrlf_has_the_same_bytes(tmp_path):
    for setting in ("true", "false"):
        options = ["-c", f"core.autocrlf={setting}", "checkout-index", "--all"]
        subprocess.run(["git", *options, f"--prefix={tmp_path / setting}/"], cwd=ROOT, check=True)
    names = [path.relative_to(tmp_path / "true") for path in (tmp_path / "true").rglob("*") if path.is_file()]
    assert Path("scripts/rondel") in names
    for name in names:
        assert (tmp_path / "true" / name).read_bytes() == (tmp_path / "false" / name).read_bytes(), name
