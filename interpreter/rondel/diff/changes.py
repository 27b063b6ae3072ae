"""Compares two releases, and says which part of the version must go up.

It is major if a pack that builds on the old one could stop checking, minor if there is something new to build
on, and otherwise a patch. So a change of balance alone is a patch, however large.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from rondel.base.suggest import listing
from rondel.check.checker import Checker
from rondel.diff import handles
from rondel.diff.portraits import Portrait, plain_dice
from rondel.formatting import without_spans
from rondel.model import symbols as sym
from rondel.model.pack import Pack
from rondel.model.ranking import reachable
from rondel.rulebook.audience import Audience
from rondel.rulebook.index import Index, pack_title

Bump = Literal["none", "patch", "minor", "major"]
BUMPS: tuple[Bump, ...] = ("none", "patch", "minor", "major")
_Key: TypeAlias = tuple[str, str, str]
_DESCRIBED = ("tag", "rule", "action", "action kind", "procedure", "function", "duration")


class Change(NamedTuple):
    how: Literal["added", "removed", "changed", "renamed"]
    sort: str
    """Such as tag or setting; for a thing, its kind."""
    name: str
    title: str
    bump: Bump
    details: tuple[str, ...] = ()
    """In a player's words."""
    text: str = ""
    """Its description, if that is new."""
    for_players: bool = True
    affects_play: bool = True
    breaks: tuple[str, ...] = ()
    """What other packs may have relied on."""
    lines: tuple[str, ...] = ()
    """The lines of rules that went and came, each after its sign."""
    is_stale: bool = False
    """It works differently, but its description is as it was."""
    old_title: str | None = None


class _Release:
    def __init__(self, checker: Checker) -> None:
        self.pack = checker.program.pack
        self.index = Index(checker.program)
        self.uses = {each.name: each for each in checker.program.packs if each is not self.pack}
        self.portraits = {self.key(each): Portrait(self.index, each) for each in self.index.symbols}
        self.displays = {without_spans(node) for pack, node in checker.displays if pack is self.pack}

    def key(self, symbol: sym.Symbol) -> _Key:
        return "" if symbol.pack is self.pack else symbol.pack.name, symbol.sort, symbol.name

    def touched(self) -> Iterator[_Key]:
        for key, each in self.portraits.items():
            if each.symbol.is_written_by(self.pack) or each.symbol.home is self.pack:
                yield key

    @cached_property
    def hidden(self) -> set[sym.Symbol]:
        return Audience(self.index).hidden

    def change(self, key: _Key, how: Literal["added", "removed", "changed", "renamed"], bump: Bump) -> Change:
        portrait = self.portraits[key]
        is_shown = portrait.symbol not in self.hidden
        return Change(how, portrait.sort, portrait.symbol.name, portrait.title, bump, for_players=is_shown)


def changes_between(before: Checker, after: Checker) -> list[Change]:
    old, new = _Release(before), _Release(after)
    moved = {
        name for name in old.uses.keys() & new.uses.keys() if _texts(old.uses[name]) != _texts(new.uses[name])
    }
    keys = {
        *old.touched(),
        *new.touched(),
        *(key for key in old.portraits | new.portraits if key[0] in moved),
    }
    found = {key: _changed(old, new, key) for key in keys if key in old.portraits and key in new.portraits}
    _mark_stale(new, found)
    changes = [change for change in found.values() if change]
    gone: dict[object, list[_Key]] = defaultdict(list)
    for key in sorted(keys - new.portraits.keys()):
        gone[_likeness(old.portraits[key])].append(key)
    for key in sorted(keys - old.portraits.keys()):
        portrait = new.portraits[key]
        if len(alike := gone[_likeness(portrait)]) == 1 and (portrait.text or len(portrait.lines) > 1):
            was = old.portraits[alike.pop()]
            change = new.change(key, "renamed", "major")._replace(old_title=was.title)
            changes.append(
                change._replace(details=(f"It was called {was.title}.",), breaks=("Its old name is gone.",))
            )
        else:
            changes.append(
                new.change(key, "added", "minor")._replace(details=_summary(portrait), text=portrait.text)
            )
    changes += (
        old.change(key, "removed", "major")._replace(breaks=("It is gone.",))
        for alike in gone.values()
        for key in alike
    )
    changes.sort(key=lambda change: (change.sort, change.title.casefold(), change.name))
    return [*changes, *_of_the_pack(old, new, moved)]


def _texts(pack: Pack) -> list[str]:
    return [source.text for source in pack.sources]


def _likeness(portrait: Portrait) -> object:
    return (
        portrait.sort,
        portrait.rules,
        portrait.text,
        *portrait.figures.items(),
        *sorted(portrait.features.items()),
    )


