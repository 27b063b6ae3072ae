"""Everything that rules can name. The checker fills these in; afterwards they are only read."""

from rondel.model.symbols.base import Local, Point, Symbol
from rondel.model.symbols.data import (
    Die,
    Enum,
    Field,
    Global,
    Kind,
    Member,
    Record,
    Stacking,
    Table,
    TableRow,
    Template,
    Thing,
    common_kind,
)
from rondel.model.symbols.procedures import (
    Choice,
    Duration,
    Effect,
    Param,
    Procedure,
    RunningOrder,
    Site,
    Tick,
    View,
    default_of,
)
from rondel.model.symbols.rules import PHASES, Alias, Hook, Owner, Tag
from rondel.model.symbols.scenarios import Measure, Scenario

__all__ = [
    "PHASES", "Alias", "Choice", "Die", "Duration", "Effect", "Enum", "Field", "Global", "Hook", "Kind",
    "Local", "Measure", "Member", "Owner", "Param", "Point", "Procedure", "Record", "RunningOrder",
    "Scenario", "Site", "Stacking", "Symbol", "Table", "TableRow", "Tag", "Template", "Thing", "Tick",
    "View", "common_kind", "default_of",
]  # fmt: skip
