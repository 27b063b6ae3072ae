"""Values in words, as a designer would write them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rondel.base import limits
from rondel.dice.spelling import spell
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.types import Type

_MOST_ENTRIES = 60


class Printer:
    def __init__(self, program: Program) -> None:
        self._declared = {s.qualified: s for s in program.symbols if isinstance(s, sym.Tag | sym.Procedure)}

    def text(self, names: Mapping[int, str], types: tuple[Type, ...], *values: object) -> str:
        text = "".join([self.value(value, of, names) for value, of in zip(values, types, strict=True)])
        if len(text) > limits.TEXT:
            raise limits.exceeded("characters in a text", limits.TEXT)
        return text

    def value(self, value: Any, of: Type, names: Mapping[int, str]) -> str:
        if value is None:
            return "none"
        match of.form:
            case "optional":
                return self.value(value, of.item, names)
            case "flag":
                return "true" if value else "false"
            case "enum":
                return list(of.enum.members)[int(value)]
            case "thing":
                return names[value]
            case "dice":
                return spell(value)
            case "pool":
                total, faces, _ = value
                return f"{list(faces)} = {total}" if faces and faces != (total,) else str(total)
            case "list" | "deck":
                more = [f"and {len(value) - _MOST_ENTRIES} more"] * (len(value) > _MOST_ENTRIES)
                return f"[{', '.join([self.value(v, of.item, names) for v in value[:_MOST_ENTRIES]] + more)}]"
            case "per":
                pairs = zip(of.enum.members, value, strict=True)
                return f"[{', '.join(f'{key}: {self.value(v, of.item, names)}' for key, v in pairs)}]"
            case "record":
                return self._call(of.record.name, value, [f.type for f in of.record.fields.values()], names)
            case "tag" | "plan":
                return self._declared_value(self._declared[value[0]], value[1], names)
        return str(value)

    def _call(self, name: str, values: tuple[Any, ...], types: list[Type], names: Mapping[int, str]) -> str:
        return f"{name}({', '.join(self.value(v, of, names) for v, of in zip(values, types, strict=True))})"

    def _declared_value(
        self, symbol: sym.Tag | sym.Procedure, values: tuple[Any, ...], names: Mapping[int, str]
    ) -> str:
        if isinstance(symbol, sym.Procedure):
            # Arguments at the end that only repeat their defaults are left out, as in a call.
            params = list(symbol.params)
            while params and getattr(params[-1].default, "value", NotImplemented) == values[len(params) - 1]:
                params.pop()
            return self._call(symbol.name, values[: len(params)], [param.var.type for param in params], names)
        words = [symbol.name]
        for value, (_, of), written in zip(values, symbol.params, symbol.node.params, strict=True):
            shown, mark = self.value(value, of, names), written.span.text[0]
            words.append(
                f"({shown})" if mark == "(" else f"+{shown}" if mark == "+" and shown[0] != "-" else shown
            )
        return " ".join(words)
