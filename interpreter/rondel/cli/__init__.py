"""The `rondel` command. Each file in `commands` is one of its commands."""

from rondel.cli.main import main

__all__ = ["main"]
