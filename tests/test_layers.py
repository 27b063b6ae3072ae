"""The shape of the project: imports go one way, and the engine knows no game."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "interpreter" / "rondel"
MODULES = sorted(PACKAGE.rglob("*.py"))

# Each part imports only itself and the parts on the lines above it.
LAYERS = [
    {"base"},
    {"syntax", "dice", "model"},
    {"check"},
    {"runtime"},
    {"engine", "compiler"},
    {"odds", "packs"},
    {"lab", "highlight", "catalogue"},
    {"play"},
    {"views", "rulebook", "ide", "formatting"},
    {"sheets", "diff"},
    {"api"},
    {"__init__"},
    {"cli", "lsp", "workbench"},
    {"__main__"},
]
LINE = {part: line for line, parts in enumerate(LAYERS) for part in parts}
SIDEWAYS = {("cli", "lsp"), ("cli", "workbench"), ("workbench", "lsp")}
FRONT_ENDS = {"cli", "lsp", "workbench", "__main__"}
# The API, what is already shaped for people, and the other front ends.
OPEN_TO_FRONT_ENDS = {
    "__init__",
    "api",
    "base",
    "catalogue",
    "diff",
    "formatting",
    "rulebook",
    "views",
} | FRONT_ENDS

GAME_WORDS = {
    *("weapon", "armor", "armour", "shield", "fighter", "attack", "attacker", "defender", "damage", "wound"),
    *("injury", "rend", "brutal", "reel", "flank", "flanking", "facing", "initiative", "melee", "stamina"),
    *("xorveil", "incunabuli", "veil"),
}


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imported(path):
    for node in nodes(path):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def imported_layers(path):
    parts = {name.split(".")[1] for name in imported(path) if name.startswith("rondel.")}
    return {part if part in LINE else "__init__" for part in parts} - {layer_of(path)}


def using(*wanted):
    """The modules below the front ends that name or import any of these."""

    def names(path):
        for name in imported(path):
            yield from (name, name.partition(".")[0])
        yield from (ast.unparse(node) for node in nodes(path) if isinstance(node, ast.Name | ast.Attribute))

    below = (path for path in MODULES if layer_of(path) not in FRONT_ENDS)
    return [path.relative_to(PACKAGE).as_posix() for path in below if set(wanted) & set(names(path))]


def game_words(text):
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)}
    return GAME_WORDS & (words | {word.removesuffix("s") for word in words})


def logic(path):
    """Names, and strings of one word. Sentences may give examples from a game."""
    for node in nodes(path):
        for field in ("id", "attr", "name", "arg", "value"):
            text = getattr(node, field, None)
            if isinstance(text, str) and " " not in text.strip():
                yield text


def test_every_module_is_in_a_layer():
    assert {layer_of(path) for path in MODULES} - LINE.keys() == set()


def test_imports_go_one_way():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {layer}"
        for path in MODULES
        for layer in imported_layers(path)
        if LINE[layer] >= LINE[layer_of(path)] and (layer_of(path), layer) not in SIDEWAYS
    ]
    assert upward == []


@pytest.mark.parametrize("front_end", ["cli", "workbench"])
def test_a_front_end_uses_the_api_and_the_views(front_end):
    used = {layer for path in MODULES if layer_of(path) == front_end for layer in imported_layers(path)}
    assert used - OPEN_TO_FRONT_ENDS == set()


def test_nothing_below_the_front_ends_prints():
    assert using("print", "click", "sys.stdout", "sys.stderr") == []


def test_below_the_front_ends_only_an_executor_starts_workers():
    pools = ("concurrent.futures.ProcessPoolExecutor", "concurrent.futures.ThreadPoolExecutor")
    starting = using("threading.Thread", "threading.Timer", "multiprocessing", "distributed", *pools)
    assert starting == ["lab/cluster.py", "lab/executors.py"]


@pytest.mark.parametrize("text", ["base_damage", "WeaponKind", "ARMOR", "wounds"])
def test_a_game_word_is_found_inside_a_name(text):
    assert game_words(text)


def test_no_game_word_is_in_the_grammar():
    grammar = (ROOT / "grammar" / "rondel.lark").read_text(encoding="utf-8")
    assert game_words(re.sub(r"(?m)^\s*//.*", "", grammar)) == set()


def test_no_game_word_is_in_the_python():
    found = {str(path.relative_to(PACKAGE)): game_words(" ".join(logic(path))) for path in MODULES}
    assert {path: words for path, words in found.items() if words} == {}


def test_the_bundled_packs_hold_no_python():
    files = [path for path in (ROOT / "stdlib_rules").rglob("*") if path.is_file()]
    assert files
    assert [path for path in files if path.suffix not in (".rules", ".toml", ".md", ".lock", ".txt")] == []
