"""The shape of the project: imports go one way, and the engine knows no game."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "interpreter" / "rondel"
MODULES = sorted(PACKAGE.rglob("*.py"))

# Each may import only itself and those before it.
LAYERS = [
    *("base", "dice", "syntax", "model", "check", "runtime", "engine", "compiler", "odds"),
    *(
        "packs",
        "highlight",
        "formatting",
        "ide",
        "api",
        "catalogue",
        "__init__",
        "lab",
        "rulebook",
        "lsp",
        "cli",
        "__main__",
    ),
]

GAME_WORDS = {
    *("weapon", "armor", "armour", "shield", "fighter", "attack", "attacker", "defender", "damage", "wound"),
    *("injury", "rend", "brutal", "reel", "flank", "flanking", "facing", "initiative", "melee", "stamina"),
    *("xorveil", "incunabuli", "veil"),
}


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imported_layers(path):
    for node in nodes(path):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for layer in (name.split(".")[1] for name in names if name.startswith("rondel.")):
            yield layer if layer in LAYERS else "__init__"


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
    assert {layer_of(path) for path in MODULES} - set(LAYERS) == set()


def test_imports_go_one_way():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {layer}"
        for path in MODULES
        for layer in imported_layers(path)
        if LAYERS.index(layer) > LAYERS.index(layer_of(path))
    ]
    assert upward == []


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
    assert [path for path in files if path.suffix not in (".rules", ".toml", ".md", ".lock")] == []
