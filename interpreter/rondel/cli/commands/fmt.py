"""`rondel fmt`."""

from __future__ import annotations

import difflib
import sys

import click

from rondel.base.words import counted
from rondel.cli.documents import print_json
from rondel.cli.options import json_option, paths_argument
from rondel.cli.problems import show_problems
from rondel.cli.terminal import Styled, echo
from rondel.formatting.files import Formatted, format_files, format_stream
from rondel.views.documents import diagnostics_json

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@paths_argument
@click.option("--check", is_flag=True, help="Write nothing; fail if a file is not formatted.")
@click.option("--diff", is_flag=True, help="Like --check, and show what would change.")
@json_option
@click.pass_context
def command(context: click.Context, paths: tuple[str, ...], check: bool, diff: bool, as_json: bool) -> None:
    """Put rules into the one style.

    A PATH is a file or a folder; by default, this folder. `-` formats standard input to standard output.
    A file that cannot be parsed is left as it is.
    """
    writing = not (check or diff)
    if "-" not in paths:
        results, problems = format_files(paths or (".",), writing)
    elif len(paths) > 1:
        raise click.UsageError("Give either `-` or paths, not both.")
    else:
        results, problems = [format_stream("<stdin>", sys.stdin.buffer)], []
    changed = [result for result in results if result.after != result.before]
    if as_json:
        files = [_file_json(result, diff, "-" in paths) for result in results]
        print_json({"files": files, **diagnostics_json(problems)})
    elif "-" in paths and writing:
        sys.stdout.buffer.write(results[0].data)
    else:
        show_problems(problems, err=True)
        for result in changed:
            if diff:
                _show_diff(result)
            else:
                echo(f"{'formatted' if writing else 'would format'} {result.name}")
        done = f"{counted(len(changed), 'file')} {'formatted' if writing else 'to format'}"
        left = f", {counted(len(problems), 'error')}" if problems else ""
        echo(f"{done}, {len(results) - len(changed):,} already in style{left}.", err=diff)
    context.exit(1 if problems or (changed and not writing) else 0)


def _file_json(result: Formatted, with_diff: bool, with_text: bool) -> dict[str, object]:
    document: dict[str, object] = {"file": result.name, "changed": result.after != result.before}
    if with_diff:
        document["diff"] = _diff(result)
    if with_text:
        document["text"] = result.after
    return document


def _diff(result: Formatted) -> str:
    def lines(text: str) -> list[str]:
        *whole, last = text.split("\n")
        return [f"{line}\n" for line in whole] + [f"{last}\n\\ No newline at end of file\n"] * bool(last)

    return "".join(difflib.unified_diff(lines(result.before), lines(result.after), result.name, result.name))


def _show_diff(result: Formatted) -> None:
    if sys.stdout.isatty():
        for line in _diff(result).split("\n")[:-1]:
            echo(Styled(line.removesuffix("\r"), _DIFF_STYLES.get(line[0], "")))
    else:
        # `patch` needs the tabs and spaces as they are.
        sys.stdout.buffer.write(_diff(result).encode(errors="replace"))
