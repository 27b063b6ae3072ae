"""One HTML page that needs nothing else: no script, no link, and its pictures inside it."""

from __future__ import annotations

import html
import re
from base64 import b64encode
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rondel.base.words import in_words, settings_in_words
from rondel.lab.comparing import Comparison
from rondel.lab.pricing import Pricing
from rondel.lab.sampling import Simulation
from rondel.views import advice, comparison, pricing, simulation, usage
from rondel.views.charts import Chart
from rondel.views.estimates import figure

_MOST_OUTCOMES = 60


def page(found: Simulation | Comparison | Pricing, charts: Sequence[Chart]) -> str:
    environment = Environment(
        loader=PackageLoader("rondel.views"),
        autoescape=True,
        finalize=_escaped,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {
        "advice": advice,
        "comparison": comparison,
        "pricing": pricing,
        "simulation": simulation,
        "usage": usage,
    }
    environment.filters |= {
        "base64": lambda text: b64encode(text.encode()).decode(),
        "figure": figure,
        "in_words": in_words,
        "settings_in_words": settings_in_words,
        "split_at_quotes": re.compile("`([^`]*)`").split,
    }
    name = f"{type(found).__name__.lower()}.html"
    return environment.get_template(name).render(found=found, charts=charts, most_outcomes=_MOST_OUTCOMES)


def _escaped(value: object) -> Markup:
    """Jinja would spell quotation marks another way, and so change reports that people keep under git."""
    return value if isinstance(value, Markup) else Markup(html.escape(str(value)))
