"""Lines typed at a prompt, with history and completion; or piped in."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from rondel.base import limits
from rondel.cli.terminal import echo, safe

if TYPE_CHECKING:
    from prompt_toolkit import PromptSession


class Keyboard:
    def __init__(self, err: bool) -> None:
        self._err, self._screen = err, sys.stderr if err else sys.stdout
        self.is_a_person = sys.stdin.isatty()

    @cached_property
    def _session(self) -> PromptSession[str]:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.output import create_output
        from prompt_toolkit.shortcuts import CompleteStyle

        output = create_output(self._screen)
        # Nothing is drawn below the line, so the terminal need not say where it is.
        vars(output)["enable_cpr"] = False
        return PromptSession(output=output, complete_style=CompleteStyle.READLINE_LIKE)

    def read(self, prompt: str, words: Iterable[str]) -> str:
        """Raises EOFError when there is no more."""
        if self.is_a_person and self._screen.isatty():
            from prompt_toolkit.completion import WordCompleter

            self._screen.flush()
            completer = WordCompleter(sorted({safe(word) for word in words}), ignore_case=True)
            return self._session.prompt([("bold", safe(prompt))], completer=completer).strip()[
                : limits.TEXT + 1
            ]
        echo(prompt, err=self._err, end="")
        self._screen.flush()
        line = sys.stdin.readline(limits.TEXT + 1)
        echo(typed := line.strip().lstrip("\ufeff"), err=self._err)
        if not line:
            raise EOFError
        return typed
