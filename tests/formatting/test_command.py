import codecs
import io
import json
import os
from pathlib import Path

import pytest

from rondel.cli.main import invoke

MESSY, NEAT = "kind  épée :\n\tsize:number # é\n", "kind épée:\n    size: number  # é\n"
ROOT = Path(__file__).parents[2]


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.rules").write_bytes(MESSY.encode())
    return Path("a.rules")


def test_the_bundled_packs_and_examples_are_formatted(capsys):
    status = invoke(["fmt", "--check", str(ROOT / "stdlib_rules"), str(ROOT / "examples")])
    assert status == 0, capsys.readouterr()


def test_check_and_diff_write_nothing(file, capsys):
    assert invoke(["fmt", "--check"]) == 1
    assert "would format a.rules" in capsys.readouterr().out
    assert invoke(["fmt", "--diff", "a.rules"]) == 1
    assert capsys.readouterr().out.splitlines()[3:] == [
        *(f"-{line}" for line in MESSY.splitlines()),
        *(f"+{line}" for line in NEAT.splitlines()),
    ]
    assert file.read_bytes() == MESSY.encode()
    assert (invoke(["fmt"]), invoke(["fmt", "--check"])) == (0, 0)


def test_a_broken_file_is_left_and_the_others_are_done(file, capsys):
    Path("pack/tests").mkdir(parents=True)
    Path("pack/pack.toml").write_text('name = "pack"\n')
    Path("pack/tests/b.rules").write_text("kind  a\nkind (\n")
    assert invoke(["fmt", "--json", "."]) == 1
    document = json.loads(capsys.readouterr().out)
    assert document["files"] == [{"file": "a.rules", "changed": True}]
    assert [problem["line"] for problem in document["diagnostics"]] == [2]
    assert Path("pack/tests/b.rules").read_text() == "kind  a\nkind (\n"
    assert file.read_bytes() == NEAT.encode()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (b"", "cp1252")],
)
def test_the_encoding_and_line_endings_are_kept(file, mark, encoding, ending):
    file.write_bytes(mark + MESSY.replace("\n", ending).encode(encoding))
    assert invoke(["fmt"]) == 0
    assert file.read_bytes() == mark + NEAT.replace("\n", ending).encode(encoding)


def test_bytes_that_are_not_text_are_not_lost(file):
    file.write_bytes(b"kind  a # \x81\n")
    assert invoke(["fmt"]) == 1
    assert file.read_bytes() == b"kind  a # \x81\n"


def test_a_failed_write_leaves_the_file_whole(file, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert invoke(["fmt"]) == 1
    assert (os.listdir(), file.read_bytes()) == (["a.rules"], MESSY.encode())


@pytest.mark.skipif(os.name == "nt", reason="links and modes differ")
def test_a_link_and_its_files_mode_are_kept(file):
    file.chmod(0o640)
    Path("link.rules").symlink_to(file)
    assert invoke(["fmt", "link.rules"]) == 0
    assert Path("link.rules").is_symlink()
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (NEAT.encode(), 0o640)


def test_standard_input(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(MESSY.encode())))
    assert invoke(["fmt", "-"]) == 0
    assert capsys.readouterr().out == NEAT


@pytest.mark.parametrize("paths", [["absent.rules"], ["-", "a.rules"], [__file__]])
def test_a_wrong_path_changes_nothing(file, paths):
    assert invoke(["fmt", "a.rules", *paths]) == 2
    assert file.read_bytes() == MESSY.encode()
