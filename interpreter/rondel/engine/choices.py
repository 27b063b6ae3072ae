"""A choice: score the options by the tactics in play, pick, and let a script or a person overrule."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rondel.engine import firing, procedures, rules, tags
from rondel.engine.tracer import Offer
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import TEXT, THING

if TYPE_CHECKING:
    from rondel.engine.interpreter import Code, Frame, Interpreter

_ASKED, _SCORE = "asked", "score"
"""Where a frame holds the choice being made, and the score so far of the option being weighed."""


def choose(run: Interpreter, s: ir.Choose, procedure: sym.Procedure | None) -> Code:
    choice, of = s.choice, s.result.type
    operands = run.several((s.chooser, s.most or ir.NO_VALUE, s.options))
    own_score, wishes = run.located(s.span, s.score), procedure and _wishes(run, procedure, choice)
    plan_score = procedures.on_plans(run, "score", _scoring) if choice.option.type.form == "plan" else None

    def score(f: Frame, option: Any) -> Any:
        run.meter.pay(2)
        f[choice.option] = option
        f[_SCORE] = own_score(f) + plan_score(option) if plan_score else own_score(f)
        if wishes:
            wishes(f)
        return f[_SCORE]

    def pick(f: Frame) -> Any:
        _, most, options = f[_ASKED]
        if choice.form == "yes/no":
            return score(f, None) > 0
        scores = run.operations["weighed"](tuple([score(f, option) for option in options]))
        return run.operations[f"pick_{choice.form}"](options, scores, most)

    weigh = procedures.quietly(run, pick)

    def play(f: Frame) -> None:
        run.tracer.before_choice()
        chooser, most, options = f[_ASKED] = operands(f)
        tracer, preferred = run.tracer, weigh(f)
        outer = tracer.enter(chooser, deeper=0)
        f[s.result] = answer = tracer.choose(Offer(s, f, chooser, options, most, preferred))
        text = f"{tracer.show(chooser, THING)} chooses {choice.name}"
        tracer.tell(s.span, "choice", text, {"choice": (choice.title, TEXT), "value": (answer, of)})
        tracer.context = outer

    return play


def _wishes(run: Interpreter, procedure: sym.Procedure, place: sym.Site | sym.Choice) -> Code | None:
    def adding(hook: sym.Hook) -> Code:
        amount = run.located(hook.span, hook.value)

        def add(f: Frame) -> None:
            run.fire(hook.point)
            f[_SCORE] += amount(f)

        return firing.whenever(run, procedure, hook, add)

    return rules.in_turn([adding(hook) for hook in procedure.rules_in_play(place, "prefer")])


def _scoring(run: Interpreter, action: sym.Procedure) -> Code:
    """How much the tactics want one use of an action. If nothing has a say in that, it is not looked into."""
    opening, wishes = run.block(action.running_order.opening, action), _wishes(run, action, action.whole)
    hooks = action.rules_in_play(action.whole, "prefer")
    carried = [tags.is_carried(run, hook.owner) for hook in hooks if hook.role]

    def score(f: Frame) -> Any:
        f[_SCORE] = 0
        if wishes and (len(carried) < len(hooks) or any(is_carried() for is_carried in carried)):
            opening(f)
            wishes(f)
        return f[_SCORE]

    return score
