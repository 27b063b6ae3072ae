"""Results and inputs as rules spell them."""

from collections.abc import Mapping
from fractions import Fraction
from typing import TypeAlias

Value: TypeAlias = int | Fraction | bool | str | None
"""A result, as it leaves the rules."""


def in_words(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(in_words, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def settings_in_words(values: Mapping[str, str]) -> str:
    return "; ".join(f"{name} = {value}" for name, value in values.items())


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
