"""Slips that designers often make. Each guess is offered only if it would mend the line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rondel.base.diagnostics import Diagnostic
from rondel.base.suggest import closest, did_you_mean
from rondel.syntax.error_context import ErrorContext

_OTHER_SPELLINGS = {
    "&&": "and", "&": "and", "||": "or", "|": "or", "!": "not", "=>": ">=", "=<": "<=", "<>": "!=",
    "=!": "!=", "===": "==", "!==": "!=", "++": "+= 1", "--": "-= 1", "+ =": "+=", "- =": "-=",
    "> =": ">=", "< =": "<=", "..": "to", "->": "gives", ";": ",", "x": "*", "and": ",",
    "elif": "else if", "elseif": "else if", "otherwise": "else", "then": ":", "if": "when", "when": "if",
    "unless": "when not", "equals": "==", "have": "has", "has not": "has no", "not has": "has no",
    "instead": "instead of", "break": "stop", "def": "function", "var": "let", "import": "use",
    "for each": "for", "print": "say", "assert": "expect", "remove": "take", "to": "from",
}  # fmt: skip
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_NEARBY = 12
"""How many tokens before the refused one may be the real slip."""


def find(context: ErrorContext) -> Diagnostic | None:
    guesses = (_whole_line, _equals, _other_spelling, _keyword, _odd_title, _letter_case, _left_out)
    return next((problem for guess in guesses for problem in guess(context)), None)


def _suspects(s: ErrorContext) -> range:
    """The refused token and those before it, nearest first."""
    last = min(s.at, len(s.words) - 1)
    return range(last, max(last - _NEARBY, -1), -1)


def _rewrite(
    s: ErrorContext, start: int, end: int, fix: str, message: str, code: str = "syntax"
) -> Iterator[Diagnostic]:
    if s.parses_with(start, end, fix):
        yield Diagnostic(code, message, s.span(start, end), f"Write `{fix}`.", fix=fix)


def _whole_line(s: ErrorContext) -> Iterator[Diagnostic]:
    texts, count = [token.text for token in s.words], len(s.words)
    if texts[:2] in (["/", "/"], ["/", "*"], ["-", "-"]) or texts[s.at - 1 : s.at + 1] == ["/", "/"]:
        yield s.problem("This is not how a comment starts.", "Start it with `#`.")
    if dice := re.fullmatch(r"([A-Z])(d\d+\w*)", s.token.text):
        yield from _rewrite(
            s, s.at, s.at + 1, f"({dice[1]}){dice[2]}", f"`{dice[0]}` reads as one name.", "bad-dice"
        )
    if s.is_header and s.token.text in ("or", "and", ",") and texts[max(s.at - 2, 0)] == "on":
        hint = "Name a kind that both are a sort of, or write `on thing` for any."
        yield s.problem("A tag goes on one kind.", hint)
    if s.is_header or count < 3:
        return
    whole = s.span(0, count).text
    if texts[1] == ":" and s.parses_with(1, 2, "") and texts[0] in s.keywords_at(0):
        yield Diagnostic(
            "syntax", f"`{texts[0]}` is written without a colon.", s.span(1), "Remove it.", fix=""
        )
    elif texts[1] == ":":
        fix = f"{texts[0]} = {s.span(2, count).text}"
        yield from _rewrite(s, 0, count, fix, "A value follows `=`; only a type follows a colon.")
    if texts[-1] == ")":
        yield from _rewrite(s, 0, count, f"do {whole}", "An action or procedure is done with `do`.")
    if s.token.text == "-" and s.at and s.line[s.at - 1].type == "NUMBER":
        fix = f"{texts[s.at - 1]} to {''.join(texts[s.at + 1 : s.at + 2])}"
        yield from _rewrite(s, s.at - 1, min(s.at + 2, count), fix, "A stretch of numbers has `to` in it.")
    if s.token.text in _COMPARISONS and s.parses_with(s.at, s.at, "and a"):
        yield s.problem("Two comparisons cannot share a side.", "Join them with `and`: `1 < x and x < 4`.")


def _equals(s: ErrorContext) -> Iterator[Diagnostic]:
    if s.token.text == "=" and s.line[s.at + 1].text not in (">", "<", "!", "=") and "STAR" in s.expected:
        hint = "Write `==` to compare; `=` changes a value."
        if "IN" in s.expected and s.line[s.at - 1].text not in ("<", ">"):
            yield Diagnostic("equals", "This `=` is where a comparison belongs.", s.here(), hint, fix="==")
    elif s.token.text == "==" and s.parses_with(s.at, s.at + 1, "="):
        hint = "Write `=` to give a value; `==` only compares."
        yield Diagnostic("equals", "This `==` is where a value is given.", s.here(), hint, fix="=")


def _other_spelling(s: ErrorContext) -> Iterator[Diagnostic]:
    for start in _suspects(s):
        for end in (start + 2, start + 1):
            written = s.span(start, end).text if end <= len(s.words) else ""
            if fix := _OTHER_SPELLINGS.get(written):
                yield from _rewrite(s, start, end, fix, f"`{written}` is not understood here.")


def _keyword(s: ErrorContext) -> Iterator[Diagnostic]:
    for at in _suspects(s):
        token = s.line[at]
        # A capital on a keyword joins it to the name after it.
        word, _, rest = token.text.partition(" ")
        meant = token.type in ("NAME", "TITLE") and closest(word, s.keywords_at(at))
        if meant and s.parses_with(at, at + 1, f"{meant} {rest}"):
            span = s.span(at)._replace(end=token.start + len(word))
            yield Diagnostic(
                "syntax", f"`{word}` is not understood here.", span, did_you_mean(meant), fix=meant
            )


def _odd_title(s: ErrorContext) -> Iterator[Diagnostic]:
    """`Hold A Door` or `Lay on Hands`: a name that has more in it than Capitalised Words."""
    for start in range(max(s.at - 3, 0), s.at + 1):
        for end in range(max(start + 2, s.at + 1), min(start + 5, len(s.words)) + 1):
            types = [token.type for token in s.line[start:end]]
            allowed = {"TITLE", "LETTER", "NAME"} if s.is_header else {"TITLE", "LETTER"}
            if types[0] != "NAME" and types[-1] == "TITLE" and allowed.issuperset(types):
                name = s.span(start, end)
                if s.parses_with(start, end, fix := f"`{name.text}`"):
                    odd = "a lone capital" if "LETTER" in types else "a word in lower case"
                    hint = f"Put it between backticks wherever it is written: {fix}."
                    yield Diagnostic("syntax", f"This name has {odd} in it.", name, hint, fix=fix)


def _letter_case(s: ErrorContext) -> Iterator[Diagnostic]:
    at, token = s.at, s.token
    if token.type == "LETTER" and s.parses_with(at, at + 1, fix := f"`{token.text}`"):
        message = "A lone capital is a tag's parameter, so it cannot be a name."
        yield Diagnostic(
            "syntax", message, s.here(), "Choose a longer name, or put it between backticks.", fix=fix
        )
    if token.type in ("TITLE", "LETTER"):
        fix = token.text.lower().replace(" ", "_")
        yield from _rewrite(s, at, at + 1, fix, "This name is written in lower case.")
    for start in (at, at - 1) if at else ():
        for end in range(at + 1, min(at + 4, len(s.words)) + 1):
            if all(each.type in ("NAME", "TITLE") for each in s.line[start:end]) and start > 0:
                fix = re.sub(
                    r"\b(?!of |the )\w",
                    lambda first: first[0].upper(),
                    s.span(start, end).text.replace("_", " "),
                )
                if token.text not in s.table.reserved and (s.is_header or "TITLE" in s.expected):
                    yield from _rewrite(s, start, end, fix, "Each word of this name starts with a capital.")


def _left_out(s: ErrorContext) -> Iterator[Diagnostic]:
    if s.token.text and s.at and s.parses_with(s.at, s.at, ":") and s.line[0].text in s.keywords_at(0):
        yield missing_colon(s, s.at - 1)
    if s.token.text and s.at and s.parses_with(s.at, s.at, ","):
        last = s.span(s.at - 1)
        yield Diagnostic("syntax", "A comma may be missing here.", last, fix=f"{last.text},")
    if s.parses_with(s.at, s.at, 'else ""'):
        yield s.problem("A requirement needs a reason to give.", 'Add `else "Why it is refused."`')
    if s.is_header and s.parses_with(s.at, s.at, "on a"):
        yield s.problem("A tag says what it goes on.", "Add `on KIND` after its name and letters.")
    if s.is_header and s.parses_with(s.at, s.at, "()"):
        yield s.problem("The parameters are missing.", "List them in brackets, or write `()` for none.")


def missing_colon(s: ErrorContext, after: int) -> Diagnostic:
    last = s.span(after)
    hint = "A line that starts a block ends with a colon."
    return Diagnostic("missing-colon", "A colon is missing here.", last, hint, fix=f"{last.text}:")
