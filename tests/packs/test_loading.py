import os
import subprocess
import sys
from pathlib import Path

import pytest

from rondel.base import limits
from rondel.base.diagnostics import UsageError
from rondel.packs import bundled_names, load_packs, load_text


def paths(sources):
    return sorted(source.path for source in sources)


def test_a_lone_file_is_a_pack_named_from_its_stem(desk):
    desk.write("Mes règles/Épée’s Edge 2.rules", "use duel\n")
    assert list(desk.rules("Mes règles/Épée’s Edge 2.rules")) == ["core", "duel", "epees_edge_2"]


def test_a_lone_file_may_be_called_after_a_pack_it_reaches(desk):
    desk.write("duel.rules", "use duel\n")
    desk.write("core.rules", "use duel\n")
    core, duel = load_packs(["."]).packs
    assert [pack.name for pack in duel.with_dependencies()] == ["core", "duel", "duel_file"]
    assert [pack.name for pack in core.with_dependencies()] == ["core", "duel", "core_file"]


@pytest.mark.parametrize("path", ["axes", "axes/", "axes/pack.toml", "axes/main.rules", "axes/tests", "."])
def test_any_part_of_a_pack_loads_all_of_it(desk, path):
    desk.pack("axes")
    desk.write("axes/tests/t.rules")
    desk.write("axes/gear/BIG.RULES")
    desk.write("axes/.backup/old.rules")
    desk.pack("axes/another")
    assert paths(desk.load(path).sources) == ["axes/gear/BIG.RULES", "axes/main.rules", "axes/tests/t.rules"]


def test_the_named_files_are_recorded(desk):
    desk.pack("axes")
    desk.write("axes/tests/a.rules")
    desk.write("axes/tests/b.rules")
    loaded = load_packs(["axes/tests/a.rules", "axes/main.rules"])
    assert len(loaded.packs) == 1
    assert paths(loaded.named) == ["axes/main.rules", "axes/tests/a.rules"]
    assert paths(load_packs(["axes/tests"]).named) == ["axes/tests/a.rules", "axes/tests/b.rules"]


def test_one_broken_pack_does_not_stop_the_others(desk):
    desk.pack("all/deep/axes")
    desk.write("all/bad/pack.toml", "name = ")
    desk.write("all/lone.rules")
    desk.write("all/.git/hidden.rules")
    loaded = load_packs(["all"])
    assert [pack.name for pack in loaded.packs] == ["axes", "lone"]
    assert [problem.span.source.path for problem in loaded.diagnostics] == ["all/bad/pack.toml"]


def test_a_file_is_one_source_and_tests_belong_to_roots_only(desk):
    desk.write("a.rules", "use duel\n")
    lone, duel = load_packs(["a.rules", "duel"]).packs
    assert len(duel.sources) == 2
    assert lone.uses[0].sources == duel.sources[:1]
    assert lone.uses[0].uses[0] is duel.uses[0]
    assert os.path.isabs(duel.sources[0].path)


def test_a_dependency_does_not_need_what_only_its_tests_use(desk):
    desk.pack("axes")
    desk.write("axes/tests/t.rules", "use nowhere\n")
    desk.write("a.rules", "use axes\n")
    assert list(desk.rules("a.rules")) == ["axes", "a"]


def test_a_named_pack_stands_in_for_a_bundled_one_at_any_depth(desk):
    desk.pack("fork", name="core", rules="# my core\n")
    desk.write("a.rules", "use duel\n")
    lone, fork = load_packs(["a.rules", "fork"]).packs
    assert lone.uses[0].uses == (fork,)


def test_a_path_in_the_manifest_stands_in_too(desk):
    desk.pack("fork", name="core", rules="# my core\n")
    desk.pack("axes", 'duel = "*"', 'core = { path = "../fork" }')
    assert desk.rules("axes")["core"] == "# my core\n"


def test_a_bundled_pack_wins_over_a_neighbour(desk):
    desk.pack("duel", rules="# neighbour\n")
    desk.write("a.rules", "use duel\n")
    assert desk.rules("a.rules")["duel"] == "# duel\n"


def test_a_lone_file_can_use_the_one_beside_it(desk):
    desk.write("game.rules", "# game\n")
    desk.write("a.rules", "use game\n")
    assert desk.rules("a.rules")["game"] == "# game\n"


@pytest.mark.parametrize(
    ("text", "uses"),
    [
        ("use core, duel # both", ["core", "duel"]),
        ("\ufeffuse\u00a0duel\u2009,\tcore \r\n", ["core", "duel"]),
        ("use core\ruse core", ["core"]),
        ("  use core\n# use core\nuser core\nuse\ncore\nuse the axe", []),
    ],
)
def test_use_lines(desk, text, uses):
    assert [pack.name for pack in load_text(text).packs[0].uses] == uses


