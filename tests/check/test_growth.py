"""A check does work in proportion to the rules. Work is counted in lines of Python run, not by the clock."""

import sys

import pytest

from rondel.check import check_pack
from rondel.packs import load_text
from rondel.syntax.parser import parse

GAME = """\
kind unit:
    hp: number = 1
procedure hit(who: unit):
    value d = 1
    step land:
        who.hp -= d
scenario Go:
    report done = true
tag T0 on unit
kind k0
record r0:
    a: number = 0
function f0(x: number = 1) gives number = x
"""
RECORD = "record r{n}:\n    a: r{last} = r{last}()\n    b: r{last} = r{last}()\n"
TEST = 'test "{n}":\n    let one = unit with tags = [T{n}]\n'
LINKS = {
    "rankings": "tag T{n} on unit:\n    follows T{last}\n    after hit.land:\n        who.hp *= 2\n",
    "aliases": "tag T{n} on unit:\n    counts as T{last}\n",
    "calls": "function f{n}(x: number) gives number = f{last}(x)\n",
    "defaults that double": "function f{n}(x: number = f{last}() + f{last}()) gives number = x\n",
    "records that double": RECORD,
    "ordered records": RECORD + "function less{n}() = r{n}() < r{n}()\nstate s{n}: deck of r{n} = []\n",
    "tested tags": "tag T{n} on unit:\n    hit.d += 1\n" + TEST + "    do hit(one)\n    expect T{n} fired\n",
    "tested choices": 'tag T{n} on unit:\n    after hit.land:\n        who may: say "a"\n'
    + TEST
    + "    picks T{n} = true\n",
    "idle actions": "action a{n}(who: unit):\n    who.hp += 1\n",
    "unchosen actions": "action a{n}(who: unit):\n    who.hp += 1\n"
    "procedure p{n}(who: unit, plans: list of action):\n    who may choose next from plans\n",
    "noted tags": "tag T{n} on unit:\n    left: number = 1\n    counts as T{last}\n"
    "    after hit when who != bearer:\n        let dice = roll d6\n        dice -= 1\n"
    "        repeat 2 times: reroll dice showing 1\n        give T{n} to who\n"
    "        if left == 0: take T{n} from this\n",
    "many sorts of one kind": "kind u{n} is unit:\n    own: number\n"
    "tag T{n} on unit:\n    hit.d += 1 when who.hp > 0 or bearer.hp > 0\n",
    "items within items": "kind k{n}:\n    active held: list of k{last}\n"
    "procedure p{n}(k{n}):\n    value v = 1\ntag T{n} on k{n}:\n    p{n}.v += 1\n",
}


def work(link, length, most=float("inf")):
    [pack] = load_text(GAME + "".join(link.format(n=n + 1, last=n) for n in range(length))).packs
    lines = 0

    def count(frame, event, argument):
        nonlocal lines
        lines += 1
        assert lines <= most, "The check does far more work than the rules have grown."
        return count

    for source in pack.sources:
        parse(source)
    outer = sys.gettrace()
    sys.settrace(count)
    try:
        program = check_pack(pack).program
    finally:
        sys.settrace(outer)
    assert program.errors == []
    return lines


@pytest.mark.parametrize("link", LINKS.values(), ids=LINKS)
def test_four_times_the_rules_take_about_four_times_the_work(link):
    # The bound on the short chain ends work that would double with each link.
    work(link, 400, most=5 * work(link, 100, most=5_000_000))
