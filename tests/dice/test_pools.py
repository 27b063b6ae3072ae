import pytest

from rondel.base.diagnostics import Fault
from rondel.dice.notation import parse_dice
from rondel.dice.pools import (
    EMPTY,
    join,
    keep_highest,
    keep_lowest,
    rerollable,
    throw,
    throw_plain,
    without,
)
from rondel.dice.terms import add, gather, negate, own, plain, scale, shift
from rondel.runtime import rolling
from rondel.runtime.meter import Meter


def thrown(dice, *faces):
    """Throw with scripted faces, all of which must be used."""
    script = list(faces)
    pool = throw(parse_dice(dice) if isinstance(dice, str) else dice, lambda sides: script.pop(0))
    assert not script
    return pool


@pytest.mark.parametrize(
    ("text", "script", "total", "faces"),
    [
        ("0d6", (), 0, ()),
        ("d12ro<=2", (1, 2), 2, (2,)),
        ("d12rr<=2", (1, 2, 7), 7, (7,)),
        ("3dF", (1, 3, 3), 1, (-1, 1, 1)),
        ("4d6kh3", (5, 1, 6, 3), 14, (3, 5, 6)),
        ("4d6dh1", (5, 1, 6, 3), 9, (1, 3, 5)),
        ("2d6kh3", (5, 1), 6, (1, 5)),
        ("2d6dl3", (5, 1), 0, ()),
        ("2d6ro1!", (6, 1, 4, 6, 1), 17, (1, 4, 6, 6)),
        ("2d6!kh2", (6, 2, 5), 11, (5, 6)),
        ("3d10cs>=7", (7, 6, 10), 2, (6, 7, 10)),
        ("2d6!!", (6, 6, 1, 6, 2), 21, (7, 14)),
        ("2d6ro1!!kl1", (1, 5, 6, 1), 5, (5,)),
    ],
)
def test_throwing(text, script, total, faces):
    assert thrown(text, *script)[:2] == (total, faces)


def test_equal_multisets_are_equal_pools():
    d4, d6 = thrown("d4", 3), thrown("d6", 3)
    assert join(d4, d6) == join(d6, d4) == thrown(add(plain(1, 4), plain(1, 6)), 3, 3)
    assert throw_plain(2, 6, lambda sides: 3) == join(d6, d6) == (6, (3, 3), (12, 12))
    assert join(EMPTY, d4) == d4


def test_a_die_is_rerolled_only_once():
    rest, again = without(rolling.shift_pool(thrown("3d6", 1, 2, 5), 10), (1,), True)
    pool = join(rest, thrown(again, 2))
    assert pool[:2] == (19, (2, 2, 5))
    assert rerollable(pool, (2,)) == (2,)
    assert rerollable(pool, None) == (2, 5)
    assert rerollable(thrown("2d6ro1", 1, 4, 3), None) == (4,)
    with pytest.raises(Fault, match="still be rerolled"):
        without(pool, (2, 2), True)
    with pytest.raises(Fault, match="shows 6"):
        without(pool, (6,), False)
    assert without(pool, (2, 2), False)[0][:2] == (15, (5,))


@pytest.mark.parametrize(
    ("dice", "script", "face", "new", "total"),
    [
        (parse_dice("2d10cs>=7"), (2, 9), 2, 8, 2),
        (parse_dice("2d10cs>=7"), (2, 9), 9, 1, 0),
        (parse_dice("2dF"), (1, 3), -1, 3, 2),
        (parse_dice("2dFcs<0"), (1, 3), 1, 1, 2),
        (add(plain(1, 20), negate(plain(1, 4))), (15, 4), 4, 1, 14),
        (scale(plain(2, 6), -10), (1, 3), 1, 5, -80),
        (parse_dice("2d{}cs>=5", own("own", (0, 2, 5), False)), (1, 3), 0, 3, 2),
        (parse_dice("d{}!", own("own", (0, 5), False)), (1,), 0, 2, 5),
    ],
)
def test_a_replacement_counts_as_the_die_it_replaces(dice, script, face, new, total):
    rest, again = without(thrown(dice, *script), (face,), True)
    assert join(rest, thrown(again, new))[0] == total


def test_unlike_dice_that_show_one_face_keep_their_own_replacements():
    rules = ["", "cs>=2", "cs>=3", "!!", "!!1"]
    faces = [(-1, 1, 2, 3), (-2, 1, 2, 3)]
    unlike = [parse_dice(f"d{{}}{rule}", own("own", each, False)) for rule in rules for each in faces]
    unlike += [scale(dice, 2) for dice in unlike]
    pool = thrown(gather(dice.terms[0] for dice in unlike), *[3] * len(unlike))
    again = without(pool, pool[1], True)[1]
    assert again == gather(dice.terms[0]._replace(rerolled=True) for dice in unlike)


def test_of_dice_that_show_one_face_the_largest_goes_first():
    pool = thrown(gather(parse_dice(f"d{sides}!!").terms[0] for sides in (4, 6, 8, 10)), 1, 1, 1, 1)
    assert [term.sides for term in without(pool, (1, 1), True)[1].terms] == [10, 8]


def test_many_terms_are_thrown_in_order():
    dice = gather((plain(1, sides).terms[0] for sides in range(2, 30)), 7)
    asked = []
    pool = throw(dice, lambda sides: asked.append(sides) or sides)
    assert asked == list(range(29, 1, -1))
    assert pool[:2] == (7 + sum(asked), tuple(range(2, 30)))


def test_keeping_leaves_the_flat_part():
    pool = thrown(shift(plain(3, 6), 10), 2, 6, 4)
    assert keep_highest(pool, 2)[:2] == (20, (4, 6))
    assert keep_lowest(pool, 1)[:2] == (12, (2,))
    assert keep_highest(pool, 0) == keep_lowest(pool, 0) == (10, (), ())
    assert keep_highest(pool, 9) == keep_lowest(pool, 9) == pool
    assert keep_lowest(thrown("3d6cs>=4", 2, 6, 4), 2)[0] == 1


@pytest.mark.parametrize(
    "make",
    [
        lambda: throw(parse_dice("d6!"), lambda sides: 6),
        lambda: rolling.throw(Meter(10_000), parse_dice("1000d6rr1"), lambda sides: 1),
        lambda: throw_plain(1001, 6, lambda sides: 1),
        lambda: throw_plain(1, 10_001, lambda sides: 1),
        lambda: join(*[throw_plain(600, 6, lambda sides: 1)] * 2),
    ],
)
def test_limits(make):
    with pytest.raises(Fault, match="limit"):
        make()
