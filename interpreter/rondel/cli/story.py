"""Tells a run's events for people."""

from collections.abc import Iterable

from rondel.cli.terminal import echo
from rondel.engine.watcher import Event


def tell(events: Iterable[Event], *, why: bool = False) -> None:
    for event in events:
        if why or event.kind != "skip":
            echo("  " * event.depth, " | ".join([event.kind, *filter(None, event[3:])]))
