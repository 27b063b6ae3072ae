"""Saves a match after every answer."""

from __future__ import annotations

from rondel import Match, RondelError
from rondel.api.fights import SaveFile
from rondel.cli.problems import show_problems
from rondel.cli.terminal import echo
from rondel.views.commands import command_line
from rondel.views.menus import Misread


class Keeper:
    """A fight with no file of its own, or whose file must be left as it was, goes in a spare one."""

    def __init__(
        self, match: Match, rules: str, opened: SaveFile | None, named: SaveFile | None, err: bool
    ) -> None:
        self._match, self._rules, self._err = match, rules, err
        opened = None if match.parting else opened
        if named and not (opened and opened.name == named.name):
            named.write(match, rules)
            opened = named
        self._file: SaveFile | None = opened or SaveFile.spare(match)

    def say_where(self) -> None:
        where = (
            f"saved in {self._file.name}" if self._file else "lost on leaving, unless you type `save FILE`."
        )
        echo(f"Each answer is {where}", err=self._err)

    def keep(self) -> None:
        while file := self._file:
            try:
                file.write(self._match, self._rules)
                return
            except RondelError as error:
                show_problems(error.diagnostics, err=self._err)
                self._file = None if file.is_spare else SaveFile.spare(self._match)
                self.say_where()

    def save_as(self, path: str) -> None:
        old = self._file
        if not (file := SaveFile(path.strip("\"'")) if path else old):
            raise Misread("Name a file: `save FILE.json`.")
        file = old if old and old.name == file.name else file
        file.write(self._match, self._rules)
        if old and old.is_spare and old is not file:
            old.remove()
        self._file, file.is_spare = file, False
        echo(f"Saved in {file.name}", err=self._err)

    def finish(self) -> None:
        file = self._file
        if self._match.question and file and file.is_written:
            echo(f"To go on: {command_line('play', file.name, {})}", err=self._err)
        elif file and file.is_spare:
            file.remove()
