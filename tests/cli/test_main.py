"""Exit statuses, targets, and failures of every kind."""

import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rondel import api
from rondel.cli import commands
from rondel.cli.main import rondel as group
from systems import WINDOWS, needs_posix

COMMANDS = group.list_commands(None)

MISUSES = [
    (["chek"], "Did you mean `check`?"),
    (["check", "--strikt"], "--strict"),
    (["check", "gmae.rules"], "Did you mean game.rules?"),
    (["test", "nowhere"], "no file or folder"),
    (["test", "-k", "nothing"], "No test has `nothing`"),
    (["run"], "TARGET"),
    (["run", "gmae.rules"], "Did you mean game.rules?"),
    (["run", "game"], "Did you mean game.rules?"),
    (["odds", "One Blow"], "FILE.rules:Scenario"),
    (["run", "game.rule"], "Did you mean game.rules?"),
    (["odds", "rules/game"], "no file or folder"),
    (["run", "game.rules:One Blwo"], "Did you mean `One Blow`?"),
    (["run", "nopack:Duel"], "no file or folder `nopack`"),
    (["run", "game.rules", "armor=2"], "--set armor=2"),
    (["run", "game.rules", "--set", "armor"], "NAME=VALUE"),
    (["run", "game.rules", "--set", "armour=1"], "Did you mean `armor`?"),
    (["run", "game.rules", "--set", "armor=true"], "number"),
    (["run", "game.rules", "--set", "armor=1", "--set", "armor=2"], "set twice"),
    (["run", "game.rules", "--seed", "x"], "--seed"),
    (["run", "game.rules", "--number", "3"], "--seed"),
    (["odds", "d6", "--set", "armor=1"], "nothing to set"),
    (["odds", "d6", "--csv", "--json"], "not both"),
    (["odds", "d6", "--depth", "-1"], "--depth"),
    (["new", "x", "--game", "chess"], "No bundled game"),
    (["pack"], "not in a pack"),
    (["add", "core"], "not in a pack"),
]


@pytest.mark.parametrize(("args", "words"), MISUSES, ids=lambda each: " ".join(each) * isinstance(each, list))
def test_a_wrong_command_line_is_status_2_in_words_and_in_json(rondel, game, args, words):
    game()
    if "--json" not in args:
        said = rondel(*args)
        assert (said.status, said.out) == (2, "")
        assert words in said.err
    document = rondel(*args, "--json")
    [problem] = document.json["diagnostics"]
    assert (document.status, document.err, problem["severity"]) == (2, "", "error")
    assert words in f"{problem['message']} {problem['hint']}"


@pytest.mark.parametrize("command", ["check", "test", "run", "odds"])
def test_wrong_rules_are_status_1_and_a_document_of_diagnostics(rondel, write, command):
    result = rondel(command, write("bad.rules", "scenario Go:\n    report x = nope\n"), "--json")
    [problem] = result.json["diagnostics"]
    assert result.status == 1
    assert (problem["file"], problem["line"], problem["column"]) == ("bad.rules", 2, 16)
    assert {"severity", "code", "message", "hint"} <= problem.keys()


@pytest.mark.parametrize(
    "target",
    [["a b/é.rules:Second Go"], ["a b/é.rules:second", "go"], ["a b:Second Go"], ["a b/é.rules:`Second Go`"]],
)
def test_ways_to_name_a_scenario(rondel, write, target):
    write("a b/pack.toml", 'name = "ab"\n')
    write("a b/é.rules", "scenario First:\n    report x = 1\nscenario Second Go:\n    report x = 2\n")
    assert rondel("run", *target, "--json").json["results"] == {"x": 2}


def test_the_help_lists_every_command_under_a_purpose(rondel):
    files = {path.stem for path in Path(commands.__file__).parent.glob("[a-z]*.py")}
    groups = re.findall(r"^(\w+):\n((?:  \w.*\n)+)", rondel("--help").out, re.MULTILINE)
    listed = {line.split()[0]: purpose for purpose, lines in groups for line in lines.splitlines()}
    assert listed.keys() == files
    assert (listed["odds"], listed["diff"]) == ("Balance", "Share")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(rondel, command):
    result = rondel(command, "--help")
    assert result.status == 0
    assert f"Usage: rondel {command}" in result.out


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_has_every_command_and_option(command):
    manual = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
    sections = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", manual))
    shared = [row for row in sections["Shared options"].split("\n") if f"`{command}`" in row]
    told = re.findall(r"(?<![\w-])--?[a-z-]+", " ".join([sections.get(command, ""), *shared]))
    options = [each for each in group.get_command(None, command).params if not getattr(each, "hidden", True)]
    flags = {flag for option in options for flag in option.opts}
    assert re.search(rf"(?m)^\| \[`{command}\b", manual)
    assert flags - {"--json"} <= set(told)
    assert ("--json" in flags) == (command not in ("lsp", "completion"))


