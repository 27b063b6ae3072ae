"""A stranger's pack stays inside itself. Every file and repository here is made by the test."""

import os
import random
import stat
import struct
import subprocess
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from rondel.base import limits
from rondel.base.diagnostics import RondelError
from rondel.packs.addresses import check_address, is_remote
from rondel.packs.editing import add, fetch
from rondel.packs.sharing import write_archive
from systems import needs_links, needs_posix

MANIFEST = {"pack.toml": 'name = "a"\n'}


@pytest.mark.parametrize("entry", ["../x.rules", "a/../../x.txt", "/x.rules", "C:\\x.rules", "..\\x.rules"])
def test_an_entry_outside_the_archive(desk, entry):
    desk.zip("a.zip", {**MANIFEST, entry: ""})
    assert desk.problem("a.zip").code == "unsafe-pack"


def test_a_link_in_an_archive(desk):
    link = zipfile.ZipInfo("x.rules")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    desk.zip("a.zip", {**MANIFEST, link: "../secret"})
    assert "is a link" in desk.problem("a.zip").message


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({"x.rules": "", "./X.rules": ""}, "two files"),
        ({"\x1b[2J.rules": ""}, "unusable name: '\\x1b"),
        ({"x.rules": " " * (limits.FILE_BYTES + 1)}, "bytes in one file"),
        ({f"{number}/pack.toml": "" for number in range(limits.PACKS_TOGETHER)}, "500 packs"),
    ],
)
def test_bad_entries(desk, entries, words):
    desk.zip("a.zip", MANIFEST | entries)
    assert words in desk.problem("a.zip").message


@pytest.mark.parametrize(("limit", "words"), [("PACK_BYTES", "once unpacked"), ("PACK_FILES", "files")])
def test_archives_have_limits(desk, monkeypatch, limit, words):
    desk.zip("a.zip", MANIFEST | {f"{number}.rules": " " for number in range(101)})
    monkeypatch.setattr(limits, limit, 100)
    assert f"limit of 100 {'bytes ' * (limit == 'PACK_BYTES')}{words}" in desk.problem("a.zip").message


def test_an_entry_that_lies_about_its_size_is_not_expanded(desk):
    size = 20_000_000
    desk.zip("a.zip", {**MANIFEST, "x.rules": b" " * size})
    desk.write("a.zip", Path("a.zip").read_bytes().replace(struct.pack("<I", size), struct.pack("<I", 10)))
    tracemalloc.start()
    try:
        assert "damaged" in desk.problem("a.zip").message
        assert tracemalloc.get_traced_memory()[1] < size / 10
    finally:
        tracemalloc.stop()


def test_unbounded_compression_is_refused(desk):
    desk.zip("a.zip", MANIFEST, zipfile.ZIP_BZIP2)
    assert "unusual way" in desk.problem("a.zip").message


@pytest.mark.parametrize(
    "dependency",
    [
        '{{ path = "../b" }}',
        '{{ path = "{b}" }}',
        '{{ git = "{b}", tag = "v1" }}',
        '{{ git = "b", tag = "v1" }}',
    ],
)
def test_a_zipped_pack_cannot_reach_the_disk(desk, dependency):
    desk.pack("b")
    line = dependency.format(b=Path("b").resolve().as_posix())
    desk.zip("a.zip", {"pack.toml": f'name = "a"\n[dependencies]\nb = {line}'})
    assert desk.problem("a.zip").code == "unsafe-pack"


def test_a_zipped_or_fetched_pack_has_no_neighbours(desk):
    desk.pack("b")
    desk.pack("a", rules="use b")
    desk.pack("mine")
    desk.zip("a.zip", {**MANIFEST, "x.rules": "use b"})
    assert desk.problem("a.zip").code == "missing-pack"
    with pytest.raises(RondelError, match="no pack called `b`"):
        add(desk.release("a", "v1"), "mine")


