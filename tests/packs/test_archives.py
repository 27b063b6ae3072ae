import hashlib
import os
import shutil
import struct
import zipfile
import zlib
from pathlib import Path

import pytest

from rondel.base.diagnostics import RondelError, UsageError
from rondel.packs import load_packs
from rondel.packs.editing import add, fetch, update
from rondel.packs.sharing import write_archive
from systems import remove_tree


def test_an_archive_depends_only_on_the_texts(desk):
    desk.pack("one/axes", rules="# épée\n")
    desk.pack("two/axes", rules="# épée\r\n".encode("utf-16"))
    os.utime("two/axes/main.rules", (10**9, 10**9))
    os.chmod("two/axes/main.rules", 0o700)
    for junk in (".env", "notes.docx", ".git/x.rules", "old.zip"):
        desk.write(f"two/axes/{junk}", "private")
    write_archive("one/axes", "one.zip")
    archive = write_archive("two/axes")
    assert archive == (Path("axes-1.0.0.zip"), ["main.rules", "pack.toml"], [])
    assert archive.path.read_bytes() == Path("one.zip").read_bytes()
    with zipfile.ZipFile("one.zip") as written:
        assert {entry.date_time for entry in written.infolist()} == {(1980, 1, 1, 0, 0, 0)}
        assert (written.comment, written.read("main.rules")) == (b"rondel archive 1", "# épée\n".encode())


def test_the_content_hash_is_as_documented(desk):
    desk.write("b/pack.toml", 'name = "b"\r\n')
    desk.write("b/é.rules", "é")
    desk.pack("a")
    add("b", "a")
    expected = hashlib.sha256('pack.toml\x0011\x00name = "b"\né.rules\x002\x00é'.encode()).hexdigest()
    assert f'hash = "sha256:{expected}"' in Path("a/pack.lock").read_text()


def test_a_friend_gets_the_same_rules_with_only_the_archive(desk, monkeypatch):
    desk.pack("author/metals", rules="# metals\n")
    desk.pack("author/hafts", 'metals = { path = "../metals" }', rules="# hafts\n")
    desk.pack("author/runes", rules="use duel\n")
    desk.pack("author/beside", rules="# beside\n")
    desk.pack("author/dummies", rules="# dummies\n")
    desk.pack("author/axes", rules="use beside\n")
    desk.write("author/axes/tests/t.rules", "use dummies\n")
    add(str(write_archive("author/hafts", "author").path), "author/axes")
    add(desk.release("author/runes", "v1"), "author/axes")
    expected = desk.rules("author/axes")
    assert write_archive("author/axes", "axes.zip").carried == [
        "beside",
        "dummies",
        "hafts",
        "metals",
        "runes",
    ]

    remove_tree("author")
    monkeypatch.setenv("RONDEL_CACHE", str(Path("friends-cache").resolve()))
    assert desk.rules("axes.zip") == expected
    shutil.unpack_archive("axes.zip", "unpacked")
    assert desk.rules("unpacked") == expected
    assert write_archive("unpacked", "again.zip").path.read_bytes() == Path("axes.zip").read_bytes()
    desk.pack("mine")
    add("axes.zip", "mine")
    assert desk.rules("mine")["metals"] == "# metals\n"
    write_archive("mine", "mine.zip")
    assert desk.rules("mine.zip") == desk.rules("mine")

    desk.write("unpacked/vendor/metals/main.rules", "# tampered")
    assert "`metals` has changed" in desk.problem("unpacked").message


def test_a_failed_archive_leaves_the_old_one(desk):
    desk.pack("axes", 'gone = "*"')
    desk.write("axes.zip", "old")
    with pytest.raises(RondelError, match="no pack called `gone`"):
        write_archive("axes", "axes.zip")
    with pytest.raises(UsageError, match=r"ends in \.zip"):
        write_archive("axes", "axes/main.rules")
    assert Path("axes.zip").read_text() == "old"


def test_a_folder_zipped_on_macos(desk):
    entries = {
        "My Axes/": "",
        "My Axes/pack.toml": 'name = "axes"',
        "My Axes/XXXpee.rules": "use duel",
        "My Axes/.DS_Store": "\0",
        "__MACOSX/My Axes/._pack.toml": "\0",
    }
    desk.zip("a.zip", entries)
    desk.write("a.zip", Path("a.zip").read_bytes().replace(b"XXX", "e\u0301".encode()))
    assert [source.path for source in desk.load("a.zip").sources] == ["a.zip/My Axes/épee.rules"]


