"""A saved fight, as JSON. It holds only names, numbers and texts."""

from __future__ import annotations

import json
from hashlib import sha256
from typing import Any, NamedTuple, NoReturn, get_args

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.model.program import Program
from rondel.play.record import Entry, Kind, Record

TYPE, FORMAT = "rondel fight", 1

_ENTRY = {"kind": str, "by_person": bool, "who": str, "what": str, "picked": [str], "at": [int]}
_SHAPE = {
    "rules": str,
    "packs": [{"name": str, "version": str, "hash": str}],
    "scenario": str,
    "set": {str: str},
    "seed": int,
    "players": [str],
    "own_dice": bool,
    "ask_all": bool,
    "story": [str],
    "record": [_ENTRY],
    "set_aside": [[_ENTRY]],
}
_NOUNS = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


class Saved(NamedTuple):
    rules: str
    """The path of the file or pack, or a bundled pack's name."""
    packs: list[dict[str, str]]
    scenario: str
    set: dict[str, str]
    seed: int
    players: list[str]
    own_dice: bool
    ask_all: bool
    story: list[str]
    record: Record


def packs_of(program: Program) -> list[dict[str, str]]:
    """A hash goes by the texts alone, so moving a pack or changing its line ends changes nothing."""
    return [
        {
            "name": pack.name,
            "version": pack.version or "",
            "hash": sha256(json.dumps(sorted(source.text for source in pack.sources)).encode()).hexdigest(),
        }
        for pack in program.packs
    ]


def write(saved: Saved) -> str:
    """All in ASCII, so that no editor can misread it, with a line for each entry."""
    entries, set_aside = saved.record
    document = {"type": TYPE, "format": FORMAT, **saved._asdict()} | {
        "record": [entry._asdict() for entry in entries],
        "set_aside": [[entry._asdict() for entry in each] for each in set_aside],
    }

    def spelt(value: Any) -> str:
        rows = ",\n".join(f"    {json.dumps(row)}" for row in value) if isinstance(value, list) else ""
        return f"[\n{rows}\n  ]" if rows else json.dumps(value)

    text = "{\n" + ",\n".join(f'  "{key}": {spelt(value)}' for key, value in document.items()) + "\n}\n"
    if len(text) > limits.SAVE_BYTES:
        raise RondelError(limits.exceeded("bytes in a saved fight", limits.SAVE_BYTES).diagnostic)
    return text


def read(text: str | bytes, name: str) -> Saved:
    """`name` is what messages call it. Raises RondelError."""
    if len(text) > limits.SAVE_BYTES:
        raise RondelError(limits.exceeded("bytes in a saved fight", limits.SAVE_BYTES).diagnostic)
    try:
        document = json.loads(text.lstrip("\ufeff") if isinstance(text, str) else text, parse_int=_number)
    except json.JSONDecodeError as error:
        if TYPE not in error.doc[:200]:
            _foreign(name, "it is not JSON" if error.doc.strip() else "it is empty")
        damaged(name, f"its JSON breaks off or goes wrong at line {error.lineno}, column {error.colno}")
    except (ValueError, RecursionError):
        _foreign(name, "it cannot be read as JSON")
    if not isinstance(document, dict) or document.get("type") != TYPE:
        _foreign(name, f'it does not say "type": "{TYPE}"')
    _check(document, {"format": int}, name)
    if document["format"] != FORMAT:
        message = (
            f"{name} is a saved fight of format {document['format']}, and this Rondel reads format {FORMAT}."
        )
        raise RondelError(Diagnostic("save", message, hint="Open it with a later release of Rondel."))
    _check(document, _SHAPE, name)
    set_aside = tuple(_entries(each, at, name) for at, each in enumerate(document["set_aside"]))
    record = Record(_entries(document["record"], len(set_aside), name), set_aside)
    return Saved._make([*(document[key] for key in Saved._fields[:-1]), record])


def _number(digits: str) -> int | None:
    """Reading a number takes time in the square of its length."""
    return int(digits) if len(digits) <= limits.LONG_NUMBER else None


def _check(value: Any, shape: Any, name: str, place: str = "") -> None:
    wanted = shape if shape in (str, int, bool) else type(shape)
    if (found := type(value)) is not wanted:
        damaged(name, f"`{place.lstrip('.')}` is missing, or is not {_NOUNS[wanted]}")
    for at, entry in enumerate(value if found is list else ()):
        _check(entry, shape[0], name, f"{place}[{at}]")
    for key in () if found is not dict else value if str in shape else shape:
        _check(value.get(key), shape.get(key, str), name, f"{place}.{key}")


def _entries(rows: list[dict[str, Any]], set_aside: int, name: str) -> tuple[Entry, ...]:
    entries = tuple(Entry._make(tuple(r[k]) if k in ("picked", "at") else r[k] for k in _ENTRY) for r in rows)
    for at, entry in enumerate(entries):
        is_sound = {
            "space": len(entry.at) in (0, 2) and all(abs(number) < limits.NUMBER for number in entry.at),
            "reopen": len(entry.at) == 1 and 0 <= entry.at[0] < set_aside,
        }.get(entry.kind, entry.kind in get_args(Kind) and len(entry.at) == len(entry.picked) <= limits.LIST)
        if not is_sound:
            damaged(name, f"entry {at + 1} of its record makes no sense")
    return entries


def _foreign(name: str, why: str) -> NoReturn:
    hint = "A saved fight is a file that `rondel play` wrote."
    raise RondelError(Diagnostic("save", f"{name} is not a saved fight: {why}.", hint=hint))


def damaged(name: str, why: str) -> NoReturn:
    raise RondelError(Diagnostic("save", f"{name} is damaged: {why}.", hint="It is left as it was."))
