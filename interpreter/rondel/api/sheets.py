"""Imports and exports spreadsheets, on disk or in a page."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from rondel import api
from rondel.api.drafts import Draft
from rondel.api.saving import IMPORT, save
from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, UsageError
from rondel.base.words import counted
from rondel.model import symbols as sym
from rondel.packs import Loaded, load_packs
from rondel.packs.files import DISK, MANIFEST, is_hidden, is_rules, shown
from rondel.packs.loader import no_such_path
from rondel.packs.manifest import NAME, name_from
from rondel.packs.project import faults_as_errors
from rondel.sheets import formats, importing
from rondel.sheets.columns import Columns
from rondel.sheets.exporting import rows_of
from rondel.sheets.importing import Imported


class Exported(NamedTuple):
    data: bytes
    kind: str
    rows: int

    def told(self, file: str) -> list[str]:
        rows = counted(self.rows, "row") if self.rows else "only the headings, as these rules have nothing"
        return [f"Wrote {file}: {rows} of kind {self.kind}."]


def kinds_of(rules: api.Rules) -> list[str]:
    """Gear first, and the commonest first among those."""
    things = Counter(thing.kind for thing in rules.program.every(sym.Thing))
    kinds = sorted(
        rules.program.every(sym.Kind), key=lambda kind: (not kind.is_item, -things[kind], kind.name)
    )
    return list(dict.fromkeys(kind.name for kind in kinds))


def _imported(
    name: str, data: bytes, kind: str, tab: str | None, uses: Sequence[str], load: Callable[[str], Loaded]
) -> Imported:
    """`load` gives the pack that would hold a file with some text."""
    file = formats.clean(os.path.basename(name)).replace("\n", " ")
    head = f"# Made from {file}. To change these, change the sheet and import it again.\n"
    head += f"\nuse {', '.join(uses)}\n" if uses else ""
    pack = api.only_pack(load(head), name)
    stub = next(source for source in pack.sources if source.text == head)
    found = importing.import_sheet(name, data, kind, tab, pack, stub)
    return found._replace(text=IMPORT.sealed(found.text + "\n"))


@faults_as_errors()
def import_file(sheet: str, kind: str, tab: str | None, uses: Sequence[str], output: str) -> Imported:
    """Raises RondelError."""
    path = Path(output)
    if not is_rules(output) or is_hidden(path.name):
        hint = "Name one such as `gear.rules`."
        raise UsageError(Diagnostic("path", f"`{output}` cannot be a file of rules.", hint=hint))
    if not os.path.exists(sheet):
        raise no_such_path(sheet)
    IMPORT.must_be_free(path, "Move it away, or name another file with -o.")
    data = DISK.read(Path(sheet), limits.FILE_BYTES)
    names = [api.only_pack(load_packs([each]), each).name for each in uses if not _is_name(each)]
    names = list(dict.fromkeys([*filter(_is_name, uses), *names]))
    found = _imported(sheet, data, kind, tab, names, lambda text: load_packs([output], {path: text}))
    save({path: found.text.encode()})
    return found


@faults_as_errors()
def import_into(draft: Draft, rules: api.Rules, sheet: str, data: bytes, kind: str) -> tuple[str, Imported]:
    """A file of the draft, named after the sheet, that sees what `rules` do. Raises RondelError."""
    name, pack = f"{name_from(Path(sheet).stem)}.rules", rules.pack
    if name in draft.files and not IMPORT.is_on(draft.files[name]):
        raise IMPORT.refusal(name, "Give the sheet another name.")
    # A lone file sees the open one too, if that has a name to go by, and neither is nor uses this one.
    seen = pack.with_dependencies()[: None if rules.path == f"{pack.name}.rules" else -1]
    seen = [each for each in seen if all(f"{used.name}.rules" != name for used in each.with_dependencies())]
    implied = {used for each in seen for used in each.uses}
    uses = [each.name for each in seen if each not in implied and MANIFEST not in draft.files]

    def load(text: str) -> Loaded:
        return draft._replace(files={**draft.files, name: text}).load(name)

    return name, _imported(sheet, data, kind, None, uses, load)


def _is_name(pack: str) -> bool:
    return bool(NAME.fullmatch(pack)) and not os.path.isdir(pack)


@faults_as_errors()
def export_of(rules: api.Rules, kind: str, name: str) -> Exported:
    """In the format that `name` ends with. Raises RondelError."""
    program = rules._shipped.program
    columns = Columns(program, kind)
    rows = rows_of(program, columns, rules._named)
    return Exported(formats.write(name, columns.kind.name, rows), columns.kind.name, len(rows) - 1)


@faults_as_errors()
def export_file(pack: str, kind: str, output: str, *, overwrite: bool) -> Exported:
    """Raises RondelError."""
    found, path = export_of(api.load(pack), kind, output), Path(output)
    if os.path.lexists(path) and not overwrite:
        hint = "Name another file with -o, or give --force to write over it."
        raise Fault(
            "unwritable", f"{shown(path)} is there already, and may hold more than the rules do.", hint
        )
    save({path: found.data})
    return found
