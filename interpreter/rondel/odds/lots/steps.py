"""The steps that roll and draw, and that merge the lists which other lines build."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial
from operator import itemgetter
from typing import Any, cast

from rondel.compiler import ir
from rondel.compiler.shortcuts import Shortcut
from rondel.dice.terms import Dice
from rondel.odds.branching import branching_step
from rondel.odds.context import Context, Step, has_failed
from rondel.odds.late_answers import rolled
from rondel.odds.lots import hands, outcomes
from rondel.odds.lots.classes import ENTRY, minds_rerolls
from rondel.odds.lots.code import changes, is_lot, is_plain
from rondel.odds.lots.course import paired
from rondel.odds.lots.folds import Folds
from rondel.odds.lots.glimpses import Glimpse, passing, sorted_out, with_end_seen
from rondel.odds.lots.outcomes import Viewer
from rondel.odds.lots.sight import Sight
from rondel.odds.lots.tray import CHANGES, Tray, are_independent
from rondel.odds.lots.unseen import Die, Unseen, as_unseen
from rondel.odds.slicing import Piece, Pieces, statements_of
from rondel.odds.states import Column, Layout, State, States, certain


def with_draws_whole(pieces: Pieces) -> Pieces:
    """A draw takes in the line that removes its cards, so that the lines after it need not read the deck."""
    done: list[Piece] = []
    for piece in pieces:
        match done[-1].statement if done else None, piece.statement:
            case ir.Draw(_, hand, deck), ir.Assign(_, left, ir.Op("remove_drawn", args)):
                if left is deck and args == (deck, hand):
                    done[-1] = done[-1]._replace(after=piece.after, arms=((piece,),))
                    continue
        done.append(piece)
    return tuple(done)


class Steps:
    def __init__(self, context: Context, entry: ir.Routine) -> None:
        self._context = context
        marks = cache(lambda: Shortcut.UNMARKING not in context.shortcuts or minds_rerolls(entry))
        self.tray = Tray(context.depth, marks)
        self._sight = Sight(context, self.tray, entry)

    def _step(
        self, piece: Piece, asked: tuple[ir.Expr, ...], written: Layout, spread: Callable[..., States]
    ) -> Step:
        context, tray = self._context, self.tray

        def paid(values: State) -> States:
            with context.budget.arithmetic() as tray.budget:
                found = spread(*values)
            if tray.never_ends:
                context.never_ends, tray.never_ends = piece.statement.span, False
            return found

        return branching_step(context, piece, asked, written, paid)

    def as_die(self, odds: States) -> States:
        with self._context.budget.arithmetic() as self.tray.budget:
            return certain(self.tray.entry(odds))

    def throw(self, piece: Piece, s: ir.Throw, routine: ir.Routine) -> Step:
        def surely(work: Callable[..., Any], *asked: ir.Expr) -> Step:
            return self._step(piece, asked, (s.var,), lambda *values: certain(work(*values)))

        tray, is_pool = self.tray, s.var.type.is_pool
        match s.dice:
            case ir.Op(name, args) if name in CHANGES:
                changing = partial(outcomes.changed, name, [arg.type.is_pool for arg in args], tray)
                return self._step(piece, args, (s.var,), changing)
            case ir.Op("unseen", (ir.Const(dice),)) if is_pool and are_independent(dice):
                return surely(partial(tray.unseen, dice))
            case ir.Op("unseen", (dice,)) if is_pool:
                return self._roll(piece, s, routine, dice, can_wait=True)
            case ir.Op("unseen", (lot,)):
                return surely(partial(as_unseen, is_pool=lot.type.is_pool), lot)
            case ir.Op("glimpse" | "filter", (_, ir.Const(glimpse), *others)):
                return self._glimpse(piece, s, routine, glimpse, tuple(others))
            case ir.Op("sample", (lot,)):
                return surely(lambda value: value.sample(is_pool) if type(value) is Unseen else value, lot)
            case ir.Op("each die", (lot,)):
                return self._step(piece, (lot,), (s.var,), partial(outcomes.each_die, lot.type.is_pool, tray))
            case ir.Op("one die", (die,)):
                return self._step(piece, (die,), (s.var,), Die.odds)
            case ir.Op("answer", (answer,)):
                return self._step(piece, (answer,), (s.var,), rolled)
            case ir.Op("blank", (lot,)):
                return surely(lambda value: as_unseen(value, is_pool).blank(is_pool), lot)
            case ir.Op("sweep", (ir.Const(course), *given)):
                known = piece.before | piece.after
                may_merge = any(self._sight.may_merge(routine, end, known) for end in course.endings)
                return surely(partial(course.plan, may_merge), *given)
            case ir.Op("paired", args):
                return surely(paired, *args)
        if is_lot(s.var.type):
            return self._roll(piece, s, routine, s.dice, can_wait=False)
        return self._step(piece, (s.dice,), (s.var,), lambda dice: outcomes.totals(dice, tray))

    def _glimpse(
        self, piece: Piece, s: ir.Throw, routine: ir.Routine, glimpse: Glimpse, others: tuple[ir.Expr, ...]
    ) -> Step:
        tray, classes = self.tray, self._sight.classes(routine, s)
        ask = self._context.ahead_of_time(s.span, ENTRY, glimpse.asked, cast(Layout, others))

        @cache
        def answer(values: State, face: Any, mark: int) -> Hashable:
            found = ask(face, values, tray.budget)
            if has_failed((found,)):
                return found, face, mark
            return face in found and (face, mark) if glimpse.sort == "faces" else found

        def simplest(state: State) -> State:
            lot = passing(state[0], partial(answer, state[1:])) if glimpse.sort == "filter" else state[0]
            return (tray.mapped(lot, classes.stand_in) if classes else lot,)

        def spread(lot: Any, *values: Any) -> States:
            if type(lot) is not Unseen:
                is_filter = glimpse.sort == "filter"
                return certain(tuple(each for each in lot if answer(values, each, 0)) if is_filter else lot)
            if lot.kept is not None:
                rolled = outcomes.revealed(lot, Viewer(s.var.type.is_pool), tray)
                return rolled.then(lambda each: spread(each, *values))
            if glimpse.sort in ("max_of", "min_of"):
                found = with_end_seen(tray, lot, glimpse.sort == "max_of")
            else:
                found = sorted_out(tray, lot, partial(answer, values))
            return found.mapped(lambda state: simplest(state + values))

        return self._step(piece, (s.var, *others), (s.var,), spread)

    def _roll(self, piece: Piece, s: ir.Throw, routine: ir.Routine, source: ir.Expr, can_wait: bool) -> Step:
        tray, is_pool = self.tray, s.var.type.is_pool
        folds = self._sight.folds(routine, s, s.var, piece.before)
        others, key_for = self._sight.keys(s, folds)
        combining = folds.combining() if folds else None
        only_total = folds is not None and folds.plainly() in ({"total"}, {"sum"})
        classes = None if combining is not None else self._sight.classes(routine, s)
        viewer_for = cache(lambda values: Viewer(is_pool, key_for(values), combining, only_total, classes))

        def spread(lot: Any, *values: Any) -> States:
            if type(lot) is Dice:
                waits = can_wait and are_independent(lot)
                return certain(tray.unseen(lot)) if waits else outcomes.thrown(lot, viewer_for(values), tray)
            # A pool that was rolled on some other path may still merge with these.
            if type(lot) is Unseen or (lot and is_pool and folds):
                return outcomes.revealed(as_unseen(lot, is_pool), viewer_for(values), tray)
            return certain(lot)

        return self._step(piece, (source, *others), (s.var,), spread)

    def draw(self, piece: Piece, s: ir.Draw, routine: ir.Routine) -> Step:
        context, tray, card = self._context, self.tray, s.var.type.item
        folds = self._sight.folds(routine, s, s.var, piece.before)
        others, key_for = self._sight.keys(s, folds)
        direct = folds.plainly() if folds and Shortcut.EXTREMES in context.shortcuts else set()
        is_extreme = direct - {"count"} in ({"max_of"}, {"min_of"})
        alike: Callable[[Any], Hashable] | None = None
        if classes := not is_extreme and self._sight.classes(routine, s):
            alike = classes.of
        elif card.form == "record":
            alike = itemgetter(slice(context.fields_seen(card.record)))

        def spread(cards: tuple[Any, ...], number: int, *values: Any) -> States:
            if is_extreme:
                return hands.extremes(cards, number, "max_of" in direct, alike, tray.budget)
            found = hands.drawn(cards, number, key_for(values), alike, tray.budget)
            return hands.with_the_rest(found, cards, tray.budget) if piece.arms else found

        written = (s.var, cast(ir.Var, s.source)) if piece.arms else (s.var,)
        return self._step(piece, (s.source, s.number, *others), written, spread)

    def merging(self, pieces: Pieces, routine: ir.Routine) -> Iterator[Step]:
        """After these lines, one list stands for all those that they may make and no rule tells apart."""
        s, live = pieces[-1].statement, pieces[-1].after
        lists = {var for var in live if var.type.form in ("list", "deck") or var.type.is_pool}
        is_built_within = pieces[0].random and not isinstance(s, ir.Invoke)
        if not lists or is_built_within or Shortcut.RUNNING_LISTS not in self._context.shortcuts:
            return
        for var in self._context.layout(lists & changes(statements_of(pieces))):
            folds = self._sight.folds(routine, s, var, live, is_in_order=True)
            can_sort = var.type.form == "list" and is_plain(var.type.item)
            if folds or (can_sort and not self._sight.reads_order(routine, s, var)):
                yield self._merged(Piece(s, live, live), var, folds)

    def _merged(self, piece: Piece, var: ir.Var, folds: Folds | None) -> Step:
        others, key_for = self._sight.keys(piece.statement, folds)
        columns, chosen = self._context.columns, dict[Hashable, Any]()

        def stand_in(lot: Any, *values: Any) -> Any:
            if type(lot) is Column:
                for thing, entries in lot.items():
                    lot = columns.put(lot, thing, stand_in(entries))
            if type(lot) is not tuple:
                return lot
            key = key_for(values)
            return chosen.setdefault((values, key(lot)), lot) if key else tuple(sorted(lot))

        if folds:
            return self._step(piece, (var, *others), (var,), lambda *values: certain(stand_in(*values)))
        at = self._context.layout(piece.after).index(var)  # Sorting is too quick to be worth remembering.
        return lambda states, _: states.mapped(lambda old: (*old[:at], stand_in(old[at]), *old[at + 1 :]))
