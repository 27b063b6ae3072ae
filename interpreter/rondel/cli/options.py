"""Arguments and options that several commands share. Each is a decorator."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from rondel.base.source import normalise

F = TypeVar("F", bound=Callable[..., Any])


def _join(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> str:
    return " ".join(words).strip()


def _read_settings(
    context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = (part.strip() for part in normalise(pair).partition("="))
        if not name or not equals:
            raise click.BadParameter(f"`{pair}` is not NAME=VALUE, such as `size=3`.")
        if values.setdefault(name, value) != value:
            raise click.BadParameter(f"`{name}` is set twice, to `{values[name]}` and to `{value}`.")
    return values


def ending_in(*suffixes: str) -> Callable[[click.Context, click.Parameter, Path | None], Path | None]:
    """A forgotten file name must not make the next word, perhaps the rules, the file to overwrite."""

    def check(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in suffixes:
            raise click.BadParameter(f"`{path}` does not end in {suffixes[0]}.")
        return path

    return check


def _new_file(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    if path and path.is_file() and path.stat().st_size:
        raise click.BadParameter(f"`{path}` exists, and would be lost. Name a new file.")
    return path


def new_file_option(help: str) -> Callable[[F], F]:
    path = click.Path(dir_okay=False, path_type=Path)
    return click.option("-o", "--output", type=path, callback=_new_file, help=help)


# Several words are joined, so that `2d6 + 3` and `game:First Blood` need no quotes.
target_argument = click.argument(
    "target", nargs=-1, required=True, type=click.Path(readable=False), callback=_join, metavar="TARGET"
)
paths_argument = click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print rows for a spreadsheet.")
csv_file_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    callback=ending_in(".csv"),
    metavar="FILE.csv",
    help="Write the rows of --csv to a file that Excel reads, instead of printing.",
)
seed_option = click.option(
    "--seed", type=int, metavar="N", help="The same seed gives the same dice; by default, a fresh one."
)
set_option = click.option(
    "--set",
    "values",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_read_settings,
    help="Change a scenario's input or a game's setting. May be repeated.",
)


def check_one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise click.UsageError("Give `--json` or rows (`--csv`, `-o`), not both.")
