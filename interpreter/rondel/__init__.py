"""Rondel, a language for tabletop combat rules. The names in `__all__` are its public Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Chance",
    "Diagnostic",
    "Event",
    "Odds",
    "Question",
    "RondelError",
    "Rules",
    "Run",
    "Scenario",
    "TestResult",
    "UsageError",
    "load",
    "load_dice",
    "loads",
    "validate",
]

if TYPE_CHECKING:
    from rondel.api import Rules, Run, Scenario, load, load_dice, loads, validate
    from rondel.base.diagnostics import Diagnostic, RondelError, UsageError
    from rondel.engine.tracer import Event, Question
    from rondel.odds.results import Odds
    from rondel.odds.testing import TestResult
    from rondel.runtime.chance import Chance
else:
    _MODULES = {
        "Chance": "runtime.chance",
        "Event": "engine.tracer",
        "Odds": "odds.results",
        "Question": "engine.tracer",
        "TestResult": "odds.testing",
    }

    def __getattr__(name):
        """Import on first use, so that each command loads only what it needs."""
        if name not in __all__:
            raise AttributeError(f"module 'rondel' has no attribute {name!r}")
        return getattr(import_module(f"rondel.{_MODULES.get(name, 'api')}"), name)

    def __dir__():
        return __all__
