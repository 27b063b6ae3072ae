import contextlib
import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rondel.base.diagnostics import RondelError
from rondel.base.source import Source
from rondel.packs.lock import read_lock
from rondel.packs.manifest import read_manifest
from rondel.packs.versions import accepts

MANUAL = Path(__file__).parents[2] / "docs/packs.md"
FULL = """\
name = "axes"  # it's "mine"
version = "1.2.0"
edition = 1
description = "The “best” épées"
authors = ["Zoë", "Y"]
license = 'MIT'

[dependencies]
duel = { version = ">=1, <2" }
"""


@pytest.mark.parametrize(
    "saved",
    [
        FULL.encode(),
        FULL.encode("utf-8-sig"),
        FULL.encode("utf-16"),
        FULL.encode("utf-16-be"),
        FULL.encode("cp1252"),
        FULL.replace("\n", "\r\n").encode(),
        FULL.replace("\n", "\r").strip().encode(),
        unicodedata.normalize("NFD", FULL).encode(),
        re.sub(r'"(.*?)"', r"“\1”", FULL).replace("'MIT'", "‘MIT’").encode(),
        FULL.replace('"axes"  # it\'s "mine"', '"axes”').encode(),
        FULL.replace(" = ", "\u00a0=\u202f").replace(", ", ",\u00a0").encode(),
        FULL.replace(" ", "\u00a0").encode(),
        FULL.replace("license", "licence").replace("edition = 1", 'edition = "1"').encode(),
    ],
    ids=range(13),
)
def test_a_manifest_reads_the_same_however_it_was_saved(desk, saved):
    desk.write("p/pack.toml", saved)
    desk.write("p/README.md", "# Axes\r\n")
    pack = desk.load("p")
    assert (pack.name, pack.version, pack.edition, pack.licence) == ("axes", "1.2.0", 1, "MIT")
    assert (pack.description, pack.authors, pack.readme) == ("The “best” épées", ("Zoë", "Y"), "# Axes\n")
    assert [used.name for used in pack.uses] == ["duel"]


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ('```toml\nname = "a"\n```', 1, 1, "Markdown fence"),
        ('name = "a"\n[dependencies]\nb = { path = " " }', 3, 7, "is empty"),
        ("", 1, 1, "does not name its pack"),
        ('nmae = "a"', 1, 1, "Did you mean `name`?"),
        ('name = "My Axes"', 1, 1, "`my_axes`"),
        ("name = axes", 1, 8, 'Write `name = "axes"`'),
        ('name: "a"', 1, 5, "Each line is written like"),
        ('name = "a\nedition = 1', 1, 10, "no closing quote"),
        ('name = "a"\nname = "b"\n', 2, 11, "given twice"),
        ('[package]\nname = "a"', 1, 2, "Remove the line `[package]`"),
        ('name = "a" # , author = me\nauthor = "x"', 2, 1, "Did you mean `authors`?"),
        ('name = "a"\nauthors = [1]', 2, 1, "list of texts"),
        ('name = "a"\nversion = 1.10', 2, 1, "in quotes"),
        ('name = "a"\nversion = "one"', 2, 1, "not a version"),
        ('name = "a"\nedition = true', 2, 1, "whole number"),
        ('name = "a"\nedition = 2\nnovelty = 1', 2, 1, "newer Rondel"),
        ('name = "a"\nformat = 2', 2, 1, "newer Rondel"),
        ('name = "a"\nlicence = "x"\nlicense = "y"', 3, 1, "given twice"),
        ('name = "a"\ndependencies = ["b"]', 2, 1, "`[dependencies]`"),
        ('name = "a"\n[dependencies]\nversion = "1.0"', 3, 1, "Move it above"),
        ('name = "a"\n[dependencies]\nb = "newest"', 3, 1, "not a range"),
        ('name = "a"\n[dependencies]\nb = { pth = "x" }', 3, 7, "Did you mean `path`?"),
        ('name = "a"\n[dependencies.b]\ngit = "x"', 2, 15, "both a `git` address and a `tag`"),
        ('name = "a"\n[dependencies]\nb = { path = "..\\new" }', 3, 7, "`/` rather than `\\`"),
        ('name = "a"\n[dependencies]\nb = { path = "..\\axes" }', 3, 19, "Write paths with `/`"),
        ("name = " + "[" * 1500, 1, 1, "too deeply nested"),
        ("edition = " + "9" * 5000, 1, 1, "This line goes past the limit"),
        ("#" * 300_000, 1, 1, "limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_one_mistake_gives_one_located_error(text, line, column, words):
    with pytest.raises(RondelError) as raised:
        read_manifest(Source("pack.toml", text))
    [problem] = raised.value.diagnostics
    assert (problem.span.line, problem.span.column) == (line, column)
    assert words in str(problem)


@pytest.mark.parametrize(
    ("wanted", "inside", "outside"),
    [
        ("1.2", ["1.2", "1.10.0"], ["1.1.9", "2.0.0", "2.0.0-beta.1", None]),
        ("^1.2.3", ["1.2.3", "1.3"], ["1.2.2", "2"]),
        ("1.2.*", ["1.2.9"], ["1.3"]),
        ("==1.2", ["1.2.0"], ["1.2.1"]),
        ("≥ 1, <3, !=2.1", ["1", "2.2"], ["0.9", "2.1", "3"]),
        ("^0.1", ["0.1.0", "0.9"], ["0.0.9", "1.0"]),
        ("^1.0", ["1.1.0-beta.1", "1.0.0+build5"], ["1.0.0-beta.1", "2.0.0+build5"]),
        ("^1.2.0+build5", ["1.2.0", "1.2.0+build4", "1.3"], ["1.1.0+build6"]),
        (">1.0.0-rc.1+x, <=1.0.0+1", ["1.0.0+2", "1.0.0-rc.2+a--b.007"], ["1.0.0-rc.1+y", "1.0.1"]),
        ("==1.0.0+build5", ["1.0.0", "1.0.0+build6"], ["1.0.1+build5"]),
    ],
)
def test_ranges(wanted, inside, outside):
    assert [version for version in inside + outside if accepts(wanted, version)] == inside


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(
    st.integers(0, len(FULL)),
    st.integers(0, 12),
    st.lists(st.sampled_from([*"\"'“”[]{}=.,#\\\n\0 1^*", "name", "true", "path", '"""']), max_size=4),
)
def test_a_mangled_manifest_is_read_or_refused_in_place(start, length, pieces):
    source = Source("pack.toml", FULL[:start] + "".join(pieces) + FULL[start + length :])
    with contextlib.suppress(RondelError):
        read_lock(source)
    try:
        assert read_manifest(source).name
    except RondelError as error:
        assert all(0 <= d.span.start <= d.span.end <= len(source.text) for d in error.diagnostics)


def test_the_manuals_examples_are_valid():
    manifest, lock = re.findall(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    assert len(read_manifest(Source("pack.toml", manifest)).dependencies) == 4
    assert read_lock(Source("pack.lock", lock))["bestiary"].tag == "v2.1.0"
