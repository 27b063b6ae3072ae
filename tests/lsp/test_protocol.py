"""What the server promises any editor, whatever the rules say."""

import pytest

from systems import needs_links


def test_a_request_after_shutdown_is_invalid(start_editor, tmp_path):
    editor = start_editor(tmp_path)
    cursor = editor.type(tmp_path / "a.rules", "kind wea‸pon")
    editor.ask("shutdown")
    editor.tell("textDocument/didSave", textDocument=cursor["textDocument"])
    for method, params in [("textDocument/hover", cursor), ("unknown", {}), ("shutdown", {})]:
        # The specification's InvalidRequest.
        assert editor.answer(method, **params)["error"]["code"] == -32600
    assert editor.leave() == 0


def test_an_unknown_request_without_parameters_is_answered(editor):
    # The specification's MethodNotFound.
    assert editor.answer("$/unknown")["error"]["code"] == -32601


@pytest.mark.parametrize("root", ["my link", "my link/axes", "real"])
@needs_links
def test_closed_files_are_named_through_the_link_that_the_open_one_is(start_editor, tmp_path, root):
    real, link = tmp_path / "real", tmp_path / "my link"
    files = {
        "arms/pack.toml": 'name = "arms"',
        "arms/é/kinds.rules": "kind weapon\n",
        "axes/pack.toml": 'name = "axes"',
        "axes/closed.rules": "weapon Hatchet\n",
    }
    for name, text in files.items():
        (real / name).parent.mkdir(parents=True, exist_ok=True)
        (real / name).write_text(text)
    link.symlink_to(real, target_is_directory=True)
    opened, closed, kinds = (
        link / name for name in ("axes/a.rules", "axes/closed.rules", "arms/é/kinds.rules")
    )
    editor = start_editor(tmp_path / root)
    try:
        cursor = editor.type(opened, "use arms\nwea‸pon Axe\n")
        changes = editor.ask("textDocument/rename", **cursor, newName="arm")["changes"]
        assert set(changes) == {file.as_uri() for file in (opened, closed, kinds)}
        assert [each["uri"] for each in editor.ask("textDocument/definition", **cursor)] == [kinds.as_uri()]
        closed.write_text("wepon Hatchet\n")
        editor.type(opened, "use arms\n")
        assert "wepon" in editor.problems(closed, until=bool)[0]["message"]
    finally:
        editor.stop()
