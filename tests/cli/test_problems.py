"""How diagnostics look, on every kind of terminal."""

import pytest

from rondel.base.diagnostics import Diagnostic, Label
from rondel.base.source import Source, Span
from rondel.cli.problems import annotate, show_problems
from rondel.cli.terminal import width

HOSTILE = "\x1b[2J\x07\x9b\u202e\u2066"


def span(text, word, path="a.rules"):
    return Span(Source(path, text), text.index(word), text.index(word) + len(word))


@pytest.fixture
def shown(write, capsys):
    def shown(*fields):
        show_problems([Diagnostic("code", *fields)])
        return capsys.readouterr().out.splitlines()

    return shown


def test_a_problem_shows_its_line_its_other_places_and_its_hint(shown):
    other = Label(span("\n" * 11 + "one two", "one", "b.rules"), "first here")
    assert shown("It is wrong.", span("x\nlet a = bad + 1", "bad"), "Mend it.", (other,)) == [
        "error[code]: It is wrong.",
        "    ┌─ a.rules:2:9",
        "  2 │ let a = bad + 1",
        "    │         ^^^",
        "    ├─ b.rules:12:1",
        " 12 │ one two",
        "    │ --- first here",
        "    hint: Mend it.",
        "",
    ]


@pytest.mark.parametrize(("before", "cells"), [("太刀 ", 5), ("\t\t", 8), ("x\u0302 ", 2), ("\x1b ", 5)])
def test_the_underline_sits_under_its_word(shown, before, cells):
    assert shown("No.", span(f"{before}誤り", "誤り"))[3] == f"   │ {' ' * cells}^^^^"


@pytest.mark.parametrize("columns", [30, 47, 80])
@pytest.mark.parametrize("line", ["a " * 500 + "BAD" + " 字" * 500, "BAD" + "x" * 500, "字" * 500 + "BAD"])
def test_a_long_line_is_cut_around_the_mistake(shown, monkeypatch, columns, line):
    monkeypatch.setenv("COLUMNS", str(columns))
    lines = shown("A long message. " * 9, span(line, "BAD"), "A long hint. " * 9)
    assert max(map(width, lines)) <= columns
    quoted, underline = (each for each in lines if "│" in each)
    assert width(quoted.partition("BAD")[0]) == underline.index("^^^")


def test_colour_is_only_for_those_who_want_it(shown, monkeypatch):
    assert shown("No.") == ["error[code]: No."]
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert shown("No.")[0].startswith("\x1b[1;31merror")
    monkeypatch.setenv("NO_COLOR", "1")
    assert shown("No.") == ["error[code]: No."]


def test_an_ascii_terminal_gets_ascii_that_still_lines_up(spawn, write):
    write("a.rules", 'scenario Go:\n    report x = ["é", nope]\n')
    lines = spawn("check", "a.rules", PYTHONIOENCODING="ascii").communicate()[0].splitlines()
    assert lines[2] == ' 2 |     report x = ["\\xe9", nope]'
    assert lines[3].index("^^^^") == lines[2].index("nope")


def test_a_diagnostic_sends_the_terminal_no_command(shown):
    place = span(f"{HOSTILE} bad {HOSTILE}", "bad", HOSTILE)
    assert not set("".join(shown(HOSTILE, place, HOSTILE, (Label(place, HOSTILE),)))) & set(HOSTILE) - set(
        "[2J"
    )


@pytest.mark.parametrize("args", [["run"], ["run", "--json"], ["odds"], ["odds", "--csv"], ["test"]])
def test_no_command_passes_on_control_characters(rondel, write, args):
    text = f'scenario Go:\n    say "{HOSTILE}"\n    report x = "{HOSTILE}"\n'
    text += f'test "{HOSTILE}":\n    expect 1 > 2\n'
    result = rondel(*args, write("a.rules", text))
    assert "u202e" in result.out
    assert not set(result.out + result.err) & set(HOSTILE) - set("[2J")


def test_github_annotations_keep_text_from_becoming_commands(capsys):
    annotate(
        [Diagnostic("code", "100%\n::stop", span("a bad", "bad", "x,y:z.rules"), "Mend.", (), "warning")]
    )
    assert capsys.readouterr().out == (
        "::warning file=x%2Cy%3Az.rules,line=1,col=3,endColumn=6,title=code::100%25%0A::stop%0AMend.\n"
    )


def test_warnings_fail_only_a_strict_check(rondel, game):
    game("tag Idle X on weapon:\n    strike.damage += 1\n")
    lenient, strict = rondel("check"), rondel("check", "--strict")
    assert (lenient.status, strict.status) == (0, 1)
    assert lenient.out.endswith("Found 1 warning.\n")
