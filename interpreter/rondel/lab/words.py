"""Results and inputs as rules spell them. It imports nothing heavy, since most commands use it."""

from collections.abc import Mapping


def in_words(value: object) -> str:
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def settings_in_words(values: Mapping[str, str]) -> str:
    return "; ".join(f"{name} = {value}" for name, value in values.items())
