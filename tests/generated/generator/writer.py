"""Fills in templates at random, using only what the place allows and the program can afford.

A template is Rondel with holes. A sort is a type, or any other name that has forms: `line`, `number_place`.

    {number}             a name in scope, or a form, of that sort
    {1|2|3}              one of these, as written
    {pure flag}          one that neither rolls nor changes anything
    {leaf dice}          one of the simplest
    {same maybe}         a pure leaf, the same wherever this template repeats the hole
    {quoted number}      one that can stand between the braces of a text
    {block}              some lines; `{loop block}` may `stop`
    $unit, $unit2        a fresh name. A `let` or a choice at the margin puts it in scope for later lines
    {flag $unit}         one that can see that name, and is worked out for each entry

Braces with a space inside, as in "{ story }", are Rondel's own.
"""

import math
import random
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

HOLE = re.compile(r"\{([^{} ][^{}]*)\}")
FRESH = re.compile(r"\$([a-z_]+)\d?")
DECLARED = re.compile(r"^(?:(let)|\S.* chooses?(?: some| order| up to \S+)?) ([a-z_]+\d+)\b", re.MULTILINE)
NAME_WEIGHT = 7
CHANCE_WEIGHT = 2.5


class Forms(NamedTuple):
    needs: frozenset
    templates: tuple
    weight: float
    bits: float
    leaf: bool


def forms(needs, *templates, weight=1, ways=1, leaf=False):
    """Templates for places that allow all of `needs`. Each forks play in about `ways` ways."""
    needs = frozenset(needs.split()) | ({"effect"} if ways > 1 else set())
    return Forms(needs, templates, weight, math.log2(ways), leaf)


def leaves(needs, *templates, **how):
    """Forms that end the growth of an expression."""
    return forms(needs, *templates, **how, leaf=True)


def indented(head, lines):
    return "\n    ".join([f"{head}:", *(line.replace("\n", "\n    ") for line in lines)])


def sort_of(fresh_name):
    return fresh_name.rstrip("0123456789")


class Unavailable(Exception):
    """Nothing of some sort can be written here, so the form that asked for it is given up."""


@dataclass(frozen=True)
class Scope:
    allows: frozenset
    """The program's features, the routines that may be called, and rights such as `effect` and `calls`."""
    names: tuple = ()
    untestable: tuple = ()
    """Names of which a test teaches the checker nothing, so that they are of no use in a guard."""
    depth: int = 2
    blocks: int = 1
    turns: float = 1
    """About how often what is written here is played."""

    def seeing(self, sort, *names):
        names = (*self.names, *((sort, name) for name in names))
        return replace(self, names=names, allows=self.allows | {f"named_{sort}"})

    def changing(self, sort, name):
        return self.seeing(sort, name).seeing(f"{sort}_place", name)

    def allowing(self, *rights):
        return replace(self, allows=self.allows.union(rights))

    def without(self, *rights):
        return replace(self, allows=self.allows.difference(rights))

    def pure(self):
        return self.without("effect")


class Writer:
    def __init__(self, seed, grammar):
        self.random = random.Random(seed)
        self.grammar = {sort: list(groups) for sort, groups in grammar.items()}
        self.bits = 0
        """The chance left to spend: each bit doubles the paths."""
        self.named = 0

    def one(self, *options):
        return self.random.choice(options)

    def often(self, share):
        return self.random.random() < share

    def fresh(self, sort):
        self.named += 1
        return f"{sort}{self.named}"

    def teach(self, sort, *groups):
        """Adds forms that only this program has, such as the calls of its own procedures."""
        self.grammar.setdefault(sort, []).extend(groups)

    def write(self, sort, scope):
        names = [name for of, name in scope.names if of == sort]
        groups = [
            group
            for group in self.grammar.get(sort, ())
            if group.needs <= scope.allows and (not group.bits or group.bits * scope.turns <= self.bits)
        ]
        if scope.depth <= 0 and (names or any(group.leaf for group in self.grammar.get(sort, ()))):
            groups = [group for group in groups if group.leaf]
        weights = [
            NAME_WEIGHT * bool(names),
            *(each.weight * (CHANCE_WEIGHT if each.bits else 1) for each in groups),
        ]
        inner = replace(scope, depth=scope.depth - 1)
        for _ in range(8 if any(weights) else 0):
            (group,) = self.random.choices([None, *groups], weights)
            if group is None:
                return self.one(*names, names[-1])
            bits = self.bits
            self.bits -= group.bits * scope.turns
            try:
                return self.fill(self.one(*group.templates), inner)
            except Unavailable:
                self.bits = bits
        raise Unavailable(sort)

    def fill(self, template, scope):
        chosen = {}

        def name(match):
            if match[0] not in chosen:
                chosen[match[0]] = self.fresh(match[1])
            return chosen[match[0]]

        def hole(match):
            if not (match[1].startswith("same ") and match[1] in chosen):
                chosen[match[1]] = self._hole(match[1], scope)
            line = match.string[: match.start()].rpartition("\n")[2]
            return chosen[match[1]].replace("\n", "\n" + " " * (len(line) - len(line.lstrip())))

        return HOLE.sub(hole, FRESH.sub(name, template))

    def _hole(self, text, scope):
        if "|" in text:
            return self.one(*text.split("|"))
        words = text.split()
        for word in words:
            if word[-1].isdigit():
                scope = replace(scope, turns=scope.turns * 1.5).seeing(sort_of(word), word)
                scope = scope if "block" in words else scope.without("calls")
            elif word == "loop":
                scope = replace(scope, turns=scope.turns * 2).allowing("stop")
            elif word == "pure":
                scope = scope.pure()
            elif word == "quoted":
                scope = scope.pure().without("text", "braces")
            elif word == "leaf":
                scope = replace(scope, depth=0)
            elif word == "same":
                names = tuple(each for each in scope.names if each[1] not in scope.untestable)
                scope = replace(scope.pure(), depth=0, names=names)
            else:
                sort = word
        if sort == "block":
            return "\n".join(self.block(replace(scope, blocks=scope.blocks - 1)))
        return self.write(sort, scope)

    def line(self, scope, sort="line"):
        """One statement, and the scope after it."""
        here = scope.allowing("block") if scope.blocks > 0 else scope.without("block")
        text = self.write(sort, replace(here, depth=self.one(2, 2, 3, 3, 4)))
        for is_let, name in DECLARED.findall(text):
            scope = (scope.changing if is_let else scope.seeing)(sort_of(name), name)
        return text, scope

    def block(self, scope, most=2):
        lines, inner = [], scope
        for _ in range(self.random.randint(1, most)):
            line, inner = self.line(inner)
            lines.append(line)
        return lines + self.notes(inner.names[len(scope.names) :], inner)

    def notes(self, names, scope):
        """Lines that make most of these names matter to the results."""
        measures = [
            self.measure(sort, name, scope)
            for sort, name in names
            if f"{sort}_measure" in self.grammar and "effect" in scope.allows and self.often(0.85)
        ]
        return [f"log = mod(log * 7 + {' + 3 * '.join(measures)}, 1009)"] if measures else []

    def measure(self, sort, name, scope):
        """A number that depends on a name of any sort."""
        return self.write(f"{sort}_measure", replace(scope, depth=1).seeing("it", name))