def test_an_internal_error_is_a_message(rondel, monkeypatch):
    monkeypatch.setattr(api, "load_all", lambda *paths: 1 / 0)
    result = rondel("check", "--json")
    assert (result.status, result.json["diagnostics"][0]["code"]) == (1, "internal")


def test_a_closed_pipe_is_quiet(spawn):
    reading, writing = os.pipe()
    os.close(reading)
    process = spawn("odds", "d100", "--all", stdout=writing)
    os.close(writing)
    assert (process.communicate()[1], process.returncode) == ("", 141)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_a_message(spawn):
    with open("/dev/full", "w") as full:
        process = spawn("roll", "d6", stdout=full)
    error = process.communicate()[1]
    assert process.returncode == 1
    assert error.startswith("error[system]") and error.count("\n") == 1


@needs_posix("a POSIX shell")
@pytest.mark.parametrize(
    ("command", "status", "out", "err"),
    [
        ("check game.rules >&-", 0, "", ""),
        ("check bad.rules --json >&-", 1, "", ""),
        ("check nowhere >&-", 2, "", "error[path]"),
        ("check game.rules 1<game.rules", 1, "", "error[system]"),
        ("check nowhere 2>&-", 2, "", ""),
        ("check nowhere 2<game.rules", 1, "", ""),
        ("odds d1 2>&-", 0, "d1 (exact)", ""),
        ("sim d6 --csv <&- >&- 2>&-", 0, "", ""),
        ("fmt - <&-", 0, "", ""),
    ],
)
def test_a_closed_stream_is_no_crash(game, write, command, status, out, err):
    game()
    write("bad.rules", "nonsense\n")
    line = f"{shlex.quote(sys.executable)} -m rondel {command}"
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run(line, shell=True, capture_output=True, text=True, env=buffered)
    assert (done.returncode, done.stdout.split("\n")[0], done.stderr.split(":")[0]) == (status, out, err)


# Sends Ctrl-C at the first import of a module, or of any that is not Rondel's once Rondel has begun to load.
INTERRUPTING = """
import runpy, signal, sys

class Interrupter:
    def find_spec(self, name, *rest):
        if name == {module!r} or ({module!r} == "any" and "rondel" in sys.modules and "rondel" not in name):
            sys.meta_path.remove(self)
            {how}

    def __set_name__(self, *rest):
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.modules.pop("typing", None)
sys.meta_path.insert(0, Interrupter())
sys.argv = ["rondel", "roll", "d6"]
{start}
"""


@pytest.mark.parametrize(
    "start", ["from rondel.cli import main; main()", "runpy.run_module('rondel', run_name='__main__')"]
)
@pytest.mark.parametrize("module", ["any", "click", "rondel.check"])
@pytest.mark.parametrize("how", ["signal.raise_signal(signal.SIGINT)", "type('Made', (), {'part': self})"])
def test_ctrl_c_during_start_up_is_quiet(start, module, how):
    script = INTERRUPTING.format(start=start, module=module, how=how)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "")


def test_watch_follows_a_dependency_and_ends_quietly(spawn, write):
    write("base.rules", "setting size = 1\n")
    write("mine.rules", "use base\nscenario Go:\n    report x = size\n")
    # A test run in the background inherits "ignore Ctrl-C", and would pass that on.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = spawn("check", "--watch", "mine.rules")
    signal.signal(signal.SIGINT, before)
    assert process.stdout.readline() == "No problems in 1 file.\n"
    write("base.rules", "setting other_size = 1\n")
    assert "`size`" in process.stdout.readline()
    if WINDOWS:
        return  # There, Ctrl-C cannot be sent to one process alone.
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130


def test_check_loads_no_engine_and_nothing_heavy(spawn, game):
    imported = spawn("check", game(), PYTHONPROFILEIMPORTTIME="1").communicate()[1]
    names = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "click" in names
    assert not names & {"rich", "pygls", "tomlkit", "pygments", "rondel.compiler.machine"}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("rondel che", "check"), ("rondel run --wh", "--why"), ("rondel explain unknown-na", "unknown-name")],
)
def test_the_shell_completes_commands_and_options(rondel, spawn, typed, offered):
    assert "_RONDEL_COMPLETE=bash_complete" in rondel("completion", "bash").out
    words = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert spawn(_RONDEL_COMPLETE="bash_complete", **words).communicate()[0] == f"plain,{offered}\n"
