"""What a POSIX shell and its pipes do for a command, and Windows leaves to the command itself."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Sequence

import click

WINDOWS = os.name == "nt"

_NOT_DICE = re.compile(r"\\|\.(rules|zip|json)$", re.IGNORECASE)


class _Word(str):
    """An object of its own, so that it can be told from an equal word once it has been parsed."""


def expand_paths(command: click.Command, args: Sequence[str]) -> list[str]:
    """Expand `~`, `*` and `?` in the words that are paths. Click would do so in dice and values too."""
    if not WINDOWS:
        return [*args]
    words = list(map(_Word, args))
    try:
        given, _, _ = command.make_parser(click.Context(command)).parse_args([*words])
    except click.UsageError:
        return [*args]
    takers = {
        id(word): parameter
        for parameter in command.params
        if isinstance(parameter.type, click.Path) and (value := given.get(parameter.name or ""))
        for word in (value if isinstance(value, tuple | list) else [value])
    }
    return [path for word in words for path in _expanded(str(word), takers.get(id(word)))]


def _expanded(word: str, taker: click.Parameter | None) -> list[str]:
    from glob import glob

    if taker is None:
        return [word]
    if word.count('"') == 1:  # PowerShell 5.1 makes this of the last backslash in '.\my pack\'.
        word = word.removesuffix('"')
    if re.match(r"~($|[/\\])", word):
        word = os.path.expanduser("~") + word[1:]
    # An option's path may be written to, and so is never guessed at.
    may_match = isinstance(taker, click.Argument) and (taker.name != "target" or _NOT_DICE.search(word))
    if not (may_match and re.search(r"[*?]", word)):
        return [word]
    found = sorted(glob(word.replace("[", "[[]"), recursive=True))
    return [os.path.join(os.curdir, path) if path.startswith("-") else path for path in found] or [word]


def is_closed_pipe(error: BaseException) -> bool:
    """Windows calls it an invalid argument, as it does a bad file name and a refused system call."""
    if WINDOWS and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None and getattr(error, "winerror", None) is None
    return isinstance(error, BrokenPipeError)