@needs_links
@pytest.mark.parametrize("name", ["x.rules", "README.md", "pack.lock", "pack.toml", "gear", "vendor"])
def test_links_in_a_folder_or_repository_are_not_followed(desk, name):
    desk.pack("a")
    desk.pack("mine")
    secret = desk.write("outside/secret.rules", "secret").resolve()
    Path("a", name).unlink(missing_ok=True)
    Path("a", name).symlink_to(secret if "." in name else secret.parent)
    assert "is a link" in desk.problem("a").message
    with pytest.raises(RondelError, match="is a link"):
        write_archive("a")
    with pytest.raises(RondelError, match="is a link"):
        add(desk.release("a", "v1"), "mine")


@needs_links
def test_a_link_back_into_the_pack_is_no_loop(desk):
    desk.pack("a")
    Path("a/again").symlink_to(".")
    assert len(desk.load("a").sources) == 1


@needs_posix("named pipes among files")
def test_a_pipe_is_not_waited_on(desk):
    desk.pack("a")
    os.mkfifo("a/pipe.rules")
    assert "not an ordinary file" in desk.problem("a").message


def test_a_huge_file_is_refused(desk):
    os.truncate(desk.write("a.rules"), limits.FILE_BYTES + 1)
    assert desk.problem("a.rules").code == "limit"


@pytest.mark.parametrize(
    ("address", "tag"),
    [
        ("--upload-pack=x", "v1"),
        ("ext::x", "v1"),
        ("fd::0", "v1"),
        ("ssh://-oOption=x/a", "v1"),
        ("git@-oOption:a", "v1"),
        ("example.invalid:-a", "v1"),
        ("ftp://example.invalid/a", "v1"),
        ("https://me:secret@example.invalid/a", "v1"),
        ("https://example.invalid/a", "--upload-pack=x"),
        ("https://example.invalid/a", "v1:refs/heads/main"),
        ("https://example.invalid/a", "*"),
    ],
)
def test_git_is_never_given_an_option_or_a_strange_transport(desk, monkeypatch, address, tag):
    monkeypatch.delattr(subprocess, "Popen")
    desk.pack("a", f'b = {{ git = "{address}", tag = "{tag}" }}')
    desk.pack("mine")
    for command in (lambda: fetch("a"), lambda: add(address, "mine", tag=tag)):
        with pytest.raises(RondelError, match=r"not a git address|cannot be a git tag|holds a password"):
            command()


@pytest.mark.parametrize(
    ("address", "remote"),
    [
        ("https://example.org/me/pack.git", True),
        ("ssh://git@example.org:2222/~me/pack", True),
        ("git@example.org:me/pack.git", True),
        ("file:///home/me/pack", False),
        ("C:/My Packs/axes", False),
        ("../my axes", False),
    ],
)
def test_ordinary_addresses_are_accepted(address, remote):
    check_address(address)
    assert is_remote(address) == remote


def test_loading_never_runs_git(desk, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    desk.pack("a", 'b = { git = "https://example.invalid/b", tag = "v1" }')
    assert desk.problem("a").code == "not-fetched"


def test_a_big_download_is_stopped(desk, monkeypatch):
    desk.pack("mine")
    desk.pack("a")
    desk.write("a/map.png", random.Random(1).randbytes(300_000))
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 200_000)
    with pytest.raises(RondelError, match="bytes in one download"):
        add(desk.release("a", "v1"), "mine")


def test_a_small_repository_that_lists_a_billion_files_is_stopped(desk, monkeypatch):
    desk.pack("mine")
    desk.pack("a")
    url = desk.release("a", "v0")
    tree = desk.git("a", "rev-parse", "HEAD^{tree}")
    for _ in range(9):
        tree = desk.git("a", "mktree", "-z", given="".join(f"040000 tree {tree}\td{n}\0" for n in range(10)))
    desk.git("a", "tag", "v1", desk.git("a", "commit-tree", "-m", "many", tree))
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 1_000_000)
    with pytest.raises(RondelError, match="limit"):
        add(url, "mine")
