"""The features work with no editor and no protocol. `tests/lsp` tries each in depth, through the server."""

import subprocess
import sys

import pytest

from rondel.ide import completion, renaming
from rondel.ide.quick_fixes import quick_fixes
from rondel.ide.workspace import Document, Workspace

GAME = "kind gear\nkind blade is gear\ntag Keen on blade\ntag Worn on gear\nsetting bonus = 1\n"


def opened(folder, **texts):
    """A workspace whose files, the manifest too, have never been saved. Gives the view of the last."""
    workspace = Workspace()
    files = {"pack.toml": 'name = "mine"'} | {f"{name}.rules": text for name, text in texts.items()}
    for name, text in files.items():
        workspace.documents[name] = Document(name, folder.resolve() / name, text, 1)
    return workspace, workspace.view(name)


def test_no_feature_needs_the_protocol():
    code = (
        "import importlib, pkgutil, sys, rondel.ide as ide\n"
        "for each in pkgutil.iter_modules(ide.__path__, 'rondel.ide.'): importlib.import_module(each.name)\n"
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "rondel.ide.completion" in loaded
    assert not loaded & {"pygls", "lsprotocol"}


def test_a_pack_that_is_wholly_unsaved_is_fixed_and_renamed(tmp_path):
    workspace, view = opened(tmp_path, game=GAME, use="function more() = bonsu")
    assert [(fix.span.text, fix.text) for fix in quick_fixes(view, 20, 20)] == [("bonsu", "bonus")]
    workspace, view = opened(tmp_path, game=GAME, use="function more() = bonus")
    edits = renaming.rename(view, 20, "edge", workspace, [])
    assert [(span.line, span.column, text) for span, text in edits] == [(5, 9, "edge"), (1, 19, "edge")]


@pytest.mark.parametrize(
    ("line", "tags"), [("give {} to gear", {"Worn"}), ("take {} from gear", {"Worn", "Keen"})]
)
def test_completion_suggests_the_tags_that_the_checker_accepts(tmp_path, line, tags):
    text = "procedure use_up(gear):\n    " + line
    _, view = opened(tmp_path, game=GAME, use=text.format("X"))
    _, items = completion.complete(view, text.index("{") + 1)
    assert {item.label for item in items} == tags
    for tag in "Worn", "Keen":
        _, view = opened(tmp_path, game=GAME, use=text.format(tag))
        assert bool(view.quick_errors()) == (tag not in tags)


def test_completion_does_not_go_by_the_words_in_an_error(tmp_path):
    """The error here speaks of a "field of a prototype", and it is not a type that is wanted."""
    text = "enum size: big\nkind prototype:\n    size: number\nfunction f(prototype) = prototype.si"
    _, view = opened(tmp_path, use=text)
    assert {item.sort for item in completion.complete(view, len(text))[1]} == {"field"}
