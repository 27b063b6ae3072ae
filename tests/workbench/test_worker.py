"""What the page is answered, without a browser."""

import base64
import io
import json
import random
import zipfile

import pytest

import rondel
from rondel.api import builder
from rondel.api.gallery import gallery
from rondel.api.starter import games, starter_rules
from rondel.workbench.lessons import lessons
from rondel.workbench.worker import receive
from workbench.bench import EXAMPLE, ROOT

GALLERY = list(gallery())


def answers(op, text=None, **given):
    found, files = [], {"main.rules": text} if isinstance(text, str) else text or {}
    main = next((name for name in files if name.endswith(".rules")), "")
    request = {"id": 1, "op": op, "files": files, "main": main, "seed": 1, "values": {}, **given}
    receive(json.dumps(request), lambda line: found.append(json.loads(line)))
    return found


def ask(op, text=None, **given):
    last = answers(op, text, **given)[-1]
    return last["result"] if "result" in last else last["problems"][0]["message"]


@pytest.mark.parametrize("entry", GALLERY, ids=lambda entry: f"{entry['group']}: {entry['title']}")
def test_everything_in_the_gallery_checks_and_is_described(entry):
    assert [
        each for each in ask("panels.check", entry["files"])["problems"] if each["severity"] != "note"
    ] == []
    assert entry["about"]


def test_the_gallery_has_every_example():
    texts = {text for entry in GALLERY for text in entry["files"].values()}
    assert [
        path for path in (ROOT / "examples").rglob("*.rules") if path.read_text("utf-8") not in texts
    ] == []


def test_a_lesson_holds_all_the_rules_of_its_page():
    for lesson, page in zip(lessons(), ("tutorial.md", "cookbook.md"), strict=True):
        blocks = [part["rules"] for part in lesson["parts"] if part.get("rules")]
        assert len(blocks) == (ROOT / "docs" / page).read_text("utf-8").count("```rules")
        assert all(each["passed"] for each in ask("panels.tests", "\n".join(blocks)))


def test_every_option_of_every_control_can_be_picked():
    for path in "xorveil/strike.rules", "incunabuli/duel.rules", "beyond_the_veil/attack.rules":
        text = (ROOT / "examples" / path).read_text("utf-8")
        rules, scenario = rondel.loads(text), ask("panels.check", text)["scenarios"][0]
        picks = [{each["name"]: value} for each in scenario["inputs"] for value in each["options"].values()]
        assert len(picks) > 10
        assert [rules.scenario(None, values).values for values in picks] == picks


@pytest.mark.parametrize("game", [*games(), None])
def test_whatever_the_builder_offers_is_a_sound_tag(game):
    rules, chance = rondel.loads(starter_rules(game)), random.Random(1)
    for name in "new one", "Edge +1", 'Odd "`name`" {x}', "D6":
        picked = {}
        for at in range(5):
            step = builder.build(rules, name, picked, {}).steps[at]
            picked[step.name] = chance.choice(step.picks).code
        built = builder.build(rules, name, picked, {"change": 3, "condition": 2})
        assert {step.name: step.picked.code for step in built.steps} == picked
        assert rondel.loads(f"{starter_rules(game)}\n{built.text}").scenario().run(1).results


def test_the_builder_gives_a_tag_to_named_gear_and_refuses_a_taken_name():
    picks = {"picked": {"moment": "attack.damage"}, "numbers": {"change": 4}, "scenario": "Trial"}
    built = ask("panels.builder", starter_rules(None), name="Long", **picks)
    assert built["text"].endswith("extend weapon Spear:\n    tags Long\n")
    # A d8 against 1 armour.
    assert [built["trial"][each]["results"][0]["mean"] for each in ("before", "after")] == [3.5, 7.5]
    assert (
        "Piercing"
        in ask("panels.builder", starter_rules(None), name="Piercing", **picks)["faults"][0]["message"]
    )


@pytest.mark.parametrize("game", games())
def test_the_builders_first_offer_makes_a_difference(game):
    trial = ask("panels.builder", starter_rules(game), name="New", picked={}, numbers={})["trial"]
    assert trial["after"]["results"][0]["mean"] > trial["before"]["results"][0]["mean"]


