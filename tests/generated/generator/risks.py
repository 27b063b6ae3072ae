"""Forms that may end a run with an error. A program takes at most one of these risks."""

from generated.generator.writer import forms

RISKS = {
    "arithmetic": [
        "floor(6 / {number})",
        "mod({number}, mod({number}, 2))",
        "root({number} - 2)",
        "sum(floor(2 / ($number - 1)) for $number in {entries})",
    ],
    "no-entry": ["{numbers}[{number}]", "sum(draw ({number} + 1) from pile)", "(draw from {unit}.marks)"],
    "table-gap": ["narrow[{number}]", "sum(narrow[$number] for $number in {entries})"],
    "bad-dice": [
        "sum(roll (mod({number}, 3) - 1)d2)",
        "sum(roll dice(1, mod({number}, 3)))",
        "floor(average((mod({number}, 3))d2kh2))",
        "sum(roll d(mod({leaf number}, 3)))",
        "sum(roll d2rr<=(2 * mod({leaf number}, 2)))",
        "floor(average(d2 * (999999 + {number})))",
        "floor(average(d2! if {flag} else d2))",
    ],
    "big numbers": [
        "({huge} + {number} - {huge})",
        "(-{huge} - {number} + {huge})",
        "mod({huge} + {number}, 5)",
        "mod(abs(-{huge} - {number}), 5)",
        "mod(-(-{huge} - {number}), 5)",
        "mod(sum([{huge}, {number}, -2]), 5)",
        "mod({huge} * {number}, 5)",
        "mod(roll d2 + {huge}, 5)",
        "mod(sum(roll (d2 + {huge})), 5)",
        "mod(sum(roll just(d2 + {huge} + {number})), 5)",
        "mod(floor(average(d2 - {huge} - {number})), 5)",
        "ceil(1 / {huge} + {number} / 2)",
        "ceil({number} / {huge} / 2)",
        "mod(round({huge} / 2 + {number}), 5)",
    ],
    "big lists": [
        "count(0 to 9999 + {number})",
        "count([1 to 9999 for $number in 1 to 10 + mod({number}, 2)])",
        "count((1 to 9999) + {numbers})",
        "count(joined([1 to 5000, 1 to 4999 + {number}]))",
        "floor(average(dice(999 + {number}, 2)))",
        "floor(average(dice(1, 9999 + {number})))",
    ],
    "deep calls": ["triangle(98 + mod({number}, 4))", "dive(98 + mod({number}, 4))"],
}
"""Numbers, by what may go wrong in working them out."""

RISKY_LINES = {
    "arithmetic": ["{number_place} /= {number} rounded down", "ratio /= {number}"],
    "no-entry": ["{numbers_place}[{number}] = {number}"],
    "bad-dice": ["{dice_place} *= mod({number}, 3) - 1"],
    "no-options": ["{unit} chooses $number from [$number2 in 1 to 2 where $number2 > {pure number}]"],
    "expectation": ["expect {flag}", "expect {flag} and {number} >= {number}"],
    "big numbers": [
        "let $number = {huge}\n$number {+=|-=} {number}",
        "let $pool = roll d2\n$pool {+=|-=} {huge}\n$pool {+=|-=} {number}",
        "let $dice = d2 + {huge}\n$dice {+=|-=} {number}",
        "let $number = {huge} - 2\nrepeat 2 times: $number += roll d2",
        "{number_place} {+=|-=} {huge}",
    ],
    "big lists": ["let $wide = [1, 2]\nrepeat 11 + mod({number}, 3) times: $wide += $wide"],
    "long texts": ['story = "ab"\nrepeat 12 + mod({number}, 2) times: story = "{ story }{ story }"'],
}

NAMES = list({**RISKS, **RISKY_LINES, "refused": [], "clash": []})
"""The routines and the rules write the last two themselves."""


def take(writer, risk):
    writer.teach("huge", forms("", "99999999999999999{9|8|7}"))
    numbers, lines = RISKS.get(risk, []), RISKY_LINES.get(risk, [])
    if numbers:
        writer.teach("number", forms("effect calls", *numbers, weight=1.5))
        calm = [each for each in numbers if not any(word in each for word in ("roll", "draw", "dive"))]
        writer.teach("number", forms("", *calm, weight=0.7))
    logged = [f"log = mod(log * 7 + {number}, 1009)" for number in numbers]
    if lines or logged:
        writer.teach("line", forms("effect", *lines, *logged, weight=3))
        writer.teach("risky_line", forms("", *lines, *logged))
