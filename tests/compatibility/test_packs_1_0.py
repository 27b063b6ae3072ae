"""Homebrew that was written for the bundled packs of release 1.0 still fits today's.

`packs_1_0.zip` holds those packs as they were released. Never edit it.
"""

import re
import zipfile
from functools import cache
from pathlib import Path

import pytest

from games.fights import every_choice
from rondel import api
from rondel.base.resources import data_folder
from rondel.check.declarations.declare import lines_of
from rondel.check.expressions.builtins import FUNCTIONS
from rondel.model import symbols as sym
from rondel.model.types import NOTHING
from rondel.packs import versions
from rondel.syntax import ast

GAMES = ["beyond_the_veil", "incunabuli", "xorveil"]
PACKS = ["core", *GAMES]
FROZEN = Path(__file__).parent
with zipfile.ZipFile(FROZEN / "packs_1_0.zip") as archive:
    FILES = {name: archive.read(name).decode() for name in archive.namelist()}

CORRECTED = {
    # It has a fighter block an equal weapon, and one who counters instead wins three duels in four.
    "incunabuli": ["the nimble dodge, the skilled block, and the longer weapon counters"],
    # Each pins a worse tactic: an Aim or a Brace in place of an Attack, and reloading as the foe arrives.
    "beyond_the_veil": [
        "a Heavy weapon is Aimed, and so is a shot from safety with an action to come",
        "someone Critical shelters behind a shield while they have an action to come",
        "an empty gun is reloaded at a distance, and given up for a spare in melee",
    ],
    # It refuses a guardian in the only squares where the source waives their penalty.
    "xorveil": ["a guardian defends the ward in place of themselves, and the ward suffers if it fails"],
}
"""Released tests that pinned a wrong result."""


def files_of(pack, *, tests):
    within = {name.partition("/")[2]: text for name, text in FILES.items() if name.startswith(f"{pack}/")}
    return {name: text for name, text in within.items() if name.startswith("tests/") == tests}


@cache
def released(pack):
    files = files_of(pack, tests=False)
    if pack != "core":
        files |= {f"vendor/core/{name}": text for name, text in files_of("core", tests=False).items()}
    return api.loads(files).program


@cache
def today(pack):
    return api.loads(f"use {pack}").program


def declarations(program, pack):
    """Every name that homebrew could also declare, as `established.txt` lists it."""
    found = {f"{each.sort} {each.name}": each for each in program.symbols}
    for holder in program.symbols:
        for sort, parts in ("field", "fields"), ("field", "state"), ("member", "members"):
            if isinstance(named := getattr(holder, parts, None), dict):
                found |= {f"{sort} {holder.name}.{name}": each for name, each in named.items()}
    found |= {f"choice {each.title}": each for each in every_choice(program)}
    return {name: each for name, each in found.items() if each.pack.name == pack}


def written(node):
    return node and " ".join(node.span.text.split())


def text_of(symbol):
    span = symbol.node.span
    return span.source.text[span.start : span.end]


def meaning(symbol):
    """All that homebrew can rely on in one declaration. A new name in any of these could capture its own."""
    match symbol:
        case sym.Field():
            return str(symbol.type), symbol.active, written(symbol.node.default)
        case sym.Global():
            return str(symbol.var.type), written(symbol.node.value)
        case sym.Enum():
            return symbol.names
        case sym.Record():
            return list(symbol.fields)
        case sym.Table():
            return [(row.low, row.high, written(row)) for row in symbol.rows]
        case sym.Template():
            lines = (line for _, line in lines_of(symbol) if not isinstance(line, ast.Text | ast.Field))
            return symbol.parent.name, sorted(map(written, lines))
        case sym.Tag():
            letters = [(letter.name, str(of)) for letter, of in symbol.params]
            return letters, list(symbol.state), getattr(symbol.on, "name", None)
        case sym.Choice():
            return symbol.form, str(symbol.option.type)
        case sym.Procedure():
            params = [(each.local.name, str(each.var.type), bool(each.default)) for each in symbol.params]
            known = {out.name: str(out.value.type) for site in symbol.sites.values() for out in site.outputs}
            return params, str(symbol.result), list(symbol.roles), known, symbol.family and symbol.family.name


def homebrew(pack, files):
    manifest = f'name = "homebrew"\n[dependencies]\n{pack} = "^1.0"\n'
    return api.loads({"pack.toml": manifest, **files})


def warnings(rules):
    return [str(each) for each in rules.program.diagnostics if each.severity != "note"]


@pytest.mark.parametrize("pack", PACKS)
def test_the_version_has_gone_up_within_the_range_that_homebrew_asks_for(pack):
    (version,) = (each.version for each in today(pack).packs if each.name == pack)
    assert versions.accepts(">1.0.0, <2", version)


@pytest.mark.parametrize("pack", PACKS)
def test_the_established_names_are_those_released(pack):
    _, *listed = (data_folder("stdlib_rules") / pack / "established.txt").read_text().splitlines()
    assert listed == sorted(declarations(released(pack), pack))


@pytest.mark.parametrize("pack", PACKS)
def test_every_name_field_step_and_value_is_as_it_was(pack):
    then, now = declarations(released(pack), pack), declarations(today(pack), pack)
    assert then.keys() - now.keys() == set()
    assert {name: meaning(now[name]) for name in then} == {name: meaning(then[name]) for name in then}
    for name, procedure in then.items():
        if isinstance(procedure, sym.Procedure):
            assert [site for site in now[name].sites if site in procedure.sites] == list(procedure.sites)


