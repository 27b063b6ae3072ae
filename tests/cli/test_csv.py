"""Rows reach a spreadsheet whole, by a pipe or in a file."""

import codecs
import csv
import io
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from rondel.cli.main import rondel as group
from rondel.views.spreadsheet import csv_bytes


def printed(write, text, encoding):
    write("a.rules", f'scenario Go:\n    report x = "{text}"\n')
    command = [sys.executable, "-m", "rondel", "odds", "a.rules", "--csv"]
    return subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": encoding})


def test_a_code_page_loses_no_letter_and_only_then_is_there_a_mark(write):
    plain = printed(write, "Michał 龍 é", "utf-8")
    assert plain.startswith(b"result,") and "Michał 龍 é".encode() in plain
    assert printed(write, "Michał 龍 é", "cp1252") == codecs.BOM_UTF8 + plain
    assert printed(write, "Michael", "cp1252").startswith(b"result,")


def test_a_file_for_excel_keeps_text_whole_and_guarded():
    rows = [["ł", 'a\n"b"\t', "=1", "\x01@A1", -2, Fraction(1, 2), True]]
    assert csv_bytes(rows) == b'\xef\xbb\xbf\xc5\x82,"a\n""b""\t",\'=1,\'\x01@A1,-2,0.5,true\r\n'


@pytest.mark.parametrize(
    "args",
    [["odds"], ["sim", "--runs", "9", "--seed", "1"], ["compare", "--vary", "armor=1..2", "--seed", "1"]],
)
def test_the_file_holds_the_rows_that_would_be_printed(rondel, game, args):
    written = rondel(*args, game(), "-o", "out/rows.csv")
    data = Path("out/rows.csv").read_bytes()
    assert (written.status, written.out, data[:3]) == (0, "", codecs.BOM_UTF8)
    rows = list(csv.reader(io.StringIO(data[3:].decode())))
    assert rows[1:] and rows == list(csv.reader(rondel(*args, game(), "--csv").out.splitlines()))


def test_whatever_prints_rows_can_write_them():
    for name in group.list_commands(None):
        flags = {flag for parameter in group.get_command(None, name).params for flag in parameter.opts}
        assert "-o" in flags or "--csv" not in flags, name


def test_a_forgotten_file_name_costs_no_rules(rondel, game):
    before = Path(game()).read_bytes()
    result = rondel("odds", "-o", "game.rules", "d6")
    assert (result.status, Path("game.rules").read_bytes()) == (2, before)
    assert "does not end in .csv" in result.err


def test_a_file_that_excel_has_open_is_kept(rondel, write, monkeypatch):
    def refuse(source, target):
        raise PermissionError(13, "Access is denied")

    write("rows.csv", "mine")
    monkeypatch.setattr(os, "replace", refuse)
    result = rondel("odds", "d6", "-o", "rows.csv")
    assert (result.status, os.listdir(), Path("rows.csv").read_text()) == (1, ["rows.csv"], "mine")
    assert "close it there" in result.err
