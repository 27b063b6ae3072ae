"""A choice: score the options by the tactics in play, pick, and let a script or a person overrule."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rondel.compiler.link import firing, plans, procedures
from rondel.model import ir
from rondel.model.types import FRACTION, UNKNOWN, list_of

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder


def choose(w: Builder, s: ir.Choose) -> ir.Block:
    span, choice = s.span, s.choice
    chooser = w.keep(w.value(s.chooser)) if w.tracing else w.value(s.chooser)
    most = ir.NO_VALUE if s.most is None else w.keep(w.value(s.most))
    options = w.keep(w.value(s.options))
    wishes = firing.in_play(w, choice.hooks, "prefer")
    of_plans = choice.option.type.form == "plan"
    offered = w.linker.known("actions planned") if of_plans else []
    voices = wishes + [hook for action in offered for hook in procedures.preferences(w, action)]
    w.linker.choices[choice] = s.result, list(dict.fromkeys(hook.owner for hook in voices))

    total, scores = ir.Var("score", FRACTION), ir.Var("scores", list_of(FRACTION))
    base = ir.op("add_score", s.score, plans.score(w, choice.option)) if of_plans else s.score
    scoring = ir.Assign(span, total, base), *procedures.add_preferences(w, wishes, total)
    picked: ir.Expr = ir.op(f"pick_{choice.form}", options, scores, most)
    weighing: ir.Block = ()
    if choice.form == "yes/no":
        weighing, picked = scoring if wishes else (), ir.op(">", total if wishes else base, ir.ZERO)
    elif wishes:
        each = *scoring, ir.Assign(span, scores, ir.op("concat", scores, ir.op("tuple", total)))
        weighing = ir.Assign(span, scores, ir.EMPTY), ir.For(span, choice.option, options, each)
    elif base is ir.ONE and choice.form == "some" and s.most is None:
        picked = options
    else:
        weighing = (ir.Assign(span, scores, ir.Each(choice.option, options, None, base, None, UNKNOWN)),)
    return (
        ir.Signal(span, "mute", ()),
        *weighing,
        ir.Assign(span, s.result, picked),
        ir.Signal(span, "unmute", ()),
        ir.Signal(span, "choose", (ir.Const(choice), chooser, options, most, s.result), s.result),
        ir.Note(
            span, "choice", ir.text_of((chooser, f" chooses {choice.name}")), after=ir.text_of((s.result,))
        ),
    )
