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
    from rondel.analysis.odds import Odds
    from rondel.analysis.testing import TestResult
    from rondel.api import Rules, Run, Scenario, load, load_dice, loads, validate
    from rondel.base.diagnostics import Diagnostic, RondelError, UsageError
    from rondel.engine.chance import Chance
    from rondel.engine.watcher import Event, Question
else:
    _MODULES = {
        "Chance": "engine.chance",
        "Event": "engine.watcher",
        "Odds": "analysis.odds",
        "Question": "engine.watcher",
        "TestResult": "analysis.testing",
    }

    def __getattr__(name):
        """Import on first use, so that each command loads only what it needs."""
        if name not in __all__:
            raise AttributeError(f"module 'rondel' has no attribute {name!r}")
        return getattr(import_module(f"rondel.{_MODULES.get(name, 'api')}"), name)

    def __dir__():
        return __all__
