"""Rondel as others get it: built, installed in a new environment, and used far from this checkout.

Each test installs once. Pip fetches the build tool and the dependencies as it would for a user.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
from fractions import Fraction
from pathlib import Path

import pytest
from playwright.sync_api import expect

from systems import PROGRAMS, WINDOWS, remove_tree
from workbench.bench import served

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
ATTACK = """\
    let hook = weapon with tags = [Barbed]
    let hero = fighter with hands = [hook], pips = 4
    let foe = fighter with side = 1, at = point(1, 0)
    do attack(hero, hook, foe, standard)
    report damage = foe.total_damage
"""
BARBED = f"""
tag Barbed on weapon:
    "+1 damage."
    hit.damage += 1

scenario Barbs:
{ATTACK}
test "two dice and one more":
    play Barbs
    expect mean(damage) == 8
"""


def run(*command, folder=".", **environment):
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    assert "Warning" not in done.stderr
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def release(folder, tag):
    """Make a folder a repository, commit and tag it, and give its URL."""
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", tag], ["tag", tag]):
        run(*git, *command, folder=folder)
    return Path(folder).resolve().as_uri()


def program(name):
    return shutil.which(name, path=Path("env", PROGRAMS).absolute())


def borrow_dependencies():
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": "env"}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def install(*arguments):
    """Gives a function that runs the installed command, as one person with a cache of their own."""
    venv.create("env", symlinks=not WINDOWS)
    run(*PIP, "--python", program("python"), "install", "--no-compile", *arguments)
    remove_tree("source")
    installed, home = program("rondel"), Path.cwd()

    def rondel(*args, folder=".", person="author"):
        return run(installed, *args, folder=folder, RONDEL_CACHE=str(home / f".cache-{person}"))

    return rondel


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    built = shutil.ignore_patterns("__pycache__", "node_modules", "page")
    for folder in ("interpreter", "grammar", "stdlib_rules", "examples", "docs", "web"):
        shutil.copytree(ROOT / folder, f"source/{folder}", ignore=built)
    # Whoever installs it need not have Node.
    Path("no_node").mkdir()
    for name in "node", "npm", "npx":
        Path("no_node", name).write_text("#!/bin/sh\nexit 127\n")
        Path("no_node", name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "no_node"), prepend=os.pathsep)
    for file in ("pyproject.toml", "hatch_build.py", "README.md", ".gitignore"):
        shutil.copy(ROOT / file, "source")


def runs_the_examples(rondel):
    shutil.copytree(ROOT / "examples", "examples")
    assert "No problems" in rondel("check", "examples")
    strike = ["examples/xorveil/strike.rules", "--set", "armor=5", "--set", "tags=Sharp 1, Rend"]
    assert "Rend: damage" in rondel("run", *strike)
    for game in ("beyond_the_veil", "incunabuli", "xorveil"):
        assert (
            "winner"
            in json.loads(rondel("run", f"examples/{game}/duel.rules", "--json", "--seed=1"))["results"]
        )


def releases_twice(rondel):
    """An author's sheet becomes two releases, and a friend's pack is told what the second changed."""

    def publish(version, rows):
        Path("blades.csv").write_text("Our blades\n\nName;Damage;Tags\n" + rows, "utf-8-sig")
        Path("blades/pack.toml").write_text(f'name = "blades"\nversion = "{version}"\n')
        rondel("import", "blades.csv", "--kind", "weapon", "--use", "xorveil", "-o", "blades/gear.rules")
        rondel("pack", "blades")
        return release("blades", f"v{version}")

    def friend(*args):
        return rondel(*args, folder="club", person="friend")

    def mean_damage():
        return Fraction(json.loads(friend("odds", ".:Ours", "--json"))["results"]["damage"]["mean"])

    swing = ATTACK.replace("weapon with tags = [Barbed]", "`Longsword +1`")
    for folder, scenario in ("blades", "Swing"), ("club", "Ours"):
        Path(folder).mkdir()
        Path(folder, "pack.toml").write_text(f'name = "{folder}"\n')
        Path(folder, "try.rules").write_text(f"scenario {scenario}:\n{swing}")
    friend("add", publish("1.0.0", "Longsword +1;1;\nDirk;0;Swift\n"))
    assert mean_damage() == 7 + 1

    publish("1.1.0", "Longsword +1;3;\nDirk;0;Swift\nFalchion;2;Rend\n")
    for old, new in ("blades-1.0.0.zip", "blades-1.1.0.zip"), ("v1.0.0", "blades"):
        notes = rondel("diff", old, new, "--markdown")
        assert "- **Longsword +1 (weapon)**: Damage: 3 (was 1).\n" in notes
        assert "- **Swing**: mean damage 10.00 (was 8.00).\n" in notes
        assert notes.endswith("This needs a minor version: there is more to build on.\n")
    assert mean_damage() == 7 + 1
    assert friend("update", "blades", "--tag", "v1.1.0").splitlines() == [
        *("Updated blades 1.1.0 (tag v1.1.0).", "  Added: Falchion.", "  Changed: Longsword +1.")
    ]
    assert mean_damage() == 7 + 3
    assert json.loads(rondel("export", "blades", "--kind", "weapon", "-o", "b.xlsx", "--json"))["rows"] == 3


def shows_odds(request, address):
    """Last in its test, which is skipped from here on if there is no browser."""
    bench = request.getfixturevalue("visit")(address)
    expect(bench.summary).to_contain_text("(101/18)")
    expect(bench.page.locator(".token-keyword").first).to_be_visible()


def test_from_a_git_url(request):
    rondel = install("--no-deps", f"git+{release('source', 'v1')}@v1")
    # The wheel's test installs the dependencies. Here they are borrowed, and Rondel's own copy comes first.
    packages = borrow_dependencies()
    assert str(packages) in run(program("python"), "-c", "import rondel; print(rondel.__file__)")
    runs_the_examples(rondel)
    with served(command=[program("rondel")]) as address:
        shows_odds(request, address)


def test_without_npm_the_rest_still_installs(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", f"http://127.0.0.1:{closed.getsockname()[1]}")
    Path("source/web/package-lock.json").write_text(
        (ROOT / "web/package-lock.json").read_text("utf-8").replace('"version": "', '"version": "0')
    )
    rondel = install("--no-deps", "./source")
    borrow_dependencies()
    assert "mean 7" in rondel("odds", "2d6")
    with pytest.raises(AssertionError, match="page was not built"):
        rondel("workbench", "--no-browser")


def test_from_a_wheel_a_pack_goes_from_its_author_to_a_friend(request):
    run(*PIP, "wheel", "--no-deps", "./source")
    [wheel] = Path().glob("rondel-*.whl")
    rondel = install(wheel)
    # The help imports every command, and so finds a dependency that is not declared.
    assert "odds" in rondel("--help")
    runs_the_examples(rondel)

    rondel("new", "hooks", "--game", "xorveil")
    Path("hooks/barbed.rules").write_text(BARBED)
    assert rondel("test", "hooks").endswith("2 passed, 0 failed\n")
    rondel("pack", "hooks", "-o", "hooks.zip")
    authors = json.loads(rondel("odds", "hooks:Barbs", "--json"))["results"]
    remove_tree("hooks")
    assert "Barbed: hit.damage += 1" in rondel("show", "hooks.zip", "hit")
    rondel("doc", "hooks.zip", "-o", "book")
    assert 'id="tag-barbed"' in Path("book/index.html").read_text("utf-8")

    Path("server/drills").mkdir(parents=True)
    Path("server/drills/pack.toml").write_text('name = "drills"\nversion = "1.0.0"\n')
    Path("server/drills/drills.rules").write_text("setting drill_bonus = 10\n")
    url = release("server/drills", "v1.0.0")

    def friend(*args):
        return rondel(*args, folder="table", person="friend")

    rondel("new", "table", "--game", "xorveil", person="friend")
    drilled = "    report drilled = foe.total_damage + drill_bonus\n"
    Path("table/main.rules").write_text(f"scenario Ours:\n{ATTACK}{drilled}")
    friend("add", "../hooks.zip")
    friend("add", url, "--tag", "v1.0.0")
    remove_tree("server")
    friends = json.loads(friend("odds", "main.rules", "--json"))["results"]
    assert friends["damage"] == authors["damage"]
    assert Fraction(friends["drilled"]["mean"]) == 7 + 1 + 10

    releases_twice(rondel)

    rondel("workbench", "--export-file", "bench.html")
    shows_odds(request, Path("bench.html").absolute().as_uri())
    with served(command=[program("rondel")]) as address:
        shows_odds(request, address)
