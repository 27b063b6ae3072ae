"""Operations on dice and pools, paid for by the die."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.dice import pools, terms
from rondel.dice.notation import parse_dice
from rondel.dice.pools import Die, Pool
from rondel.dice.terms import Dice, Term, width
from rondel.runtime.meter import Meter, out_of_steps
from rondel.runtime.numbers import Exact, whole
from rondel.runtime.ratios import ratio

FEW_DICE = 6
"""The line that holds an operation has paid for a smaller pool, whose answers are worth remembering."""
_STEPS_PER_TERM = 4
_STEPS_PER_UNUSUAL_TERM = 30
_STEPS_TO_READ = 30
_ARITHMETIC_PER_STEP = 6
_PLAIN, _REPLACING = Term(1, 1)[2:], Term(1, 1, rerolled=True)[2:]
_rerollable = lru_cache(1024)(pools.rerollable)
_parsed = lru_cache(1024)(parse_dice)


def throw(meter: Meter, dice: Dice, die: Die) -> Pool:
    if not dice.flat and len(dice.terms) == 1:
        term = dice.terms[0]
        if (rest := term[2:]) == _PLAIN or rest == _REPLACING:
            meter.pay(_STEPS_PER_TERM + term.number)
            pool = pools.throw_plain(term.number, term.sides, die)
            return (
                (pool[0], pool[1], (2 * term.sides + pools.REROLLED,) * term.number)
                if term.rerolled
                else pool
            )
    source = die
    for term in dice.terms:
        if _pay_to_throw(meter, term):
            source = partial(_paid_for, meter, die)
    pool = pools.throw(dice, source)
    if dice.flat:
        whole(pool[0])
    return pool


class _Handfuls(dict[int, Pool]):
    def __init__(self, number: int, sides: int) -> None:
        self._number, self._sides = number, sides

    def __missing__(self, digits: int) -> Pool:
        faces = (digits // self._sides**at % self._sides + 1 for at in range(self._number))
        pool = self[digits] = pools.throw_plain(self._number, self._sides, lambda _: next(faces))
        return pool


@lru_cache(maxsize=32)
def handfuls(number: int, sides: int) -> Mapping[int, Pool]:
    """The pool for each number that `chance.handful` can give for these plain dice."""
    return _Handfuls(number, sides)


def _pay_to_throw(meter: Meter, term: Term) -> bool:
    """Says whether it may throw more dice than were paid for."""
    if term.members:
        meter.pay(_STEPS_PER_UNUSUAL_TERM * len(term.members) + term.number)
        return sum(_pay_to_throw(meter, inner) for member in term.members for inner in member.terms) > 0
    if term.is_unusual:
        meter.pay(_STEPS_PER_UNUSUAL_TERM + term.number * (1 + width(term.shows)))
    else:
        meter.pay(_STEPS_PER_TERM + term.number)
    return bool(term.reroll or term.explode)


def _paid_for(meter: Meter, die: Die, sides: int) -> int:
    meter.pay(1.5)
    return die(sides)


def worked_out(meter: Meter, notation: str, own: Term | None, *numbers: int) -> Dice:
    meter.pay(_STEPS_TO_READ + (len(own.shows) if own else 0))
    return _parsed(notation, own, numbers)


def group(meter: Meter, *members: Dice) -> Term:
    term = terms.group(*members)
    meter.pay(_STEPS_PER_TERM * term.number)
    return term


def on_dice(change: Callable[..., Dice], steps: int = 0) -> Callable[..., Dice]:
    remembering = lru_cache(256)(change)

    def paid(meter: Meter, *args: Any) -> Dice:
        dice = remembering(*args)
        grouped = sum([term.number for term in dice.terms if term.members])
        meter.pay(steps + _STEPS_PER_TERM * (len(dice.terms) + grouped) + len(getattr(args[0], "terms", ())))
        return dice

    return paid


def on_pool(change: Callable[[Pool, Any], Pool]) -> Callable[[Meter, Pool, Any], Pool]:
    def priced(pool: Pool, operand: Any) -> tuple[Pool, int]:
        changed = change(pool, operand)
        whole(changed[0])
        return changed, (len(pool[1]) + len(changed[1])) * width(changed[1])

    remembering = lru_cache(2048)(priced)

    def paid(meter: Meter, pool: Pool, operand: Any) -> Pool:
        is_small = len(pool[1]) < FEW_DICE and (type(operand) is int or len(operand[1]) < FEW_DICE)
        changed, steps = remembering(pool, operand) if is_small else priced(pool, operand)
        meter.left -= steps
        return changed if meter.left >= 0 else out_of_steps()

    return paid


def shift_pool(pool: Pool, amount: int) -> Pool:
    return whole(pool[0] + amount), pool[1], pool[2]


def rerollable(meter: Meter, pool: Pool, showing: tuple[Any, ...] | None) -> tuple[Any, ...]:
    if len(pool[1]) < FEW_DICE and showing and len(showing) == 1 and type(showing[0]) is int:
        return _rerollable(pool, showing)
    meter.pay((len(pool[1]) + len(showing or ())) * width(pool[1]))
    return pools.rerollable(pool, showing)


def showing(meter: Meter, pool: Pool, faces: tuple[Any, ...]) -> tuple[Any, ...]:
    meter.pay((len(pool[1]) + len(faces)) * width(faces))
    return tuple(filter(set(faces).__contains__, pool[1]))


def without(meter: Meter, pool: Pool, faces: tuple[int, ...], fresh_only: bool) -> tuple[Pool, Dice]:
    meter.pay((len(pool[1]) + len(faces) * (_STEPS_PER_TERM + len(pool[1]) // 10)) * width(faces))
    return pools.without(pool, faces, fresh_only)


def add_up_members(meter: Meter, faces: tuple[int, ...], members: int) -> tuple[int, ...]:
    meter.pay(members + len(faces))
    counts = Counter(faces)
    return tuple([counts[member] for member in range(members)])


def add_up_records(meter: Meter, faces: tuple[tuple[int, ...], ...], fields: int) -> tuple[int, ...]:
    meter.pay(fields * (1 + len(faces) // 10))
    return tuple([whole(sum([face[at] for face in faces])) for at in range(fields)])


def average(meter: Meter, dice: Dice) -> Exact:
    mean, steps = _mean(dice.terms)
    meter.pay(len(dice.terms))
    if steps and dice.terms not in meter.paid_for:
        meter.pay(steps + len(meter.paid_for) // 10)
        meter.paid_for |= {dice.terms}
    return mean + dice.flat if dice.flat else mean


@lru_cache(maxsize=1024)
def _mean(added: tuple[Term, ...]) -> tuple[Exact, int]:
    """The mean, and the steps that it took. Unless some are kept or dropped, one die stands for its term."""
    from rondel.dice.odds import total_odds
    from rondel.dice.weights import Budget

    mean, budget = Fraction(0), Budget()
    for term in added:
        explodes = any(each.explode for each in terms.all_terms(Dice((term,))))
        if explodes and (term.keep or (term.compounds and term.success)):
            message = (
                "`average` does not work on exploding dice that are kept, dropped or counted by their totals."
            )
            raise Fault("bad-dice", message)
        if explodes:
            # Each explosion adds a die that is not rerolled, and that may explode in its turn.
            one = term._replace(number=1, explode=(), compounds=False)
            going = one._replace(success=term.explode, failure=(), sign=1, times=1)
            (first, chance), (more, again) = (
                [_mean((each._replace(reroll=reroll),))[0] for each in (one, going)]
                for reroll in (term.reroll, ())
            )
            budget.spend(100 * term.sides)
            mean += term.number * (first + Fraction(chance * more, 1 - again))
            continue
        if terms.is_plain(term):
            mean += Fraction(term.number * (term.sides + 1), 2)
            continue
        times, thrown = (1, term) if term.keep else (term.number, term._replace(number=1))
        weights, denominator = total_odds(Dice((thrown,)), 0, budget)
        mean += Fraction(times * sum(total * weight for total, weight in weights.items()), denominator)
    return ratio(*mean.as_integer_ratio()), (limits.WORK - budget.left) // _ARITHMETIC_PER_STEP
