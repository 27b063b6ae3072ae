"""What Windows and its shells do differently. Elsewhere, Rondel is told that it is on Windows."""

import base64
import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rondel.base.diagnostics import Fault
from rondel.cli import windows
from rondel.packs.files import DISK
from rondel.views import commands
from systems import POWERSHELLS

SOUND = 'scenario Go:\n    input word = "x"\n    report said = word\n'


@pytest.fixture(autouse=True)
def on_windows(monkeypatch, write, tmp_path):
    for module in (windows, commands):
        monkeypatch.setattr(module, "WINDOWS", True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "my [old] home"))


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("*.rules", {"a.rules", "bb.rules", "-c.rules", "~d.rules"}),
        ("?.rules", {"a.rules"}),
        ("deep/**/*.rules", {"e.rules"}),
        ("~/*.rules", {"f.rules"}),
        ("~", {"f.rules"}),
        ("~d.rules", {"~d.rules"}),
        ('my [old] home"', {"f.rules"}),
    ],
)
def test_a_path_is_expanded(rondel, write, path, found):
    for name in ("a", "bb", "-c", "~d", "deep/down/e", "my [old] home/f"):
        write(f"{name}.rules", "nonsense\n")
    problems = rondel("check", path, "--json").json["diagnostics"]
    assert {Path(problem["file"]).name for problem in problems} == found


def test_a_pattern_that_matches_nothing_is_named(rondel):
    result = rondel("check", "*.rules")
    assert result.status == 2 and "`*.rules`" in result.err


@pytest.mark.parametrize("dice", [["2d6*3"], ["2d6", "*", "3"]])
def test_dice_are_no_pattern(rondel, write, dice):
    write("2d6+3", "")
    assert rondel("odds", *dice, "--json").json["results"]["total"]["mean"] == "21"


@pytest.mark.parametrize("target", ["~/go.rules", "~/go.rules:Go", "~/g*.rules"])
def test_a_target_is_expanded_and_a_value_is_not(rondel, write, target):
    write("my [old] home/go.rules", SOUND)
    write("word=a.rules", "")
    assert rondel("run", target, "--set", "word=*.rules", "--json").json["results"] == {"said": "*.rules"}


def test_the_same_word_can_be_a_path_and_not_one(rondel, write):
    write("my [old] home/a.rules", 'test "1 ~ 1":\n    expect 1 == 1\ntest "other":\n    expect 1 == 2\n')
    tally = rondel("test", "-k", "~", "~", "--json").json
    assert (tally["passed"], tally["failed"]) == (1, 0)


def test_a_file_to_write_may_be_at_home_but_is_never_matched(rondel, write):
    write("mine.csv", "mine")
    rondel("odds", "d6", "-o", "*.csv")
    rondel("odds", "d6", "-o", "~/d6.csv")
    assert Path("mine.csv").read_text() == "mine"
    assert Path("my [old] home/d6.csv").is_file()


@pytest.mark.parametrize(("name", "status"), [("", 141), (", 'a*b'", 1)])
def test_an_invalid_argument_is_a_closed_pipe_unless_it_is_a_file_name(name, status):
    script = f"""
import rondel.cli.terminal, rondel.cli.windows
def refuse(*pieces, err=False, echo=rondel.cli.terminal.echo, **options):
    if not err:
        raise OSError({errno.EINVAL}, "Invalid argument"{name})
    echo(*pieces, err=err, **options)
rondel.cli.terminal.echo, rondel.cli.windows.WINDOWS = refuse, True
rondel.cli.main()
"""
    done = subprocess.run([sys.executable, "-c", script, "roll", "d6"], capture_output=True, text=True)
    assert (done.returncode, bool(done.stderr)) == (status, status == 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_answers_in_a_file_are_read_whatever_the_code_page(write, encoding):
    write("a.rules", "scenario Go:\n    report x = roll d6\n")
    command = [sys.executable, "-m", "rondel", "run", "a.rules", "--ask", "--json"]
    code_page = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, input="épée\n4\n".encode(encoding), capture_output=True, env=code_page)
    assert "? épée" in done.stderr.decode("cp1252")
    assert json.loads(done.stdout)["results"] == {"x": 4}


