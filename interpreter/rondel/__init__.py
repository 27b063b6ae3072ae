"""Rondel, a language for tabletop combat rules. The names in `__all__` are its public Python API."""

# Not from `typing`: a Ctrl-C while this file imported anything would come before the command could catch it.
TYPE_CHECKING = False

__all__ = [
    "Advice",
    "Chance",
    "Coaching",
    "Comparison",
    "Diagnostic",
    "Entry",
    "Estimate",
    "Event",
    "FailedRun",
    "Match",
    "Measured",
    "Odds",
    "Option",
    "Overview",
    "Parting",
    "Preview",
    "Price",
    "Pricing",
    "Prompt",
    "Question",
    "Refusal",
    "Result",
    "RondelError",
    "Rulebook",
    "Rules",
    "Run",
    "Scenario",
    "Seeded",
    "Sheet",
    "Simulation",
    "State",
    "StoryLine",
    "TestResult",
    "Thing",
    "Unfired",
    "UsageError",
    "Use",
    "load",
    "load_dice",
    "loads",
    "validate",
]

if TYPE_CHECKING:
    from rondel.api import Rules, Run, Scenario, load, load_dice, loads, validate
    from rondel.base.diagnostics import Diagnostic, RondelError, UsageError
    from rondel.engine.testing import TestResult
    from rondel.engine.witness import Unfired
    from rondel.lab.coach.advice import Advice
    from rondel.lab.coach.replies import Coaching
    from rondel.lab.comparing import Comparison, Measured
    from rondel.lab.intervals import Estimate
    from rondel.lab.pricing import Price, Pricing
    from rondel.lab.results import Result
    from rondel.lab.sampling import FailedRun, Simulation
    from rondel.lab.usage import Use
    from rondel.odds.results import Odds
    from rondel.play.match import Match, Parting
    from rondel.play.previews import Preview
    from rondel.play.questions import Option, Prompt
    from rondel.play.refusals import Refusal
    from rondel.play.state import Sheet, State
    from rondel.play.story import StoryLine
    from rondel.rulebook.entries import Entry
    from rondel.rulebook.overview import Overview
    from rondel.rulebook.pages import Rulebook
    from rondel.runtime.chance import Chance, Seeded
    from rondel.runtime.events import Event, Question, Thing
else:
    _MODULES = {
        "Advice": "lab.coach.advice",
        "Chance": "runtime.chance",
        "Coaching": "lab.coach.replies",
        "Comparison": "lab.comparing",
        "Entry": "rulebook.entries",
        "Estimate": "lab.intervals",
        "Event": "runtime.events",
        "FailedRun": "lab.sampling",
        "Match": "play.match",
        "Measured": "lab.comparing",
        "Odds": "odds.results",
        "Option": "play.questions",
        "Overview": "rulebook.overview",
        "Parting": "play.match",
        "Preview": "play.previews",
        "Price": "lab.pricing",
        "Pricing": "lab.pricing",
        "Prompt": "play.questions",
        "Question": "runtime.events",
        "Refusal": "play.refusals",
        "Result": "lab.results",
        "Rulebook": "rulebook.pages",
        "Seeded": "runtime.chance",
        "Sheet": "play.state",
        "Simulation": "lab.sampling",
        "State": "play.state",
        "StoryLine": "play.story",
        "TestResult": "engine.testing",
        "Thing": "runtime.events",
        "Unfired": "engine.witness",
        "Use": "lab.usage",
    }

    def __getattr__(name):
        """Import on first use, so that each command loads only what it needs."""
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module 'rondel' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"rondel.{_MODULES.get(name, 'api')}"), name)
        return globals()[name]

    def __dir__():
        return __all__
