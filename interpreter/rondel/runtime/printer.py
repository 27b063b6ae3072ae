"""Values in words, as a designer would write them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.dice.spelling import spell
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.types import TAG, THING, Type, list_of
from rondel.runtime.meter import Meter

_MOST_ENTRIES = 60
_CHARACTERS_PER_STEP = 16


class Printer:
    """`names` is always the column of things' names."""

    def __init__(self, program: Program, meter: Meter) -> None:
        self.declared = program.declared
        self._meter = meter

    def text(self, names: Mapping[int, str], types: Sequence[Type], *values: object) -> str:
        return self._joined(
            "", [self.value(value, of, names) for value, of in zip(values, types, strict=True)]
        )

    def told(self, value: object, of: Type, names: Mapping[int, str]) -> str:
        """For a trace or a question, where a long text is no reason to stop."""
        try:
            return self.value(value, of, names)
        except Fault:
            self._meter.pay(0)
            return "(too long to show)"

    def value(self, value: Any, of: Type, names: Mapping[int, str]) -> str:
        if value is None:
            return "none"
        match of.form:
            case "number" | "text":
                return str(value)
            case "thing":
                return names[value]
            case "optional":
                return self.value(value, of.item, names)
            case "flag":
                return "true" if value else "false"
            case "enum":
                return of.enum.names[int(value)]
            case "dice" | "own dice":
                self._meter.pay(4 * len(value.terms))
                return spell(value)
            case "pool":
                total, faces, _ = value
                self._meter.pay(len(faces))
                return f"{list(faces)} = {total}" if faces and faces != (total,) else str(total)
            case "own pool":
                return self.value(value[1], list_of(of.on_a_die), names)
            case "face":
                pairs = zip(of.record.fields.values(), value, strict=True)
                marks = [f"{f.name} = {self.value(v, f.type, names)}" for f, v in pairs if v or f.type.symbol]
                return f"{of.record.name}({self._joined(', ', marks)})"
            case "list" | "deck":
                more = [f"and {len(value) - _MOST_ENTRIES} more"] * (len(value) > _MOST_ENTRIES)
                shown = [self.value(entry, of.item, names) for entry in value[:_MOST_ENTRIES]]
                return f"[{self._joined(', ', shown + more)}]"
            case "per":
                entries = zip(of.enum.members, value, strict=True)
                return (
                    f"[{self._joined(', ', [f'{k}: {self.value(v, of.item, names)}' for k, v in entries])}]"
                )
            case "record":
                return self._call(of.record.name, value, (f.type for f in of.record.fields.values()), names)
            case "tag" | "plan":
                return self._declared_value(self.declared[value[0]], value[1], names)
        return str(value)

    def _joined(self, gap: str, parts: list[str]) -> str:
        length = sum(map(len, parts)) + len(gap) * (len(parts) - 1)
        self._meter.pay(len(parts) + min(length, limits.TEXT) // _CHARACTERS_PER_STEP)
        if length > limits.TEXT:
            raise limits.exceeded("characters in a text", limits.TEXT)
        return gap.join(parts)

    def _call(self, name: str, values: Sequence[Any], types: Iterable[Type], names: Mapping[int, str]) -> str:
        shown = [self.value(value, of, names) for value, of in zip(values, types, strict=True)]
        return f"{name}({self._joined(', ', shown)})"

    def _declared_value(
        self, symbol: sym.Tag | sym.Procedure, values: tuple[Any, ...], names: Mapping[int, str]
    ) -> str:
        if isinstance(symbol, sym.Procedure):
            # Arguments at the end that only repeat their defaults are left out, as in a call.
            params = list(symbol.declared_params)
            while params and getattr(params[-1].default, "value", NotImplemented) == values[len(params) - 1]:
                params.pop()
            shown, types = list(values[: len(params)]), [param.var.type for param in params]
            if (tag := symbol.granted_by) and values[-1]:
                # Only what tells this plan from those that other copies grant.
                thing, copy = values[-1]
                parts = [(thing, THING)] * (thing not in shown) + [((tag.qualified, copy[0]), TAG)] * bool(
                    copy[0]
                )
                shown, types = shown + [part for part, _ in parts], types + [of for _, of in parts]
            return self._call(symbol.name, shown, types, names)
        words = [symbol.name]
        for value, (_, of), written in zip(values, symbol.params, symbol.node.params, strict=True):
            word, mark = self.value(value, of, names), written.span.text[0]
            words.append(
                f"({word})" if mark == "(" else f"+{word}" if mark == "+" and word[0] != "-" else word
            )
        return " ".join(words)
