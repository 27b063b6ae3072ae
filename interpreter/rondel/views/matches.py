"""What a match has to say of itself, in sentences."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rondel.base.suggest import listing
from rondel.base.words import counted
from rondel.views.documents import run_json
from rondel.views.estimates import figure

if TYPE_CHECKING:
    from rondel.play.match import Match, Parting
    from rondel.play.previews import Preview


def match_json(match: Match) -> dict[str, object]:
    """As for a run, with its story. The results come last, and are null until the fight is over."""
    document = run_json(match.scenario, match.seed, match.results or {}, match.events)
    results = document.pop("results")
    story = [line.text for line in match.story]
    return document | {"story": story, "results": None if match.results is None else results}


def preview_in_words(preview: Preview) -> str:
    hit, harm, back, runs = preview
    if not (hit or harm):
        return "unknown, until a `display` in this game has a line `hits` or `harms`"
    parts = [f"hits {figure(hit, True)}"] if hit else []
    parts += [f"harm {figure(harm, False)}"] if harm else []
    parts += [f"harm back {figure(back, False)}"] if back and back.value else []
    return f"{', '.join(parts)} ({f'sampled, {runs:,} runs' if runs else 'exact'})"


def parting_in_words(parting: Parting) -> Iterator[str]:
    yield f"The rules have changed since this fight was saved, in {listing(parting.packs)}."
    if parting.line is not None and (parting.line < parting.held or not parting.reason):
        was, now = (f'"{text}"' if text else "nothing" for text in (parting.was, parting.now))
        yield f"The story parts at line {parting.line + 1}. It said {was}, and now says {now}."
    if parting.reason:
        lost = counted(parting.answers_lost, "later answer")
        yield f"The saved fight holds as far as line {parting.held}: {parting.reason}."
        yield f"It goes on from there, without {lost}."
    else:
        yield (
            "Every answer still holds."
            if parting.line is not None
            else "Every answer still holds, and the story is the same."
        )