def test_each_missing_pack_is_located(desk):
    first, second = load_text("\nuse Duel, croe\n", "mine.rules").diagnostics
    assert str(first) == "mine.rules:2:5: There is no pack called `Duel`. Did you mean `duel`?"
    assert (second.span.text, second.hint) == ("croe", "Did you mean `core`?")


def test_a_missing_dependency_shows_its_chain(desk):
    desk.pack("a", 'b = "*"')
    desk.pack("b", 'c = { path = "../gone" }')
    problem = desk.problem("a")
    assert "a -> b -> c" in problem.message
    assert [str(problem.span), str(problem.labels[0].span)] == ["b/pack.toml:4", "a/pack.toml:4"]


def test_a_circle_shows_its_chain(desk):
    desk.pack("a", 'b = "*"')
    desk.pack("b", rules="use c")
    desk.pack("c", 'a = { path = "../a" }')
    assert "circle: a -> b -> c -> a" in desk.problem("a").message


def test_lone_files_in_a_circle(desk):
    desk.write("a.rules", "use b")
    desk.write("b.rules", "use a")
    assert "circle: a -> b -> a" in desk.problem("a.rules").message


def test_a_pack_may_use_but_not_depend_on_itself(desk):
    desk.pack("a", rules="use a")
    assert desk.load("a").uses == ()
    desk.pack("a", 'a = "*"')
    assert desk.problem("a").code == "pack-cycle"


def test_conflicting_ranges_show_both_sides(desk):
    desk.pack("a", 'b = "*"', 'c = "*"')
    desk.pack("b", 'core = "1.0"')
    desk.pack("c", 'core = ">=2"')
    problem = desk.problem("a")
    assert "`c` needs `core` >=2" in problem.message
    assert "version 1.0.0" in problem.message
    assert "a -> c -> core" in problem.message
    assert "`b` uses `core`" in [label.message for label in problem.labels]


def test_two_copies_conflict_only_if_they_differ(desk):
    desk.pack("a", 'b = "*"', 'c = "*"')
    for user in "bc":
        desk.pack(user, 'd = { path = "d" }')
        desk.pack(f"{user}/d")
    assert list(desk.rules("a")) == ["d", "b", "c", "a"]
    desk.write("c/d/main.rules", "# other")
    message = desk.problem("a").message
    assert "a -> b -> d" in message
    assert "a -> c -> d" in message


def test_two_named_packs_of_one_name_are_ambiguous_to_their_user(desk):
    desk.pack("old", name="axes")
    desk.pack("new", name="axes")
    desk.write("a.rules", "use axes")
    loaded = load_packs(["."])
    assert [pack.name for pack in loaded.packs] == ["axes", "axes"]
    assert "new and old" in loaded.diagnostics[0].message


def test_too_long_a_chain_is_refused(desk):
    for number in range(limits.PACKS + 2):
        desk.pack(f"p{number}", f'p{number + 1} = "*"')
    assert desk.problem("p0").code == "limit"


def test_unsaved_texts_override_the_disk(desk):
    desk.pack("axes")
    unsaved = {Path("axes/main.rules"): "use duel", Path("axes/new.rules").resolve(): "# new"}
    [pack] = load_packs(["axes/new.rules"], unsaved).packs
    assert [source.text for source in pack.sources] == ["use duel", "# new"]
    assert pack.uses[0].name == "duel"


@pytest.mark.parametrize(
    ("path", "hint"),
    [
        ("axse.rules", "Did you mean axes.rules?"),
        ("axes", "Did you mean axes.rules?"),
        ("deul", "Did you mean duel?"),
        ("notes.txt", "Give a .rules file"),
        ("saved.rules.txt", "Rename it to saved.rules."),
        ("empty", "Give a .rules file"),
        ("", "Give a .rules file"),
        ("x" * 5000, "Give a .rules file"),
        ("axes.rules/inside", "Give a .rules file"),
    ],
    ids=lambda value: value[:20],
)
def test_wrong_paths(desk, path, hint):
    for name in ("axes.rules", "notes.txt", "saved.rules.txt", "empty/notes.txt"):
        desk.write(name)
    with pytest.raises(UsageError) as raised:
        load_packs([path])
    assert hint in raised.value.diagnostics[0].hint


def test_a_file_that_notepad_renamed_is_not_passed_over(desk):
    desk.pack("axes")
    desk.write("axes/more.rules.txt")
    assert desk.problem("axes").hint == "Rename it to more.rules."


def test_bundled_packs(desk):
    desk.pack("duel", rules="# not this one")
    assert bundled_names() == ["core", "duel"]


def test_loading_a_folder_imports_nothing_heavy(desk):
    desk.pack("a", 'b = "*"')
    desk.pack("b")
    program = (
        "import sys; before = set(sys.modules); from rondel.packs import load_packs;"
        "assert load_packs(['a']).packs; print(*set(sys.modules) - before)"
    )
    imported = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert not {"packaging", "zipfile", "tomlkit", "subprocess", "socket"} & set(imported.stdout.split())
