"""Two commands on one pack, or a command and an editor. The second starts as the first downloads."""

import os
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import filelock
import pytest

from rondel.base.diagnostics import RondelError
from rondel.packs import editing, git
from rondel.packs.editing import add, fetch, remove, update


@pytest.fixture
def add_axes(desk, monkeypatch):
    """Adds `axes` to a pack that has `bows`, and does something else in the middle."""
    for name in ("mine", "axes", "bows", "clubs"):
        desk.pack(name)
    add("bows", "mine")
    url, download = desk.release("axes", "v1"), git.download

    def run(meanwhile):
        def interrupted(*arguments):
            monkeypatch.setattr(git, "download", download)
            meanwhile()
            return download(*arguments)

        monkeypatch.setattr(git, "download", interrupted)
        add(url, "mine")

    return run


def names(file, table):
    return sorted(tomllib.loads(Path("mine", file).read_text())[table])


@pytest.mark.parametrize(
    ("second", "left"),
    [
        (lambda: add("clubs", "mine"), ["axes", "bows", "clubs"]),
        (lambda: remove(["bows"], "bows/../mine"), ["axes"]),
        (lambda: update(["axes"], "mine"), ["axes", "bows"]),
        (lambda: fetch("mine"), ["axes", "bows"]),
    ],
)
def test_both_commands_take_effect(add_axes, monkeypatch, second, left):
    has_begun, acquire, others = Event(), filelock.FileLock.acquire, []

    def meanwhile():
        monkeypatch.setattr(filelock.FileLock, "acquire", lambda lock: has_begun.set() or acquire(lock))
        others.append(threads.submit(second))
        others[0].add_done_callback(lambda _: has_begun.set())
        has_begun.wait()

    with ThreadPoolExecutor() as threads:
        add_axes(meanwhile)
        others[0].result()
    assert names("pack.toml", "dependencies") == names("pack.lock", "packs") == left
    assert sorted(os.listdir("mine")) == ["main.rules", "pack.lock", "pack.toml"]


def test_a_command_does_not_wait_for_ever(add_axes, monkeypatch):
    def meanwhile():
        monkeypatch.setattr(editing, "_SECONDS_TO_WAIT", 0)
        with pytest.raises(RondelError, match="Another command is still changing"):
            add("clubs", "mine")
        add("clubs", "bows/../axes")

    add_axes(meanwhile)
    assert names("pack.toml", "dependencies") == ["axes", "bows"]


def test_an_edit_made_meanwhile_is_kept(desk, add_axes):
    with pytest.raises(RondelError, match="changed while this command ran"):
        add_axes(lambda: desk.pack("mine", 'core = "*"'))
    assert names("pack.toml", "dependencies") == ["core"]


def test_a_folder_can_be_added_with_no_cache_to_take_turns_in(desk, monkeypatch):
    desk.pack("mine")
    desk.pack("axes")
    monkeypatch.setenv("RONDEL_CACHE", str(desk.write("a file").resolve()))
    add("axes", "mine")
    assert "axes" in desk.rules("mine")