def pasted(shell, passing, lines):
    """What each line prints, where `rondel` is a program."""
    python = sys.executable.replace("'", "''")
    script = f"$PSNativeCommandArgumentPassing = '{passing}'; Set-Alias program '{python}'\n"
    script += "\n".join(f"program {line}" for line in lines)
    encoded = base64.b64encode(script.encode("utf-16-le")).decode()
    return subprocess.check_output(
        [shell, "-NoProfile", "-EncodedCommand", encoded], stdin=subprocess.DEVNULL
    )


WORDS = [
    *(
        "plain.rules",
        r"C:\My Packs\a.rules:First Blood",
        "x=A,B",
        "x=[A, B]",
        "2d6*3",
        "-d4.5",
        "1d",
        "007",
        ".50",
    ),
    *("$HOME", "$(1)", "a;b", "a&b", "a|b", "a>9", "(a)", "{a}", "@a", "#a", "`Big Axe`", "%PATH%", "łódź"),
    *("it's", "it’s $5", "‘a’ `b`", "“a”", "–dash"),
]


# Legacy is how Windows PowerShell 5.1 passes arguments.
@pytest.mark.parametrize("passing", ["Standard", "Legacy"])
@pytest.mark.parametrize("shell", POWERSHELLS)
def test_a_printed_command_pastes_into_powershell(write, shell, passing):
    write("words.py", "import json, sys; print(json.dumps(sys.argv[1:]))")
    line = " ".join(["words.py", *map(commands.quoted, [*WORDS, "my pack\\"])])
    assert json.loads(pasted(shell, passing, [line])) == [*WORDS, "my pack/"]


@pytest.mark.parametrize("passing", ["Standard", "Legacy"])
@pytest.mark.parametrize("shell", POWERSHELLS)
def test_a_replay_keeps_its_texts_in_powershell(write, shell, passing):
    write("$my rules.rules", SOUND + '    input words = ["x"]\n    report last = words[2]\n')
    values = {"word": '" it\'s $5 "', "words": '["a, b", "c d", "c d"]'}
    line = commands.command_line("run", "$my rules.rules:Go", values, seed=1)
    document = json.loads(pasted(shell, passing, [f"-m {line} --json"]))
    assert document["results"] == {"said": " it's $5 ", "last": "c d"}


def test_the_next_steps_of_a_new_pack_are_quoted_for_powershell(rondel):
    assert "rondel test 'Bo''s $5'" in rondel("new", "Bo's $5").out


def test_a_spawned_worker_runs_no_module_from_the_working_folder(write, game):
    write("multiprocessing.py", "open('ran', 'w'); raise SystemExit(1)")
    write(
        "elsewhere/start.py",
        "import multiprocessing, rondel.cli, rondel.lab.executors as executors\n"
        "if __name__ == '__main__':\n"
        "    executors._SECONDS_ALONE = -1; multiprocessing.set_start_method('spawn'); rondel.cli.main()\n",
    )
    done = subprocess.run([sys.executable, "elsewhere/start.py", "sim", game(), "--jobs", "2"], timeout=300)
    assert (done.returncode, Path("ran").exists()) == (0, False)


def test_a_file_that_is_open_for_a_moment_is_still_saved(rondel, monkeypatch):
    def refuse_once(source, target, replace=os.replace):
        monkeypatch.setattr(os, "replace", replace)
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "replace", refuse_once)
    assert (rondel("odds", "d6", "-o", "rows.csv").status, os.listdir()) == (0, ["rows.csv"])


def test_a_read_only_file_leaves_nothing_beside_it(rondel, write):
    Path(write("rows.csv", "mine")).chmod(0o444)
    rondel("odds", "d6", "-o", "rows.csv")
    assert os.listdir() == ["rows.csv"]


@pytest.mark.skipif(os.name != "nt", reason="needs junctions")
def test_a_junction_is_a_link_but_a_folder_beyond_one_is_not(write):
    from _winapi import CreateJunction

    write("real/inner/a.rules", "")
    Path("pack").mkdir()
    CreateJunction(os.path.abspath("real"), "pack/junction")
    assert DISK.pack_files(Path("pack/junction").absolute()) == ["inner/a.rules"]
    with pytest.raises(Fault, match="is a link"):
        DISK.pack_files(Path("pack").resolve())