def _summary(portrait: Portrait) -> tuple[str, ...]:
    """Of something new. Only a thing or a setting is told by its figures."""
    if not isinstance(portrait.symbol, sym.Thing | sym.Global | sym.Die | sym.Enum):
        return ()
    figures = [
        f"{portrait.index.label(k)}: {v}." for k, v in portrait.figures.items() if k in portrait.stated
    ]
    features = ", ".join(portrait.features.elements())
    label = "One of" if isinstance(portrait.symbol, sym.Enum) else "Tags"
    return *figures, *[f"{label}: {features}."] * bool(features)


def _changed(old: _Release, new: _Release, key: _Key) -> Change | None:
    was, now = old.portraits[key], new.portraits[key]
    details, breaks = list(_differences(was, now)), tuple(handles.breaks(was.symbol, now.symbol))
    works_differently = was.rules != now.rules and not now.is_off
    is_described = now.symbol.sort in _DESCRIBED
    lines: tuple[str, ...] = ()
    if works_differently and (is_described or not details):
        lines = (
            *(f"- {line}" for words, line in was.lines.items() if words not in now.lines),
            *(f"+ {line}" for words, line in now.lines.items() if words not in was.lines),
        )
    if affects_play := bool(details or breaks or works_differently):
        details = details or ["It works differently."]
    else:
        if was.text == now.text and (was.wording == now.wording or isinstance(now.symbol, sym.Thing)):
            return None
        details = ["Reworded." if was.wording != now.wording else "Its figures have changed."]
    bump: Bump = "major" if breaks else "minor" if handles.offers_more(was.symbol, now.symbol) else "patch"
    return new.change(key, "changed", bump)._replace(
        for_players=was.symbol not in old.hidden or now.symbol not in new.hidden,
        details=tuple(details),
        text=now.text * (now.text != was.text),
        affects_play=affects_play,
        breaks=breaks,
        lines=lines,
        is_stale=works_differently
        and is_described
        and bool(now.text)
        and was.descriptions == now.descriptions,
    )


def _differences(was: Portrait, now: Portrait) -> Iterator[str]:
    if was.is_off != now.is_off:
        yield "Switched off." if now.is_off else "Switched on again."
    if was.sort != now.sort:
        yield f"It was of the kind {was.sort}."
    for name in was.figures | now.figures:
        before, after, label = was.figures.get(name), now.figures.get(name), now.index.label(name)
        if before is None and name in now.stated:
            yield f"New: {label}" + (f" ({after})." if after else ".")
        elif after is None and name in was.stated:
            yield f"Gone: {label}" + (f" ({before})." if before else ".")
        elif before is not None and after is not None and plain_dice(before) != plain_dice(after):
            yield f"{label}: {after or 'blank'} (was {before or 'blank'})."
    for verb, features in ("Gains", now.features - was.features), ("Loses", was.features - now.features):
        if features:
            yield f"{verb} {listing(features.elements(), most=features.total())}."


def _mark_stale(new: _Release, found: dict[_Key, Change | None]) -> None:
    """A tag or an action also works differently when a setting or a helper that it names does."""

    def users(symbol: sym.Symbol) -> list[sym.Symbol]:
        is_silent = symbol.sort in ("setting", "table", "die") or (
            symbol.sort in _DESCRIBED and not symbol.docs
        )
        return list(new.index.users[symbol]) if is_silent else []

    for key, cause in sorted(found.items()):
        if not (cause and cause.affects_play):
            continue
        for user in reachable([new.portraits[key].symbol], users):
            at = new.key(user)
            if user.sort in ("tag", "rule", "action") and user.docs and at in found and at != key:
                change = found[at] or new.change(at, "changed", "patch")
                if not change.text:
                    detail = f"It depends on {cause.title}, which has changed."
                    found[at] = change._replace(
                        details=(*change.details, detail), affects_play=True, is_stale=True
                    )


def _of_the_pack(old: _Release, new: _Release, moved: set[str]) -> Iterator[Change]:
    was, now = old.pack, new.pack

    def change(bump: Bump, detail: str, *breaks: str, affects_play: bool = False) -> Change:
        found = Change("changed", "pack", now.name, pack_title(now), bump, (detail,), breaks=breaks)
        return found._replace(for_players=False, affects_play=affects_play)

    if was.papers and now.papers and was.name != now.name:
        yield change("major", f"It was called `{was.name}`.", "Its old name is gone.")
    for name, pack in (old.uses | new.uses).items():
        if name not in new.uses:
            yield change(
                "major",
                f"It no longer builds on {pack_title(pack)}.",
                f"`{name}` no longer comes with it.",
                affects_play=True,
            )
        elif name not in old.uses:
            yield change("minor", f"It now builds on {pack_title(pack)}.", affects_play=True)
        elif name in moved and pack.version != old.uses[name].version:
            yield change(
                "patch",
                f"It builds on {pack_title(pack)} {pack.version} (was {old.uses[name].version}).",
            )
    if old.displays != new.displays:
        yield change("patch", "What a fight shows has changed.")
    about = (
        (each.title, each.description, each.authors, each.licence, each.homepage, each.readme)
        for each in (was, now)
    )
    if len(set(about)) > 1:
        yield change("patch", "Its README, title or credits have changed.")
