"""No state of the cache changes a result. Each check is a fresh process, as it is for a user."""

import json
import os
import subprocess
import sys

import pytest

from rondel.base.source import Source
from rondel.packs.cache import USER_CACHE
from rondel.syntax import cache, parser

RULES = "kind weapon\n\ntag Ornate on weapon\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RONDEL_CACHE", str(tmp_path / "cache"))
    (tmp_path / "a.rules").write_text(RULES)
    return tmp_path


def problems(folder):
    command = [sys.executable, "-m", "rondel", "check", "--json", folder / "a.rules"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert not done.stderr
    return [(each["code"], each["line"], each["column"]) for each in json.loads(done.stdout)["diagnostics"]]


def test_a_cold_warm_corrupt_or_stale_cache(folder):
    assert problems(folder) == problems(folder) == [("empty-tag", 3, 5)]
    kept = [path for path in (folder / "cache").rglob("*") if path.is_file()]
    assert {path.parent.name for path in kept} == {"grammar", "parsed"}
    for path in kept:
        path.write_bytes(path.read_bytes().replace(b"Ornate", b"Broken").replace(b"NAME", b"NAMF"))
    assert problems(folder) == [("empty-tag", 3, 5)]
    stamp = (folder / "a.rules").stat()
    (folder / "a.rules").write_text(RULES.replace("on weapon", "on weapno"))
    os.utime(folder / "a.rules", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert problems(folder) == [("unknown-name", 3, 15)]


def test_a_cache_that_cannot_be_written(folder):
    (folder / "cache").write_text("A file is in the way.")
    assert problems(folder) == [("empty-tag", 3, 5)]


def test_a_cached_file_is_not_parsed_again_and_reads_the_same(folder, monkeypatch):
    first, second = Source("a.rules", RULES, USER_CACHE), Source("a.rules", RULES, USER_CACHE)
    fresh = cache.parse_cached(first)
    monkeypatch.setattr(parser, "parse", None)
    cached = cache.parse_cached(second)
    assert repr(cached) == repr(fresh)
    assert cached.declarations[0].span.source is second


@pytest.mark.parametrize("keep", [0, 10, 40, -1])
def test_an_entry_cut_short(folder, keep):
    fresh = cache.parse_cached(Source("a.rules", RULES, USER_CACHE))
    [entry] = (folder / "cache/parsed").iterdir()
    entry.write_bytes(entry.read_bytes()[:keep])
    assert repr(cache.parse_cached(Source("a.rules", RULES, USER_CACHE))) == repr(fresh)
