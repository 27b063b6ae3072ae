import pytest

RULE = "tag New on weapon:\n    "
PLAY = 'test "a":\n    let hero = Raider\n    let axe = weapon\n    '


def offered(editor, folder, marked):
    return editor.ask("textDocument/completion", **editor.type(folder / "new.rules", marked))


def names(items):
    return {item["label"] for item in items if item["kind"] != 14}


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("weapon Axe:\n    tags ‸", {"Rend", "Sharp"}),
        ("shield Buckler:\n    tags Sharp 1, ‸\n", {"Rend", "Sharp", "Wall"}),
        ("fighter Chief:\n    tags Q‸\n    armor = 1\n", {"Quick Feet"}),
        ("extend weapon Sword of Dawn:\n    tags ‸", {"Rend", "Sharp"}),
        ("weapon Axe:\n    ‸", {"damage", "name"}),
        ("fighter Chief:\n    hands = [S‸", {"Sword of Dawn"}),
        ("tag New on ‸", {"thing", "weapon", "shield", "fighter"}),
        (RULE + "‸", {"strike", "reach"}),
        (RULE + "strike.‸", {"attacker", "weapon", "target", "damage", "soak"}),
        (RULE + "strike.da‸mage += 1 # note", {"attacker", "weapon", "target", "damage", "soak"}),
        (RULE + "after strike.‸", {"locate", "throw", "wound"}),
        (RULE + 'instead of strike.‸\n        say "a"\n', {"locate", "throw", "wound"}),
        (RULE + "strike.soak += 1 as ‸", {"attacker", "weapon", "target"}),
        (RULE + "strike.damage += 1 when target.‸", {"name", "hands", "armor", "wounds"}),
        (RULE + "strike.damage += max(1, (target.‸", {"name", "hands", "armor", "wounds"}),
        (RULE + "strike.damage += target.‸\n    after (\n", {"name", "hands", "armor", "wounds"}),
        (RULE + "strike requires attacker.‸", {"name", "hands", "armor", "wounds"}),
        (RULE + "strike.damage += 1\n        when weapon.‸", {"name", "damage"}),
        (RULE + "strike.damage += 1 when weapon has ‸", {"Rend", "Sharp", "Wall", "New"}),
        (RULE + "counts as ‸", {"Rend", "Sharp"}),
        (RULE + "after strike:\n        if target.‸", {"name", "hands", "armor", "wounds"}),
        (RULE + "after strike:\n        give ‸ to target", {"Quick Feet"}),
        (RULE + 'after strike:\n        say "😀 {weapon.‸', {"name", "damage"}),
        (RULE + "strike.damage += target.armor[location.‸]", {"legs", "body", "head"}),
        ("tactic Calm:\n    prefer strike.‸", {"spot"}),
        (PLAY + "let foe = fighter with ‸", {"name", "hands", "armor", "wounds"}),
        (PLAY + "let big = weapon with tags = [S‸", {"Rend", "Sharp"}),
        (PLAY + "do ‸", {"strike"}),
        ("‸", {"thing", "weapon", "shield", "fighter"}),
        ("table cover by location:\n    legs: 1\n    ‸", {"legs", "body", "head"}),
        ("# strike.‸", set()),
        (RULE + '"A strike.‸', set()),
    ],
)
def test_only_the_names_that_fit_are_offered(editor, folder, marked, expected):
    assert names(offered(editor, folder, marked)) == expected


@pytest.mark.parametrize(
    ("marked", "present", "absent"),
    [
        ("‸", {"tag", "test", "action", "extend"}, {"let", "when"}),
        (RULE + "‸", {"after", "instead of", "stacks"}, {"let", "rolls", "tag"}),
        (RULE + "after strike:\n        ‸", {"let", "give", "attacker"}, {"after", "stacks", "legs"}),
        (RULE + "strike.damage += 1 ‸", {"when", "as"}, {"let", "attacker"}),
        (
            RULE + "strike.damage += ‸",
            {"dice", "threshold", "reach", "max", "roll"},
            {"soak", "when", "Rend"},
        ),
        (RULE + "strike.damage += target.armor[‸", {"legs", "spot"}, {"let"}),
        (PLAY + "‸", {"rolls", "expect", "hero"}, {"input", "step"}),
        (PLAY + "let foe = ‸", {"fighter", "Raider", "hero"}, {"Headhunter"}),
        ("kind boat:\n    crew: list of ‸", {"fighter", "number", "location"}, {"strike"}),
        ("function double(size: number) = 2 * ‸", {"size", "threshold"}, {"let"}),
        ("use ‸", {"core"}, {"tag"}),
    ],
)
def test_the_offer_depends_on_the_place(editor, folder, marked, present, absent):
    labels = {item["label"] for item in offered(editor, folder, marked)}
    assert present <= labels
    assert not absent & labels


@pytest.mark.parametrize("typed", ["S", "Sword ", "Sword o", "Sword of D", "`Sw"])
def test_a_name_with_spaces_replaces_all_that_was_typed(editor, folder, typed):
    marked = f"fighter Chief:\n    hands = [{typed}‸]\n"
    (item,) = offered(editor, folder, marked)
    assert editor.edited(marked.replace("‸", ""), [item["textEdit"]]).endswith("[Sword of Dawn]\n")


def test_an_item_carries_its_own_type_and_text(editor, folder):
    field = {i["label"]: i for i in offered(editor, folder, RULE + "strike.soak += weapon.‸")}["damage"]
    value = {i["label"]: i for i in offered(editor, folder, RULE + "strike.‸")}["soak"]
    assert field["detail"] == "field damage: number"
    assert "Added to the dice." in field["documentation"]["value"]
    assert "What the armour stops." in value["documentation"]["value"]
