"""The book as GitHub-flavoured Markdown. Every piece of a pack's text goes through `escape` or a fence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from markdown_it.tree import SyntaxTreeNode

from rondel.base.markdown import escape, fenced, ticks_around
from rondel.base.phrase import Phrase, capitalised
from rondel.check.prose import is_blank
from rondel.rulebook import readme
from rondel.rulebook.book import Book, Group
from rondel.rulebook.entries import Entry

_WRAPPERS = {"em": "*", "strong": "**", "s": "~~"}


def page(book: Book, *, unfolded: bool) -> str:
    return "\n\n".join(filter(None, (block.strip() for block in _Writer(book, unfolded).blocks()))) + "\n"


def _anchor(target: str) -> str:
    return f'<a id="{target}"></a>'


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


class _Writer:
    def __init__(self, book: Book, unfolded: bool) -> None:
        self.book = book
        self.unfolded = unfolded
        self.known = {entry.id for entry in book.entries()}

    def say(self, phrase: Phrase) -> str:
        pieces = (
            escape(part.lstrip() if at == 0 else part)
            if isinstance(part, str)
            else f"[{escape(part.text)}](#{part.target})"
            if part.target in self.known
            else escape(part.text)
            for at, part in enumerate(phrase.parts)
        )
        return "".join(pieces)

    def blocks(self) -> Iterator[str]:
        book, contents = self.book, readme.contents(self.book)
        yield f"# {escape(book.title)}"
        yield self.say(Phrase.of(book.pack.description or ""))
        yield " · ".join(map(escape, book.credits))
        yield "\n".join(f"- [{escape(chapter.title)}](#{chapter.id})" for chapter in contents)
        for chapter in contents:
            yield f"## {_anchor(chapter.id)}{escape(chapter.title)}"
            if isinstance(chapter, readme.Prose):
                yield from _blocks(SyntaxTreeNode(chapter.tokens))
            elif chapter.layout == "changes":
                yield from self.changes()
            else:
                yield from self.chapter(chapter.groups, chapter.layout)

    def changes(self) -> Iterator[str]:
        rows = (
            [
                f"{capitalised(change.how)} {self.say(change.subject)} ({escape(change.base)})",
                self.say(change.after),
                self.say(change.before),
            ]
            for change in self.book.changes
        )
        yield _table(["Change", "Now", "Before"], rows)

    def chapter(self, groups: list[Group], layout: str) -> Iterator[str]:
        for group in groups:
            if group.title:
                yield f"### {_anchor(group.lead.id) if group.lead else ''}{escape(group.title)}"
            if group.lead:
                yield from self.body(group.lead)
            yield self.say(group.about)
            yield "\n".join(f"- **{escape(label)}**: {self.say(text)}" for label, text in group.legend)
            if layout == "rows":
                yield from self.rows(group)
                continue
            for entry in group.entries:
                yield f"{'####' if group.title else '###'} {_anchor(entry.id)}{self.name(entry)}"
                yield from self.body(entry)

    def name(self, entry: Entry) -> str:
        origin = self.book.borrowed_from(entry)
        return escape(entry.title) + (f" (from {escape(origin)})" if origin else "")

    def rows(self, group: Group) -> Iterator[str]:
        columns, tagged = group.columns, any(entry.tags for entry in group.entries)
        rows = (
            [
                _anchor(entry.id) + self.name(entry),
                *(self.say(entry.stats[column]) for column in columns),
                *[self.say(entry.tag_names)] * tagged,
                self.say(entry.text),
            ]
            for entry in group.entries
        )
        yield _table(["Name", *map(escape, columns), *["Tags"] * tagged, "Description"], rows)
        yield from self.source(group.entries)

    def body(self, entry: Entry) -> Iterator[str]:
        yield self.say(entry.text)
        items = [
            (escape(label), self.say(value))
            for label, value in entry.stats.items()
            if entry.outline or not is_blank(value)
        ]
        items += [(self.say(tag.name), self.say(tag.text)) for tag in entry.tags]
        items += [
            (escape(str(each.name)), f"{self.say(each.text)} ({self.say(each.carriers)})")
            for each in entry.variants
        ]
        items += [(fact.label, self.say(fact.value)) for fact in entry.player_facts]
        yield "\n".join(f"- **{label}**: {value}" for label, value in items)
        if grid := entry.grid:
            yield _table([*map(escape, grid.headings)], ([*map(self.say, row)] for row in grid.rows))
        yield from self.source([entry])

    def source(self, entries: list[Entry]) -> Iterator[str]:
        if not self.unfolded:
            return
        yield "<details open><summary>Source</summary>"
        for each in (each for entry in entries for each in entry.sources):
            yield fenced(f"# {each.within}:{each.line}\n{each.code}", "rules")
        yield "</details>"


def _blocks(parent: SyntaxTreeNode) -> Iterator[str]:
    """A README written out again from its safe tree, so that nothing in it can be read another way."""
    for node in parent.children:
        match node.type:
            case "heading":
                yield f"{'#' * int(node.tag[1])} {_inline(node)}"
            case "fence" | "code_block":
                yield fenced(
                    node.content, node.info if node.info in ("console", "rules", "sh", "toml") else ""
                )
            case "blockquote":
                yield "\n".join(f"> {line}" for line in "\n\n".join(_blocks(node)).split("\n"))
            case "bullet_list" | "ordered_list":
                first = int(node.attrs.get("start", 1))
                yield "\n".join(
                    _item(item, "- " if node.type == "bullet_list" else f"{number}. ")
                    for number, item in enumerate(node.children, first)
                )
            case "table":
                rows = [
                    [_inline(cell, "\\|") for cell in row.children]
                    for part in node.children
                    for row in part.children
                ]
                yield _table(rows[0], rows[1:])
            case "hr":
                yield "***"
            case _:
                yield _inline(node).strip()


def _item(item: SyntaxTreeNode, mark: str) -> str:
    return mark + "\n\n".join(_blocks(item)).replace("\n", "\n" + " " * len(mark))


def _inline(node: SyntaxTreeNode, bar: str = "|") -> str:
    inner = "".join(_inline(child, bar) for child in node.children)
    match node.type:
        case "text":
            return escape(node.content)
        case "softbreak" | "hardbreak":
            return " "
        case "code_inline":
            ticks = ticks_around(node.content, 1)
            space = " " * (len(ticks) > 1)
            return f"{ticks}{space}{node.content.replace('|', bar)}{space}{ticks}"
        case "link":
            return f"[{inner}]({quote(str(node.attrs['href']), safe='%/:?#=&@+,;')})"
    mark = _WRAPPERS.get(node.type, "")
    return f"{mark}{inner}{mark}"