@pytest.mark.parametrize("pack", PACKS)
def test_nothing_new_needs_more_of_homebrew(pack):
    then = declarations(released(pack), pack)
    for name, added in declarations(today(pack), pack).items():
        if name in then:
            continue
        assert not (isinstance(added, sym.Procedure | sym.Record) and added.name in FUNCTIONS)
        if isinstance(added, sym.Table) and added.key.form == "enum":
            assert added.key.enum.gives_way, f"{name} would lack the members that homebrew adds"
        if isinstance(added, sym.Field) and f"kind {name.split()[1].partition('.')[0]}" in then:
            assert added.default is not None, f"homebrew's things give no {name}"


@pytest.mark.parametrize("pack", PACKS)
def test_the_released_tests_pass_as_homebrew(pack):
    rules = homebrew(pack, files_of(pack, tests=True))
    results = rules.test()
    assert len(results) > 20
    assert {each.name for each in results if each.problems} == set(CORRECTED.get(pack, ()))


@pytest.mark.parametrize("game", GAMES)
def test_homebrew_may_have_replaced_any_procedure_with_a_copy(game):
    copied = [each for each in released(game).every(sym.Procedure) if each.sort != "action kind"]
    duel = (FROZEN / "edition_1" / "examples" / game / "duel.rules").read_text()
    copies = "\n\n".join(f"replace {text_of(each)}" for each in copied)
    rules = homebrew(game, {"copies.rules": copies, "duel.rules": duel})
    assert rules.scenario().run(seed=1).results["winner"]


def stub(procedure):
    heading = re.match(r".*?(:\n|$)", text_of(procedure), re.DOTALL)[0].rstrip(":\n")
    nothing = {"number": "0", "flag": "false", "list": "[]", "optional": "none"}
    line = 'say "Nothing."' if procedure.result == NOTHING else f"return {nothing[procedure.result.form]}"
    return f"replace {heading}:\n    {line}"


@pytest.mark.parametrize("game", GAMES)
def test_a_replacement_needs_no_step_or_value_that_it_did_not(game):
    """Each error names something that a replacement lacks, and that one of the pack's rules uses."""
    procedures = (
        each for each in released(game).every(sym.Procedure) if each.sort in ("procedure", "action")
    )
    stubs = {"stubs.rules": "\n".join(map(stub, procedures))}
    vendored = {
        f"vendor/{pack}/{name}": text
        for pack in ("core", game)
        for name, text in files_of(pack, tests=False).items()
    }
    lacking = []
    for files in stubs | vendored, stubs:
        with pytest.raises(api.RondelError) as raised:
            homebrew(game, files)
        lacking.append({problem.message for problem in raised.value.diagnostics})
    assert lacking[1] - lacking[0] == set()


# Each declares the name N in its own way, and claims what only its own declaration makes true.
WORDS = {
    "setting": ("setting N = 7", "expect N == 7"),
    "member": ("enum sort_of_N: N, not_N", "let x_N = N\n    expect x_N < not_N"),
    "enum": ("enum N: one_N, two_N", "expect N.one_N < N.two_N"),
    "kind": ("kind N:\n    size_N: number = 7", "let x_N = N\n    expect x_N.size_N == 7"),
    "function": ("function N() = 7", "expect N() == 7"),
    "choice": (
        "procedure ask_N(who: piece) gives text:\n    who chooses N from ['a', 'b']\n    return N",
        "picks N = 'b'\n    expect ask_N(piece) == 'b'",
    ),
}
TITLES = {
    "tag": ("tag N on piece:\n    luck += 7", "expect luck((piece with tags = N)) == 7"),
    "thing": ("piece N:\n    at = point(7, 0)", "expect (N).at.x == 7"),
}


@pytest.mark.parametrize("way", [*WORDS, *TITLES])
@pytest.mark.parametrize("game", GAMES)
def test_homebrew_may_have_taken_any_new_name(game, way):
    def names(program):
        listed = (name for pack in ("core", game) for name in declarations(program, pack))
        return {name.removeprefix("action kind").partition(" ")[2].rpartition(".")[2] for name in listed}

    added = sorted(
        name for name in names(today(game)) - names(released(game)) if name[0].isupper() == (way in TITLES)
    )
    declaration, claim = (part.replace("'", '"') for part in (WORDS | TITLES)[way])
    parts = [f'{declaration}\ntest "N":\n    {claim}\n'.replace("N", name) for name in added]
    luck = "function luck(who: piece) = 0\n" * (way == "tag")
    rules = homebrew(game, {"names.rules": luck + "\n".join(parts)})
    assert warnings(rules) == []
    assert [each.name for each in rules.test() if not each.problems] == added


@pytest.mark.parametrize("on_every_piece", [False, True])
@pytest.mark.parametrize("game", GAMES)
def test_homebrew_may_have_taken_any_new_field(game, on_every_piece):
    then = declarations(released(game), game) | declarations(released(game), "core")
    taken = {each.name for each in then.values() if isinstance(each, sym.Field)}
    added = {
        field.name: "piece" if on_every_piece and kind.lineage()[-2].name == "piece" else kind.name
        for kind in today(game).every(sym.Kind)
        for field in kind.fields.values()
        if field.gives_way and not kind.gives_way and field.name not in taken
    }
    parts = [
        f'extend kind {kind}:\n    {name}: text = "mine"\n'
        f'test "{name}":\n    expect ({kind} with name = "it").{name} == "mine"\n'
        for name, kind in added.items()
    ]
    duel = (FROZEN / "edition_1" / "examples" / game / "duel.rules").read_text()
    rules = homebrew(game, {"fields.rules": "\n".join(parts), "duel.rules": duel})
    assert warnings(rules) == []
    assert {each.name for each in rules.test() if not each.problems} == added.keys()
    assert rules.scenario().run(seed=1).results == api.loads(duel).scenario().run(seed=1).results
