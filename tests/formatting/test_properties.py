"""Real declarations, with their spaces, line breaks and comments scrambled."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from rondel.base.resources import data_folder
from rondel.base.source import Source, Span
from rondel.formatting.lines import laid_out
from rondel.syntax.layout import logical_lines
from rondel.syntax.parser import parse, shared_parser

SOURCES = [
    Source(path.name, path.read_text(encoding="utf-8"))
    for path in sorted(data_folder("stdlib_rules").rglob("*.rules"))
]
DECLARATIONS = [
    source.text[node.span.start : node.span.end] for source in SOURCES for node in parse(source).declarations
]
COMMENTS = ["#", "# note", '#"quoted" (', "## é 😀 \t x", "# tag X on y:"]


def tokens(source):
    return list(shared_parser().lexer.tokens(source))


def tree(node):
    if isinstance(node, tuple):
        return [type(node).__name__, *(tree(part) for part in node if not isinstance(part, Span))]
    return repr(node)


def scrambled(text, random, comments):
    def line_end():
        ends = [
            random.choice(["", " ", "\t", "      "]) + random.choice(["", *comments])
            for _ in range(random.choice([1, 1, 1, 2, 4]))
        ]
        return "\n".join(ends) + "\n"

    source, step, out = Source("", text), random.choice([" ", "  ", "\t", "      "]), ""
    for line in logical_lines(source, tokens(source)):
        indent, depth = step * (len(line.indent) // 4), 0
        out += indent + line.tokens[0].text
        for left, right in zip(line.tokens, line.tokens[1:], strict=False):
            depth += (left.text in "([") - (left.text in ")]")
            if "\n" in source.text[left.end : right.start] or (
                comments and depth and left.text != ":" and random.random() < 0.1
            ):
                out += line_end() + indent + step * random.randint(1, 3)
            else:
                out += random.choice(["" if {left.text, right.text} & set("(),[]") else " ", " ", "   "])
            out += right.text
        out += line_end()
    return out


chosen = st.lists(st.sampled_from(range(len(DECLARATIONS))), min_size=1, max_size=3)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(chosen, st.randoms(use_true_random=True))
def test_formatting_keeps_the_tree_and_the_comments_and_is_stable(numbers, random):
    original = Source("", "\n".join(DECLARATIONS[number] for number in numbers))
    messy = Source("", scrambled(original.text, random, COMMENTS))
    once = Source("", laid_out(messy))

    def comments(source):
        return [token.text.rstrip() for token in tokens(source) if token.type == "COMMENT"]

    assert (
        tree(parse(once).declarations)
        == tree(parse(messy).declarations)
        == tree(parse(original).declarations)
    )
    assert comments(once) == comments(messy)
    assert laid_out(once) == once.text


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.sampled_from(range(len(DECLARATIONS))), st.randoms(use_true_random=True))
def test_the_style_does_not_depend_on_how_it_was_spaced(number, random):
    one, other = (laid_out(Source("", scrambled(DECLARATIONS[number], random, []))) for _ in range(2))
    assert re.sub("\n+", "\n", one) == re.sub("\n+", "\n", other)