def test_a_folder_zipped_on_windows(desk):
    entries = {
        "axes\\pack.toml": 'name = "axes"'.encode("utf-16"),
        "axes\\gear\\XYZ.rules": "# é".encode("cp1252"),
    }
    desk.zip("A.ZIP", entries)
    desk.write("A.ZIP", Path("A.ZIP").read_bytes().replace(b"XYZ", "épé".encode("cp437")))
    [source] = desk.load("A.ZIP").sources
    assert (source.path, source.text) == ("A.ZIP/axes/gear/épé.rules", "# é")


def zip_from_a_polish_windows(desk, entries, checksum=zlib.crc32):
    """Holds łuk.rules, named in code page 852 and again in Info-ZIP's Unicode Path field."""
    entry, plain = zipfile.ZipInfo("bows/Xuk.rules"), "bows/łuk.rules".encode("cp852")
    field = struct.pack("<BL", 1, checksum(plain)) + "bows/łuk.rules".encode()
    entry.extra = struct.pack("<HHx", 0xCAFE, 1) + struct.pack("<HH", 0x7075, len(field)) + field
    desk.zip("a.zip", {"bows/pack.toml": 'name = "bows"', entry: "#", **entries})
    desk.write("a.zip", Path("a.zip").read_bytes().replace(b"bows/Xuk.rules", plain))


def hash_of_bows(file):
    return hashlib.sha256(f'pack.toml\x0013\x00name = "bows"{file}\x001\x00#'.encode()).hexdigest()


# The byte for ł in code page 852 is ê in code page 437.
@pytest.mark.parametrize(("checksum", "file"), [(zlib.crc32, "łuk.rules"), (lambda _: 0, "êuk.rules")])
def test_a_unicode_path_counts_unless_it_is_stale(desk, checksum, file):
    desk.pack("mine")
    zip_from_a_polish_windows(desk, {}, checksum)
    add("a.zip", "mine")
    assert hash_of_bows(file) in Path("mine/pack.lock").read_text()


@pytest.mark.parametrize("name", ["bows", "archers"])
def test_a_lock_of_the_garbled_name_from_python_3_11_still_holds(desk, name):
    archers = {"archers/pack.toml": 'name = "archers"', "archers/a.rules": "use bows"}
    desk.pack("mine")
    zip_from_a_polish_windows(desk, archers)
    add("a.zip", "mine", name=name)
    lock = Path("mine/pack.lock").read_text()
    desk.write("mine/pack.lock", lock.replace(hash_of_bows("łuk.rules"), hash_of_bows("êuk.rules")))
    assert fetch("mine") == []
    assert desk.rules("mine")["bows"] == "#"
    assert desk.rules(write_archive("mine").path)["bows"] == "#"
    zip_from_a_polish_windows(desk, archers | {"bows/new.rules": ""})
    assert "`bows` has changed" in desk.problem("mine").message
    zip_from_a_polish_windows(desk, archers)
    update([], "mine")
    assert Path("mine/pack.lock").read_text() == lock


def test_a_version_with_a_build(desk):
    desk.pack("axes", version="1.0.0+build5")
    desk.pack("mine")
    write_archive("axes")
    assert [str(change) for change in add("axes-1.0.0+build5.zip", "mine")] == ["Added axes 1.0.0+build5"]
    assert desk.load("mine").uses[0].version == "1.0.0+build5"


def test_a_zip_of_several_packs_and_lone_files(desk):
    desk.pack("all/axes", 'hafts = { path = "../hafts" }', 'runes = { path = "lib/runes.zip" }')
    desk.pack("all/hafts")
    desk.pack("runes")
    write_archive("runes", "all/axes/lib/runes.zip")
    desk.write("all/lone.rules", "use axes")
    shutil.make_archive("all", "zip", ".", "all")
    loaded = load_packs(["all.zip"])
    assert [pack.name for pack in loaded.packs] == ["axes", "hafts", "lone"]
    assert [pack.name for pack in loaded.packs[0].uses] == ["hafts", "runes"]


def test_a_later_archive_format_is_refused(desk):
    desk.pack("axes")
    data = write_archive("axes").path.read_bytes()
    desk.write("later.zip", data.replace(b"archive 1", b"archive 2"))
    assert "format 2" in desk.problem("later.zip").message


def test_no_damaged_byte_gives_a_crash_or_other_rules(desk):
    desk.zip("a.zip", {"pack.toml": 'name = "a"', "a.rules": "# the rules"})
    data = Path("a.zip").read_bytes()
    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :]):
            desk.write("b.zip", damaged)
            try:
                loaded = load_packs(["b.zip"])
            except UsageError:
                continue
            texts = [source.text for pack in loaded.packs for source in pack.sources]
            assert loaded.diagnostics or texts == ["# the rules"], at
