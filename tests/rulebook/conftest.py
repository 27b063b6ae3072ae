from pathlib import Path

import pytest

from cli.result import Result
from rondel.cli.main import invoke

GAME = """\
setting fist = d4 "A bare hand."
enum location: legs, body, head

table hit_location by d6:
    1 to 2: legs
    3 to 5: body
    6: head

kind weapon:
    die: dice = d6
    reach: number = 1
    jams: number

kind suit:
    armor: number per location

kind fighter:
    active hands: list of weapon
    active wears: suit or none
    energy: number = 3
    wounds: number

action kind deed(who: fighter):
    value cost = 1
    requires cost <= who.energy else "{who} is too tired."
    step pay:
        who.energy -= cost

action strike(attacker: fighter with weapon, target: fighter) is deed:
    "Hit someone."
    role onlookers = [who in every fighter where who != attacker and who != target]
    value cost = 2
    requires attacker != target else "{attacker} cannot strike {target}."
    always step recover:
        say "done"
    step locate gives spot: location:
        "Where it lands."
        attacker chooses spot from every location
    step throw gives dice = roll weapon.die
    value damage = sum(dice), at least 0 "Before armour."
    step wound:
        do injure(target, damage)

procedure injure(who: fighter, amount: number):
    "Record a wound."
    who.wounds += amount

tag Block +X (Z) on weapon:
    "A roll of {X} or more stops {Z}, or {Z * 2} from a {fist}."
    strike.damage -= Z as target when roll d6 >= X

tag Axe Edge on weapon:
    "Doubles damage."
    strike.damage *= 2

tag Barbed on weapon:
    "+1 damage."
    follows Cruel
    strike.damage += 1

tag Cruel on weapon:
    "+2 damage."
    strike.damage += 2
    deed.cost += 1 as who

weapon Buckler:
    "Small."
    die = fist
    tags Block +5 (2)

weapon Hook:
    reach = 2
    tags Axe Edge, Barbed, Cruel

weapon Long Hook is Hook:
    die = d8

suit Mail:
    armor = 2
    armor[body] = 4

suit Hooded Mail is Mail:
    armor[head] = 3

fighter Guard:
    hands = [Buckler]
"""

README = """\
# Arena

By the [makers](https://example.org/arena). See [the file](arena.rules).

## Rulings

| Point | Reading |
|---|---|
| Ties | The *defender* wins. |

## Credit

Invented.
"""

HOUSE = """\
replace tag Cruel on weapon:
    "+3 damage."
    strike.damage += 3

disable Axe Edge

extend table hit_location:
    4: head

extend kind fighter:
    luck: number "Rerolls left."

rule Mud:
    "Everything is dearer."
    deed.cost += 1

weapon Flail:
    tags Block +6 (1), Axe Edge
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files in a working folder that holds a game, `arena`, and a pack that changes it, `house`."""
    monkeypatch.chdir(tmp_path)

    def write(path, text):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text, "utf-8")
        return path

    write("arena/pack.toml", 'name = "arena"\nversion = "1.0.0"\n')
    write("arena/arena.rules", GAME)
    write("arena/README.md", README)
    write("arena/tests/cast.rules", "weapon Test Stick:\n    reach = 9\n")
    write(
        "house/pack.toml",
        'name = "house"\nversion = "1.0.0"\n[dependencies]\narena = { path = "../arena" }\n',
    )
    write("house/house.rules", HOUSE)
    return write


@pytest.fixture
def rondel(write, capsys):
    """Runs a command in this process."""
    return lambda *args: Result(invoke(args), *capsys.readouterr())
