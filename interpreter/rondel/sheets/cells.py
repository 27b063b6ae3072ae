"""Spells what someone typed in a cell as rules would, by the type of its column."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache

from rondel.base.diagnostics import Fault, RondelError
from rondel.base.source import Source, Span
from rondel.base.suggest import choose_from, closest, did_you_mean, listing, same_but_for_case
from rondel.check.spelling import spelt
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.types import TAG, Type, list_of
from rondel.sheets.formats import Cell
from rondel.syntax import ast
from rondel.syntax.lexer import plain_title
from rondel.syntax.parser import parse_values

TAGS = list_of(TAG)
# Excel writes its own true and false in the language that it speaks.
_FLAGS = {
    **dict.fromkeys(("yes", "y", "true", "1", "x", "✓", "✔", "wahr", "vrai", "verdadero", "vero"), "true"),
    **dict.fromkeys(("no", "n", "false", "0", "falsch", "faux", "falso"), "false"),
}
_NOTHING = ("", "-", "--", "n/a")
_DECIMAL = re.compile(r"[-+]?([0-9]{1,20}([.,][0-9]{0,20})?|\.[0-9]{1,20})([eE][-+]?[0-9]{1,2})?")
_RATIO = re.compile(r"[-+]?[0-9]{1,18}/[1-9][0-9]{0,17}")
_PIECES = re.compile(r'"(?:[^"\\]|\\.)*+"|`[^`]*`|.', re.DOTALL)
_LONGEST_TITLE = 200
_AS_RULES = "A sum or a setting goes in brackets, as in `(base + 1)`."


def is_empty(cell: Cell, of: Type) -> bool:
    """Tables put a dash where nothing applies."""
    return cell == "" if of.present.form == "text" else plain_title(str(cell)).casefold() in _NOTHING


def quoted(cell: Cell) -> str:
    return '"' + re.sub(r'["\\{}]', r"\\\g<0>", str(cell).replace("\n", " ")) + '"'


def name_in(cell: Cell) -> str:
    return plain_title(re.sub(r"^`(.*)`$", r"\1", str(cell)))


class Speller:
    def __init__(self, program: Program, new_names: Iterable[str] = ()) -> None:
        names = [*(each.name for each in (*program.every(sym.Tag), *program.every(sym.Thing))), *new_names]
        self._titles = {_loose(name): name for name in names} | {name: name for name in names}
        self._members = {name for enum in program.every(sym.Enum) for name in enum.members}
        self.value = cache(self._value)

    def _value(self, cell: Cell, of: Type) -> str:
        """One value, which the parser has read by itself, so it cannot spill over. Raises Fault."""
        if of.present.form == "text":
            return quoted(cell)
        text = str(cell) if of.present.form in ("list", "deck") else plain_title(str(cell))
        if re.fullmatch(r"\(.*[^\d.,].*\)", text, re.DOTALL) and isinstance(
            group := _parsed(text), ast.Unary
        ):
            return group.operand.span.text
        if of.form == "optional" and text.casefold() == "none":
            return "none"
        spelling = self._spelling(cell, text, of.present)
        _parsed(spelling)
        return spelling

    def _spelling(self, cell: Cell, text: str, of: Type) -> str:
        match of.form:
            case "per":
                return self.value(cell, of.item)
            case "list" | "deck":
                items = [] if text.casefold() in ("none", "empty") else _items(text)
                return f"[{', '.join(self.value(each, of.item) for each in items)}]"
            case "flag":
                if text.casefold() not in _FLAGS:
                    raise Fault("sheet", f"`{text}` is neither yes nor no.", "Write `yes` or `no`.")
                return _FLAGS[text.casefold()]
            case "enum":
                members = of.enum.members
                if found := text if text in members else same_but_for_case(text, members):
                    return found
                raise Fault("sheet", f"`{text}` is not one of `{of.enum.name}`.", choose_from(members))
            case "number" | "fraction":
                return _number(text, of)
            case "dice" if not re.search(r"[^\W\d]", text):  # Or `1-6` would be a sum.
                return _number(text, of)
            case "dice" if re.search(r"/ ?\d*[dD]\d", text):
                raise Fault(
                    "sheet", f"`{text}` is a choice of dice.", "Keep one, and give the other its own row."
                )
            case "thing" | "tag":
                return self._titled(text)
            case "record" if "(" not in text:
                fields, items = of.record.fields, list(_items(text))
                if len(items) > len(fields) or (len(items) < len(fields) and re.search(r"\d[./ ]\d", text)):
                    hint = f"Write them in that order, with commas between: `{', '.join(fields)}`."
                    raise Fault("sheet", f"`{text}` does not give {listing(fields)}.", hint)
                given = (
                    self.value(item, field.type) for item, field in zip(items, fields.values(), strict=False)
                )
                return f"{of.record.name}({', '.join(given)})"
        return text

    def _titled(self, text: str) -> str:
        """The longest name that it starts with, in any letter case, and then any arguments."""
        for end in range(min(len(text), _LONGEST_TITLE), 0, -1):
            title = self._titles.get(text[:end]) or self._titles.get(_loose(text[:end]))
            if title and not text[end : end + 1].isalpha():
                words = (
                    w.lower() if w.lower() in self._members else w for w in re.split(r"(\w+)", text[end:])
                )
                return f"{spelt(title)} {''.join(words).lstrip(': ')}".rstrip()
        if re.match(r"`|[a-z_0-9]+\.", text):
            return text
        name = re.sub(r"\s+[-+(]?d?\d.*", "", text)
        hint = did_you_mean(closest(name, set(self._titles.values())))
        raise Fault("unknown-name", f"There is no tag or thing called `{name}`.", hint)


def _loose(title: str) -> str:
    return title.casefold().replace("-", " ")


def _number(text: str, of: Type) -> str:
    is_grouped = re.fullmatch(r"[-+]?[1-9]\d{0,2}([., ']\d{3})+", text)
    if is_grouped and not (of.form == "fraction" and re.fullmatch(r"[^.]*\.\d+", text) and "," not in text):
        raise Fault(
            "sheet", f"`{text}` could be thousands or a decimal.", "Write thousands with digits alone."
        )
    if _DECIMAL.fullmatch(text) or (of.form == "fraction" and _RATIO.fullmatch(text)):
        # A spreadsheet keeps a third as 0.333333333333333.
        number = Fraction(text.replace(",", ".")).limit_denominator(10**9)
        if number.denominator == 1 or of.form == "fraction":
            return str(number)
    if re.fullmatch(r"\d{1,4}([-/.])\d\d?\1\d{1,4}( .*)?|\d\d?[-. ]+[^\W\d]{3}\.?", text):
        hint = "Spreadsheets turn `1/2` and `1-2` into dates. Make the column text, and type it again."
        raise Fault("sheet", f"`{text}` is a date.", hint)
    if bracketed := re.fullmatch(r"\((\d+)\)", text):
        hint = f"Write `{bracketed[1]}` or `-{bracketed[1]}`."
        raise Fault("sheet", f"`{text}` may be an accountant's way to write a minus.", hint)
    wanted = {"number": "a whole number", "fraction": "a number"}.get(of.form, "dice, such as `2d6 + 1`")
    raise Fault(
        "sheet", f"`{text}` is not {wanted}.", _AS_RULES if re.search(r"[a-z_] ?[-+*/]|_", text) else None
    )


def _items(text: str) -> Iterator[str]:
    """Parted by commas, semicolons or lines, but not within brackets, quotes or backticks."""
    item, depth = [""], 0
    for piece in (*_PIECES.findall(re.sub(r"^\[([^][]*)\]$", r"\1", text)), None):
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if piece is None or (piece in ",;\n" and depth <= 0):
            yield from filter(None, ["".join(item).strip()])
            item = []
        else:
            item.append(piece)


def _parsed(text: str) -> ast.Expr:
    source = Source("<cell>", text)
    try:
        first, *others = parse_values(Span(source, 0, len(source.text)))
    except RondelError as error:
        problem = error.diagnostics[0]
        raise Fault(problem.code, problem.message.replace("This line", "It"), problem.hint) from None
    if others:
        raise Fault("sheet", "This column takes one value, and here are several.")
    return first
