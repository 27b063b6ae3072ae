"""A choice: score the options by the tactics in play, and pick. The caller may ask to overrule it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rondel.compiler.link import firing, forms, plans, procedures
from rondel.compiler.shortcuts import Shortcut
from rondel.model import ir
from rondel.model.types import FRACTION, UNKNOWN, list_of

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder


def choose(w: Builder, s: ir.Choose) -> ir.Block:
    span, choice = s.span, s.choice
    chooser = w.keep(s.chooser)
    wishes, is_overruled = firing.in_play(w, choice, "prefer"), choice in w.linker.overruled
    listing = s.options
    if Shortcut.SIFTING in w.linker.shortcuts and not is_overruled:
        listing = plans.sifted(listing, choice.form == "maybe" and not wishes and s.score == ir.ZERO)
    most, options = w.keep(s.most or ir.NO_VALUE), w.keep(listing)
    of_plans = choice.option.type.form == "plan"
    offered = w.linker.known("actions planned") if of_plans else []
    voices = wishes + [hook for action in offered for hook in procedures.preferences(w, action)]
    w.linker.choices[choice] = s.result, list(dict.fromkeys(hook.owner for hook in voices))

    total, scores = ir.Var("score", FRACTION), ir.Var("scores", list_of(FRACTION))
    base = ir.op("add_score", s.score, plans.score(w, choice.option)) if of_plans else s.score
    scoring = ir.Assign(span, total, base), *procedures.add_preferences(w, wishes, total)
    picked: ir.Expr = ir.op(f"pick_{choice.form}", options, scores, most)
    weighing: ir.Block = ()
    is_scored = wishes or is_overruled
    if choice.form == "yes/no":
        scores = total
        weighing, picked = scoring if is_scored else (), ir.op(">", total if is_scored else base, ir.ZERO)
    elif wishes:
        each = *scoring, forms.append(span, scores, total)
        weighing = ir.Assign(span, scores, ir.EMPTY), ir.For(span, choice.option, options, each)
    elif base is ir.ONE and choice.form == "some" and s.most is None and not is_overruled:
        picked = options
    else:
        weighing = (ir.Assign(span, scores, ir.Each(choice.option, options, None, base, None, UNKNOWN)),)
    if is_overruled:
        weighing = *weighing, ir.Assign(span, preferred := ir.Var("", s.result.type), picked)
        asked = ir.op("tuple", chooser, options, most, preferred, scores)
        picked = ir.op("overruled", ir.Const(choice), asked, type=s.result.type)
    return forms.weighing(span, (*weighing, ir.Assign(span, s.result, picked)))
