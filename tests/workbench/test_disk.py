"""The local home edits real files, and loses nobody's work."""

import time

import pytest
from playwright.sync_api import expect

from rondel import RondelError
from rondel.api.desk import Desk
from rondel.workbench import home
from systems import needs_links
from workbench.bench import served

RULES = "scenario Try:\n    report total = bonus + 1\n"


@pytest.fixture
def pack(tmp_path):
    for name, text in {
        "base/pack.toml": 'name = "base"',
        "base/main.rules": "setting bonus = 10",
        "mine/pack.toml": 'name = "mine"\ndependencies.base.path = "../base"',
        "mine/main.rules": RULES,
        "mine/json.py": "raise SystemExit('A pack is never imported from.')",
        "mine/inner/pack.toml": 'name = "inner"',
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path / "mine"


def test_edits_go_to_disk_and_the_disks_come_to_the_page(pack, visit):
    with served(pack) as address:
        bench = visit(address)
        expect(bench.summary).to_have_text("always 11")
        bench.retype("report total", "report total = bonus + 2")
        expect(bench.summary).to_contain_text("always 12")
        expect(bench.page.locator(".saved")).to_have_text("Saved on disk")
        assert (pack / "main.rules").read_text() == RULES.replace("1", "2")
        (pack / "main.rules").write_text(RULES.replace("1", "5"))
        expect(bench.summary).to_contain_text("always 15")

        link = bench.link()
        (pack.parent / "base/main.rules").write_text("setting bonus = 20")
        expect(bench.summary).to_contain_text("always 25")

        friend = visit(link)
        friend.retype("report total", "report total = bonus + 7")
        expect(friend.summary).to_contain_text("always 17")
        expect(friend.page.locator(".saved")).to_have_text("Saved in this browser")
    assert (pack / "main.rules").read_text() == RULES.replace("1", "5")


@pytest.mark.parametrize(
    ("choice", "kept", "aside"), [("Keep mine", "2", "5"), ("Take the disk's", "5", "2")]
)
def test_edits_outlive_the_server_and_never_overwrite_the_disks(pack, visit, choice, kept, aside):
    with served(pack) as address:
        bench = visit(address)
        expect(bench.summary).to_have_text("always 11")
    bench.retype("report total", "report total = bonus + 2")
    expect(bench.warnings).to_contain_text("no longer running")
    (pack / "main.rules").write_text(RULES.replace("1", "5"))

    with served(pack, f"--port={address.split('/')[2].split(':')[1]}") as again:
        bench.page.goto(again)
        expect(bench.warnings).to_contain_text("main.rules changed on disk")
        expect(bench.editor).to_contain_text("bonus + 2")
        time.sleep(1)
        assert (pack / "main.rules").read_text() == RULES.replace("1", "5")
        bench.button(choice).click()
        expect(bench.page.locator(".saved")).to_have_text("Saved on disk")
        assert (pack / "main.rules").read_text() == RULES.replace("1", kept)
        bench.button("Open").click()
        bench.page.locator(".own .tile").click()
        expect(bench.editor).to_contain_text(f"bonus + {aside}")
    visit.faults[:] = [each for each in visit.faults if not each.startswith(again)]


def test_another_tab_leaves_waiting_edits_alone(pack, visit):
    with served(pack) as address:
        first = visit(address)
        second = first.another_tab()
        expect(second.summary).to_have_text("always 11")
        # Nothing can be written to a file with such bytes, so each tab's edit has to wait.
        (pack / "main.rules").write_bytes(RULES.encode() + b"# \x81\n")
        for tab, number in (second, 2), (first, 3):
            expect(tab.editor).to_contain_text("#")
            tab.retype("report total", f"report total = bonus + {number}")
            expect(tab.warnings).to_contain_text("not text")
        second.page.reload()
        expect(second.summary).to_have_text("always 12")
        expect(first.summary).to_contain_text("always 13")


def test_a_copy_carries_other_packs_but_not_the_bundled_ones(pack):
    (pack / "core.rules").write_text("use core")
    assert {name.split("/")[1] for name in home.given(str(pack))["files"] if "/" in name} == {"base"}


def test_a_write_needs_the_text_that_it_replaces(pack):
    desk = Desk.at(str(pack / "main.rules"))
    assert desk.read().keys() == {"main.rules", "pack.toml"}
    assert not desk.write("main.rules", "new", "something else")
    assert not desk.write("main.rules", "new", None)
    assert not desk.write("gone.rules", "new", "old")
    assert desk.read()["main.rules"] == RULES
    assert desk.write("tests/new.rules", "new", None)
    assert (pack / "tests/new.rules").read_text() == "new"


@pytest.mark.parametrize(
    "name",
    [
        *(
            "../base/main.rules",
            "/x.rules",
            "a//b.rules",
            "..\\x.rules",
            "C:x.rules",
            "x\0.rules",
            ".git/x.rules",
        ),
        *("json.py", "inner/x.rules"),
        *(pytest.param(name, marks=needs_links) for name in ("linked/x.rules", "linked.rules")),
    ],
)
def test_nothing_outside_the_pack_is_written(pack, name):
    if name.startswith("linked"):
        (pack / "linked").symlink_to(pack.parent / "base")
        (pack / "linked.rules").symlink_to(pack.parent / "base/new.rules")
    before = set(pack.parent.rglob("*"))
    with pytest.raises(RondelError, match="cannot be a file of these rules"):
        Desk.at(str(pack)).write(name, "new", None)
    assert set(pack.parent.rglob("*")) == before


def test_a_lone_file_keeps_its_neighbours_out_of_reach(tmp_path):
    for name in "mine.rules", "other.rules":
        (tmp_path / name).write_text("")
    desk = Desk.at(str(tmp_path / "mine.rules"))
    assert desk.read() == {"mine.rules": ""}
    with pytest.raises(RondelError):
        desk.write("other.rules", "new", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_file_keeps_its_encoding_and_line_ends(pack, encoding, ending):
    old, new = f"# Épée\n{RULES}", f"# Épée à deux mains\n{RULES}"
    (pack / "main.rules").write_text(old, encoding, newline=ending)
    desk = Desk.at(str(pack))
    assert desk.read()["main.rules"] == old
    assert desk.write("main.rules", new, old)
    assert (pack / "main.rules").read_bytes() == new.replace("\n", ending).encode(encoding)
    assert desk.write("main.rules", "# 剣\n", new)
    assert desk.read()["main.rules"] == "# 剣\n"
