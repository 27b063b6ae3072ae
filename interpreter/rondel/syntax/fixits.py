"""Fix-its for common syntax errors. Each is suggested only if the line would then parse."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rondel.base.diagnostics import Diagnostic
from rondel.base.suggest import closest, did_you_mean
from rondel.syntax import idioms
from rondel.syntax.error_context import ErrorContext

_OTHER_SPELLINGS = {
    "&&": "and", "&": "and", "||": "or", "|": "or", "!": "not", "=>": ">=", "=<": "<=", "<>": "!=",
    "=!": "!=", "===": "==", "!==": "!=", "++": "+= 1", "--": "-= 1", "+ =": "+=", "- =": "-=",
    "> =": ">=", "< =": "<=", "..": "to", "->": "gives", ";": ",", "x": "*", "and": ",",
    "elif": "else if", "elseif": "else if", "otherwise": "else", "then": ":", "if": "when", "when": "if",
    "equals": "==", "have": "has", "has not": "has no", "not has": "has no",
    "instead": "instead of", "break": "stop", "def": "function", "var": "let", "import": "use",
    "for each": "for", "print": "say", "assert": "expect", "to": "from",
}  # fmt: skip
_LOWER_CASE = ("action", "procedure", "function", "table", "enum", "die", "duration", "setting", "state")
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_QUOTES = '"“”'
_NEARBY = 12
"""How many tokens before the refused one may hold the real error."""


def find(context: ErrorContext) -> Diagnostic | None:
    guesses = (
        _declaration,
        _whole_line,
        _other_spelling,
        _keyword,
        idioms.find,
        _equals,
        _lower_case_word,
        _letter_case,
        _odd_name,
        _left_out,
    )
    return next((problem for guess in guesses for problem in guess(context)), None)


def _suspects(context: ErrorContext) -> range:
    """The refused token and those before it, nearest first."""
    last = min(context.at, len(context.words) - 1)
    return range(last, max(last - _NEARBY, -1), -1)


def _rewrite(
    context: ErrorContext, start: int, end: int, fix: str, message: str, code: str = "syntax"
) -> Iterator[Diagnostic]:
    if context.parses_with(start, end, fix):
        span = context.span(start, end)
        # A word in place of a sign must not run into its neighbours.
        before, after = (
            span.source.text[span.start - 1 : span.start],
            span.source.text[span.end : span.end + 1],
        )
        gaps = [" " * bool(re.fullmatch(r"\w\w", pair)) for pair in (before + fix[0], fix[-1] + after)]
        yield Diagnostic(code, message, span, f"Write `{fix}`.", fix=fix.join(gaps))


def _declaration(context: ErrorContext) -> Iterator[Diagnostic]:
    first, second, third, *_ = texts = [*(token.text for token in context.words), "", "", ""]
    if not context.is_header:
        if first in _LOWER_CASE and context.at == 1 and context.token.type == "NAME" and third in ("(", ":"):
            message = f"`{first}` starts a declaration of its own."
            yield Diagnostic("syntax", message, context.span(0), "Move it to the left margin.")
    elif first == "extend" and second in ("die", "action", "procedure", "function", "setting"):
        hint = f"Write `replace {second} {third}`, with the whole of the new one."
        yield Diagnostic("syntax", f"`extend` cannot add to this {second}.", context.span(0), hint)
    elif first in _LOWER_CASE and context.line[1].type == "TITLE":
        fix = second.lower().replace(" ", "_")
        yield from _rewrite(context, 1, 2, fix, "This name is written in lower case.")
    elif "tag" in (first, second) and "on" in texts:
        start = end = texts.index("on") + 1
        while texts[end + 1] in (",", "/", "and", "or"):
            end += 2
        message = "The kinds of a tag are joined by `or`."
        if start < end < len(context.words):
            yield from _rewrite(context, start, end + 1, " or ".join(texts[start : end + 1 : 2]), message)


def _whole_line(context: ErrorContext) -> Iterator[Diagnostic]:
    texts, count = [token.text for token in context.words], len(context.words)
    if texts[:2] in (["/", "/"], ["/", "*"], ["-", "-"]) or texts[context.at - 1 : context.at + 1] == [
        "/",
        "/",
    ]:
        yield context.problem("This is not how a comment starts.", "Start it with `#`.")
    if dice := re.fullmatch(r"([A-Z])(d\d+\w*)", context.token.text):
        yield from _rewrite(
            context,
            context.at,
            context.at + 1,
            f"({dice[1]}){dice[2]}",
            f"`{dice[0]}` reads as one name.",
            "bad-dice",
        )
    if context.is_header or count < 3:
        return
    whole = context.span(0, count).text
    if texts[1] == ":" and context.parses_with(1, 2, "") and texts[0] in context.keywords_at(0):
        yield Diagnostic(
            "syntax", f"`{texts[0]}` is written without a colon.", context.span(1), "Remove it.", fix=""
        )
    elif texts[1] == ":":
        fix = f"{texts[0]} = {context.span(2, count).text}"
        yield from _rewrite(context, 0, count, fix, "A value follows `=`; only a type follows a colon.")
    if texts[-1] == ")":
        yield from _rewrite(context, 0, count, f"do {whole}", "An action or procedure is done with `do`.")
    if context.token.text == "-" and context.at and context.line[context.at - 1].type == "NUMBER":
        fix = f"{texts[context.at - 1]} to {''.join(texts[context.at + 1 : context.at + 2])}"
        yield from _rewrite(
            context, context.at - 1, min(context.at + 2, count), fix, "A stretch of numbers has `to` in it."
        )
    if context.token.text in _COMPARISONS and context.parses_with(context.at, context.at, "and a"):
        yield context.problem(
            "Two comparisons cannot share a side.", "Join them with `and`: `1 < x and x < 4`."
        )


def _equals(context: ErrorContext) -> Iterator[Diagnostic]:
    if (
        context.token.text == "="
        and context.line[context.at + 1].text not in (">", "<", "!", "=")
        and "STAR" in context.expected
    ):
        hint = "Write `==` to compare; `=` changes a value."
        if "IN" in context.expected and context.line[context.at - 1].text not in ("<", ">"):
            yield Diagnostic(
                "equals", "This `=` is where a comparison belongs.", context.here(), hint, fix="=="
            )
    elif context.token.text == "==" and context.parses_with(context.at, context.at + 1, "="):
        hint = "Write `=` to give a value; `==` only compares."
        yield Diagnostic("equals", "This `==` is where a value is given.", context.here(), hint, fix="=")


def _other_spelling(context: ErrorContext) -> Iterator[Diagnostic]:
    for start in _suspects(context):
        for end in (start + 2, start + 1):
            written = context.span(start, end).text if end <= len(context.words) else ""
            if fix := _OTHER_SPELLINGS.get(written):
                yield from _rewrite(context, start, end, fix, f"`{written}` is not understood here.")


def _keyword(context: ErrorContext) -> Iterator[Diagnostic]:
    for at in _suspects(context):
        token = context.line[at]
        # A capital on a keyword joins it to the name after it.
        word, _, rest = token.text.partition(" ")
        keywords = context.keywords_at(at) if token.type in ("NAME", "TITLE") else ()
        meant = word not in keywords and closest(word, keywords)
        if meant and context.parses_with(at, at + 1, f"{meant} {rest}"):
            span = context.span(at)._replace(end=token.start + len(word))
            yield Diagnostic(
                "syntax", f"`{word}` is not understood here.", span, did_you_mean(meant), fix=meant
            )


def _lower_case_word(context: ErrorContext) -> Iterator[Diagnostic]:
    """`Hold A Door` or `Lay on Hands`: a name that has more in it than Capitalised Words."""
    for start in range(max(context.at - 3, 0), context.at + 1):
        for end in range(max(start + 2, context.at + 1), min(start + 5, len(context.words)) + 1):
            types = [token.type for token in context.line[start:end]]
            allowed = {"TITLE", "LETTER", "NAME"} if context.is_header else {"TITLE", "LETTER"}
            if types[0] != "NAME" and types[-1] == "TITLE" and allowed.issuperset(types):
                name = context.span(start, end)
                if context.parses_with(start, end, fix := f"`{name.text}`"):
                    odd = "a lone capital" if "LETTER" in types else "a word in lower case"
                    hint = f"Put it between backticks wherever it is written: {fix}."
                    yield Diagnostic("syntax", f"This name has {odd} in it.", name, hint, fix=fix)


def _odd_name(context: ErrorContext) -> Iterator[Diagnostic]:
    """`Sword +1` or `2 vs 2`, where it is declared."""
    texts = [token.text for token in context.words]
    start = 2 if texts[:1] in (["replace"], ["extend"]) else 1
    if (
        not (context.is_header and context.is_in_a_file)
        or context.at < start
        or texts[start - 1] in (*_LOWER_CASE, "kind", "record", "use")
    ):
        return
    for end in range(context.at + 1, min(start + _NEARBY, len(texts)) + 1):
        name = context.span(start, end)
        if {":", "=", "is", "on"}.isdisjoint(texts[start:end]) and context.parses_with(
            start, end, fix := f"`{name.text.strip(_QUOTES)}`"
        ):
            hint = f"Put it between backticks wherever it is written: {fix}."
            yield Diagnostic(
                "syntax", "This name has more in it than Capitalised Words.", name, hint, fix=fix
            )


def _letter_case(context: ErrorContext) -> Iterator[Diagnostic]:
    at, token = context.at, context.token
    if token.type == "LETTER" and context.parses_with(at, at + 1, fix := f"`{token.text}`"):
        message = "A lone capital is a tag's parameter, so it cannot be a name."
        yield Diagnostic(
            "syntax", message, context.here(), "Choose a longer name, or put it between backticks.", fix=fix
        )
    if token.text in (".", "[") and at and context.line[at - 1].type == "TITLE":
        at -= 1
    if context.line[at].type in ("TITLE", "LETTER"):
        fix = context.line[at].text.lower().replace(" ", "_")
        yield from _rewrite(context, at, at + 1, fix, "This name is written in lower case.")
    at = context.at
    for start in (at, at - 1) if at else ():
        for end in range(at + 1, min(at + 4, len(context.words)) + 1):
            if all(each.type in ("NAME", "TITLE") for each in context.line[start:end]) and start > 0:
                fix = re.sub(
                    r"\b(?!of |the )\w",
                    lambda first: first[0].upper(),
                    context.span(start, end).text.replace("_", " "),
                )
                if token.text not in context.table.reserved and (
                    context.is_header or "TITLE" in context.expected
                ):
                    yield from _rewrite(
                        context, start, end, fix, "Each word of this name starts with a capital."
                    )


def _left_out(context: ErrorContext) -> Iterator[Diagnostic]:
    if (
        context.token.text
        and (context.at > 1 or context.line[0].text == "else")
        and context.parses_with(context.at, context.at, ":")
        and context.line[0].text in context.keywords_at(0)
    ):
        yield missing_colon(context, context.at - 1)
    if (
        context.is_in_a_file
        and context.token.text
        and context.at
        and context.parses_with(context.at, context.at, ",")
    ):
        last = context.span(context.at - 1)
        yield Diagnostic("syntax", "A comma may be missing here.", last, fix=f"{last.text},")
    if context.parses_with(context.at, context.at, 'else ""'):
        yield context.problem("A requirement needs a reason to give.", 'Add `else "Why it is refused."`')
    if context.is_header and context.parses_with(context.at, context.at, "on a"):
        yield context.problem("A tag says what it goes on.", "Add `on KIND` after its name and letters.")
    if context.line[0].text in ("replace", *_LOWER_CASE) and context.parses_with(
        context.at, context.at, "()"
    ):
        yield context.problem("The parameters are missing.", "List them in brackets, or write `()` for none.")


def missing_colon(context: ErrorContext, after: int) -> Diagnostic:
    last = context.span(after)
    hint = "A line that starts a block ends with a colon."
    return Diagnostic("missing-colon", "A colon is missing here.", last, hint, fix=f"{last.text}:")