def test_the_builder_finds_a_scenario_for_the_tag_and_gives_armour_to_its_wearer():
    text, asked = EXAMPLE.read_text("utf-8"), {"name": "New", "numbers": {}, "scenario": "One Blow"}
    unused = ask("panels.builder", text, picked={"gear": "main.Cleaver"}, **asked)
    assert "extend weapon Cleaver" in unused["text"]
    assert unused["trial"]["values"] == {"tags": "Cruel, New"}
    armour = ask("panels.builder", text, picked={"gear": "xorveil.outfit", "moment": "hit.armor"}, **asked)
    assert "hit.armor += 2 as target" in armour["text"]
    assert armour["trial"]["isGround"]


def test_the_coach_is_offered_a_goal_for_each_side():
    text = (ROOT / "examples/xorveil/skirmish.rules").read_text("utf-8")
    assert set(ask("table.seats", text)["goals"].values()) == {"winner=investigators", "winner=ambushers"}
    hint = answers("lab.coach", text, who="Surgeon")[-1]["problems"][0]["hint"]
    assert "`winner=investigators`, under goal" in hint


def test_odds_that_are_too_much_are_sampled_and_say_how_to_get_them_again():
    text = (ROOT / "examples/xorveil/duel.rules").read_text("utf-8")
    odds = ask("panels.odds", text)
    runs = int(odds["note"].split()[1].replace(",", ""))
    rounds = rondel.loads(text).scenario().sim(runs, seed=1).results["rounds"]
    assert (odds["method"], odds["results"][1]["mean"]) == ("sampled", rounds.mean.value)


@pytest.mark.parametrize("work", ["sim", "compare", "coach", "price"])
def test_a_partial_result_is_what_a_stop_would_give(work, monkeypatch):
    monkeypatch.setattr("rondel.lab.sampling._SECONDS_BETWEEN_PARTIALS", 0)
    duel, partials = rondel.load(ROOT / "examples/incunabuli/duel.rules").scenario(), []

    def stop_at_the_third(partial):
        partials.append(partial)
        if len(partials) == 3:
            raise KeyboardInterrupt

    options = {"seed": 1, "on_partial": stop_at_the_third}
    found = {
        "sim": lambda: duel.sim(**options),
        "compare": lambda: duel.compare("metres=2, 4", max_states=0, **options),
        "coach": lambda: duel.coach("Cuirassier", **options),
        "price": lambda: rondel.load(EXAMPLE).price(**options),
    }[work]()
    assert found.interrupted
    assert found == partials[-1]


def test_rules_that_are_not_on_disk_reach_nothing_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret").mkdir()
    (tmp_path / "secret/pack.toml").write_text('name = "secret"')
    (tmp_path / "secret/main.rules").write_text("setting password = 1")
    for path in "secret", (tmp_path / "secret").as_posix():
        files = {"pack.toml": f'name = "nosy"\ndependencies.secret.path = "{path}"', "main.rules": ""}
        assert "secret" in ask("panels.source", files, file="secret/main.rules")
        assert "password" not in str(answers("panels.source", files, file="secret/main.rules"))
    assert "not among the files" in ask("panels.source", "use core", file="secret/main.rules")
    assert "cannot be the name" in ask("panels.check", {"../x.rules": ""})


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["top/pack.toml", "top/a.rules", "__MACOSX/top/._a.rules"], {"pack.toml", "a.rules"}),
        (["a.rules", "b.rules", "photo.png"], {"a.rules", "b.rules"}),
        (["a/pack.toml", "a/a.rules", "b/pack.toml"], "x.zip holds several packs."),
        (["photo.png"], "x.zip holds no rules."),
    ],
)
def test_a_zip_as_people_make_it(entries, expected):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in entries:
            archive.writestr(name, 'name = "mine"' if name.endswith(".toml") else "")
    found = ask("files.read", name="x.zip", data=base64.b64encode(data.getvalue()).decode())
    assert (found if isinstance(found, str) else set(found)) == expected


def test_every_kind_of_question_at_the_table_can_be_answered_to_the_end():
    text = (ROOT / "tests/play/yard.rules").read_text("utf-8")
    name = rondel.loads(text).scenario_names[0]
    fight, kinds = ask("table.play", text, scenario=name, players=[], ownDice=True), set()
    while question := fight["question"]:
        kinds.add(question["kind"])
        for option, spaces in question["reach"]:
            ahead = ask("table.play", text, save=fight["save"], moves=[["answer", [option]]])["question"]
            assert spaces == ([each["space"] for each in ahead["options"]] if spaces else [])
        fight = ask("table.play", text, save=fight["save"], moves=[["answer", None]])
    assert kinds == {"choice", "space", "roll"}
    assert [line["text"] for line in fight["story"]] == [
        line.text for line in rondel.loads(text).resume(fight["save"]).story
    ]
