import pytest

from rondel import formatting
from rondel.base.diagnostics import RondelError
from rondel.base.source import Source


def formatted(text):
    return formatting.format_source(Source("a.rules", text))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("let x=a . b [ 1 ]+f ( 1 ,- 2 )*- y", "let x = a.b[1] + f(1, -2) * -y"),
        ("let x : yes / no=a/b>1", "let x: yes/no = a / b > 1"),
        ("let x = roll( n ) d6 -1", "let x = roll (n)d6 - 1"),
        ("let x = 3d{ 0, 0 ,-1,2 }+( n )d{ boost }", "let x = 3d{0,0,-1,2} + (n)d{boost}"),
        ("let x = (n)d( a+1 )!!kh(max( 1,n-1 ))*10", "let x = (n)d(a + 1)!!kh(max(1, n - 1)) * 10"),
        (
            "let x = 4d6cs>=need+d{face(a=1,b=2), face( )}",
            "let x = 4d6cs>=need + d{face(a = 1, b = 2),face()}",
        ),
        (
            "give(Cut 2 with at=spot)to a for(n+1)turns of b",
            "give (Cut 2 with at = spot) to a for (n + 1) turns of b",
        ),
        ("step wound when a>1 :return -1", "step wound when a > 1: return -1"),
        ("action go ( who:unit )is deed", "action go(who: unit) is deed"),
        ("a.b-=X as  any  unit when(c)", "a.b -= X as any unit when (c)"),
        ("a may remove(n)of b showing -1", "a may remove (n) of b showing -1"),
        ("tags Block + 5(2) ,Two   Handed", "tags Block +5 (2), Two Handed"),
        ("if not(a)and[1]==b:stop", "if not (a) and [1] == b: stop"),
        ("say “a  {x+1}  b”", 'say "a  {x+1}  b"'),
        ("x += 2 × y − 1", "x += 2 * y - 1"),
        ("tags Hunter’s\u00a0Bow", "tags Hunter's Bow"),
    ],
)
def test_spacing(written, expected):
    assert formatted(f"rule Aa:\n\t{written}") == f"rule Aa:\n    {expected}\n"


def test_dice_and_durations_are_laid_out():
    written = "die a:-1,0 ,+1\ndie b :\n  1,2\n  3\nduration turn ( who:unit ):\n  counts  after x\n"
    expected = (
        "die a: -1, 0, +1\n\ndie b:\n    1, 2\n    3\n\nduration turn(who: unit):\n    counts after x\n"
    )
    assert formatted(written) == formatted(expected) == expected


def test_blank_lines():
    written = "\n\nuse a\nuse b\n# About it.\nkind c:\n\n  x: text\n\n\n\n  y: text\nkind d\nkind e\n\n\n"
    expected = "use a\nuse b\n\n# About it.\nkind c:\n    x: text\n\n    y: text\n\nkind d\nkind e\n"
    assert formatted(written) == expected


def test_a_comment_stays_with_its_block():
    written = (
        "rule Aa:\n if a:\n#one\n  stop\n  # two\n # three\n stop # four\n cancel    # five  \n # six\n# end"
    )
    assert formatted(written).split("\n") == [
        "rule Aa:",
        "    if a:",
        "        #one",
        "        stop",
        "        # two",
        "    # three",
        "    stop    # four",
        "    cancel  # five",
        "    # six",
        "# end",
        "",
    ]


def test_lines_that_go_on():
    expected = """\
action go(
    a: number,
    # why
    b: number,
):
    if a > 1
            and b > 1:
        a chooses b from [x in c
                where x > 1]
            by option

function f()
    = a
        and b
    "Its text."
"""
    written = "\n".join(line.replace("    ", " ") for line in expected.split("\n"))
    assert formatted(written.replace(" # why", "\n# why").replace("   and b > 1", "  and b > 1")) == expected


@pytest.mark.parametrize(
    "damaged", ["setting a = 2  # note\n", "setting a = 1\n", "setting a = true  # note\n"]
)
def test_output_that_says_something_else_is_refused(monkeypatch, damaged):
    monkeypatch.setattr(formatting, "laid_out", lambda source: damaged)
    with pytest.raises(RondelError, match="left as it is"):
        formatted("setting a=1 # note\n")
