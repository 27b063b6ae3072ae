"""A small game whose best play is known, and rules to add to it."""

ARENA = """
kind blade:
    edge: number = 0

kind hero:
    life: number = 20
    active holds: list of blade

function foe(who: hero) = first(each in every hero where each != who) otherwise who

action kind deed(who: hero)

action strike(who: hero with blade) is deed:
    value harm = blade.edge
    step land: foe(who).life -= max(0, roll d6 + harm)

procedure turn(who: hero):
    who may choose next from every deed of who
    if next != none: do next

tactic Hit:
    prefer strike by 5

procedure bout(one: hero, two: hero) gives hero or none:
    let line = [one, two] if roll d2 == 1 else [two, one]
    repeat 30 times:
        for who in line:
            if one.life > 0 and two.life > 0: do turn(who)
    return one if two.life <= 0 else two if one.life <= 0 else none

scenario Bout:
    input tags: list of tag on blade = []
    let ann = hero with name = "Ann", holds = [blade with tags = tags]
    let bob = hero with name = "Bob", holds = [blade]
    report winner = bout(ann, bob)
"""

SMASH = """
action smash(who: hero) is deed:
    foe(who).life -= roll d6 + 3
"""

NAP = """
action nap(who: hero) is deed:
    say "{who} naps."
"""

# Two turns do 3.5 + 9, against 7. Winding up twice adds nothing.
WIND_UP = """
extend kind hero:
    wound_up: yes/no

action wind_up(who: hero) is deed:
    who.wound_up = true

rule Follow Through:
    strike.harm += 9 when who.wound_up
    after strike: who.wound_up = false
"""

# Neither action is of any use without the other.
GUN = """
extend kind hero:
    shots: number = 0

action load(who: hero) is deed:
    who.shots = 1

action shoot(who: hero) is deed:
    requires who.shots > 0 else "Empty."
    who.shots -= 1
    foe(who).life -= 8 + roll d6
"""

# At full life the one potion is wasted.
POTION = """
extend kind hero:
    potions: number = 1

action drink(who: hero) is deed:
    requires who.potions > 0 else "None left."
    who.potions -= 1
    who.life = 20
"""

WINDING = """
tag Winding on blade:
    turns: number = 0
    action crank(who: hero) is deed: turns = min(turns + 1, 2)
    strike.harm += 20 when turns == 2
    after strike: turns = 0
"""

# The chooser has no name that a tactic could use.
BLOCK = """
enum stance: open, closed

procedure brace(struck: list of hero) gives number:
    let who = struck[1]
    who chooses posture from every stance
    return 2 if posture == closed else 0

rule Bracing:
    after strike: foe(who).life += brace([foe(who)])
"""

RISKY = """
tag Risky on blade:
    after strike:
        who may: who.life -= 2
"""

# A crouching hero takes nothing, and whoever strikes them is hurt.
CROUCH = """
extend kind hero:
    crouching: yes/no

action crouch(who: hero) is deed:
    who.crouching = true

rule Spikes:
    before turn: who.crouching = false
    instead of strike.land when foe(who).crouching: who.life -= 5
"""

HANDS = """
enum sign: rock, paper, scissors

kind player:
    luck: number = 0

procedure pick(who: player) gives sign:
    who chooses hand from every sign
    return hand

scenario Hands:
    let ann = player with name = "Ann"
    let bob = player with name = "Bob"
    let lead = mod(position(pick(ann)) - position(pick(bob)) + 3, 3)
    if lead == 0: lead = roll d2
    report winner = ann if lead == 1 else bob
"""

GROUND = """
tag Extra X on blade:
    strike.harm += X

scenario Proving Ground:
    input yardstick = 0 "harm"
    input tags: list of tag on blade = []
    let ann = hero with name = "Ann", holds = [blade with tags = tags]
    let bob = hero with name = "Bob", holds = [blade]
    if yardstick != 0: give Extra yardstick to ann.holds[1]
    report winner = bout(ann, bob)
    report bearer = ann
"""

TAGS = """
tag Keen on blade:
    strike.harm += 2

tag Blunt on blade:
    strike.harm -= 1

tag Dud on blade:
    strike.harm += 5 when who.life > 100

tag Swingy X: dice on blade:
    strike.harm += roll X

tag Lucky on hero:
    strike.harm += 1
"""
