import pytest


def errors(found):
    return [each for each in found if each["severity"] == 1]


def test_an_error_comes_and_goes_without_saving(editor, folder):
    file, text = folder / "axe.rules", "weapon Axe:\n    tags Rned\n"
    editor.type(file, text)
    (problem,) = editor.problems(file)
    assert editor.covered(text, problem["range"]) == "Rned"
    assert (problem["code"], problem["severity"]) == ("unknown-name", 1)
    assert "Did you mean `Rend`?" in problem["message"]
    editor.type(file, text.replace("Rned", "Rend"))
    assert editor.problems(file) == []


def test_an_unsaved_edit_reaches_the_other_files_until_it_is_closed(editor, folder):
    (folder / "axe.rules").write_text("weapon Axe:\n    tags Wall\n")
    editor.type(folder / "game.rules", editor.game)
    assert errors(editor.problems(folder / "axe.rules"))[0]["code"] == "wrong-kind"
    editor.type(folder / "game.rules", editor.game.replace("Wall on shield", "Wall on weapon"))
    editor.problems(folder / "axe.rules", until=lambda found: not errors(found))
    editor.type(folder / "other.rules", "")
    editor.close(folder / "game.rules")
    assert editor.problems(folder / "axe.rules", until=errors)[0]["code"] == "wrong-kind"


def test_a_change_on_disk_is_seen(editor, folder):
    editor.type(folder / "axe.rules", "weapon Axe:\n    tags Keen\n")
    assert errors(editor.problems(folder / "axe.rules"))
    (folder / "keen.rules").write_text("tag Keen on weapon:\n    strike.damage += 1\n")
    editor.tell(
        "workspace/didChangeWatchedFiles", changes=[{"uri": (folder / "keen.rules").as_uri(), "type": 1}]
    )
    editor.problems(folder / "axe.rules", until=lambda found: not errors(found))


def test_a_text_in_no_file_is_checked(editor):
    editor.type("untitled:Untitled-1", "use core\nsetting size = distnace\n")
    assert [each["range"]["start"] for each in editor.problems("untitled:Untitled-1")] == [
        {"line": 1, "character": 15}
    ]


def test_a_pack_that_does_not_load_says_why_and_no_more(editor, folder):
    editor.type(folder / "axe.rules", "use nowhere\nweapon Axe:\n    tags Rend\n")
    (problem,) = editor.problems(folder / "axe.rules")
    assert "nowhere" in problem["message"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8", "utf-32"])
def test_positions_are_right_after_accents_and_emoji(start_editor, folder, encoding):
    editor, file = start_editor(folder, encoding), folder / "axe.rules"
    text = '\ufeff# \u2028\f\r\ntest "a":\r\n    say "😀 e\u0301pe\u0301e é {threshlod}"\r\n'
    text += '    say "😀 e\u0301 {threshold}"\r\n'
    request = editor.type(file, text.replace("{threshold", "{‸threshold"))
    (problem,) = editor.problems(file)
    assert editor.covered(text, problem["range"]) == "threshlod"
    assert editor.covered(text, editor.ask("textDocument/hover", **request)["range"]) == "threshold"
    (fix,) = editor.ask(
        "textDocument/codeAction",
        textDocument=request["textDocument"],
        range=problem["range"],
        context={"diagnostics": [problem]},
    )
    assert editor.edited(text, fix["edit"]["changes"][file.as_uri()]) == text.replace(
        "threshlod", "threshold"
    )
    assert editor.stop() == 0


def test_warnings_and_other_files_tests_are_checked_after_a_pause(editor, folder):
    (folder / "tests.rules").write_text('test "a":\n    expect half(2) == 1\n')
    editor.type(folder / "half.rules", "function half(size: number) = floor(size / 2)\n")
    assert editor.problems(folder / "half.rules") == []
    editor.type(folder / "half.rules", "function half(size: number) = 1\n")
    (warning,) = editor.problems(folder / "half.rules", until=bool)
    assert (warning["code"], warning["severity"]) == ("unused-parameter", 2)
    editor.type(folder / "half.rules", "function half() = 1\n")
    assert editor.problems(folder / "tests.rules", until=bool)[0]["code"] == "wrong-arguments"


def test_it_ends_although_a_check_is_still_due(start_editor, tmp_path):
    leaving = start_editor(tmp_path)
    leaving.type(tmp_path / "late.rules", "setting size = 1\n")
    leaving.problems(tmp_path / "late.rules")
    leaving.type(tmp_path / "late.rules", "setting size = missing\n")
    leaving.close(tmp_path / "late.rules")
    assert leaving.stop() == 0


def test_a_note_is_information(editor, folder):
    editor.type(folder / "a.rules", "scenario Try:\n    let dice = roll 2d6\n    dice -= 1\n")
    (problem,) = editor.problems(folder / "a.rules", until=bool)
    assert (problem["code"], problem["severity"]) == ("changes-total", 3)
