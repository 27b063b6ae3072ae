import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rondel.base.markdown import escape

FILES = ["cards.html", "index.html", "rulebook.md"]
READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    """What a reader gets from a file of the book, be it HTML or Markdown."""

    def __init__(self, text):
        super().__init__()
        self.tags, self.ids, self.links, self.raw = set(), [], [], ""
        self.feed(text)
        self.text = " ".join(self.raw.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.ids += [value for name, value in attributes if name == "id"]
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.raw += data


def read(name, folder="out"):
    text = Path(folder, name).read_text("utf-8")
    return Page(READER.render(text) if name.endswith(".md") else text)


@pytest.fixture(params=["index.html", "rulebook.md"])
def book(request, rondel):
    def book(*args):
        assert rondel("doc", *args, "-o", "out").status == 0
        return read(request.param)

    return book


def test_a_book_holds_the_whole_pack(book):
    page = book("arena")
    for wanted in (
        "Hit someone.",
        "The fighter cannot strike the target.",
        "legs 2, body 4, head 3",
        "A roll of X or more stops Z",
        "A roll of 5 or more stops 2, or 4 from a d4.",
        "3–5",
        "The defender wins.",
    ):
        assert wanted in page.text
    assert {"actions", "gear", "characters", "tags", "tables", "settings", "rulings"} <= set(page.ids)
    assert "#tag-block" in page.links
    assert "Test Stick" not in page.text


def test_a_homebrew_book_says_what_it_changes_and_explains_borrowed_tags(book):
    page = book("house")
    for wanted in (
        "Replaces Cruel",
        "+2 damage.",
        "+3 damage.",
        "Switches off Axe Edge",
        "luck (Rerolls left)",
    ):
        assert wanted in page.text
    assert "Adds a rule to Deed" in page.text
    assert "A roll of 6 or more stops 1" in page.text
    assert "thing-buckler" not in page.ids
    assert "thing-buckler" in book("house", "--all").ids


def test_a_player_is_not_told_how_tactics_weigh_their_options(book, write):
    helpers = 'function appeal(who: fighter) = 1 "Weighs it up."\nfunction heft(weapon) = 1 "How heavy."\n'
    users = "tactic Keen:\n    prefer strike by appeal(attacker)\n"
    users += "rule Weight:\n    strike.damage += heft(weapon)\n"
    write("arena/more.rules", helpers + users)
    assert [each for each in book("arena").ids if each.startswith("function")] == ["function-heft"]
    ids = book("arena", "--source").ids
    assert ids.index("function-heft") < ids.index("workings") < ids.index("function-appeal")


def test_a_book_opens_with_how_to_play_and_leaves_out_what_is_for_authors(book, write):
    sections = (
        "# Arena\n\nWelcome.",
        "## For authors\n\nSecret one.\n\n### Rulings on style\n\nSecret two.",
        "## How a *bout* goes\n\nTrade blows.\n\n### For developers\n\nSecret three.",
        "### Ties\n\nRoll off.",
        "## How to install\n\nUnzip it.",
    )
    write("arena/README.md", "\n\n".join(sections))
    page = book("arena")
    assert page.ids[:2] == ["play", "actions"]
    assert "How a bout goes Trade blows. Ties Roll off. Actions" in page.text
    assert "About Arena Welcome. How to install Unzip it." in page.text
    assert "Secret" not in page.text
    assert "rulings" not in page.ids
    assert book("house", "--all").ids[:2] == ["play-arena", "changes"]


def test_titles_read_as_words(book, write):
    rules = 'function max_hp() = 9 "The most HP. NO more, and no less."\n'
    rules += 'function is_no_match() = true "Outclassed."\nfunction rank_of(who: fighter) = 1 "Standing."\n'
    write("arena/more.rules", rules)
    text = book("arena").text
    for wanted in ("Max HP The most", "No match Outclassed.", "Rank Standing."):
        assert wanted in text


def test_refusals_and_costs_are_put_into_words(book, write):
    rules = """\
extend kind fighter:
    guarding: location
action feint(who: fighter, spot: location) is deed:
    value cost = 0
    requires who.guarding == head else "The guard is {who.guarding}."
    requires spot != legs else "There is no {spot} feint."
    requires spot != body else "{spot} is covered."
    requires who.energy > 1 else "Only {who.energy} left."
    say "feint"
tag Showy on fighter:
    feint.cost += 2
    strike.cost += 1
"""
    write("arena/more.rules", rules)
    text = book("arena").text
    for wanted in (
        "The guard is not head. · There is no such feint. · That spot is covered. · Only [energy] left.",
        "set by Showy, otherwise 0",
        "2, unless changed by Showy",
    ):
        assert wanted in text


def test_cards_spell_out_each_tag(rondel):
    assert rondel("doc", "house", "-o", "out", "--json").json["cards"] == 1
    cards = read("cards.html").text
    assert "Block +6 (1). A roll of 6 or more stops 1, or 2 from a d4." in cards
    assert "Axe Edge. Switched off." in cards


def test_a_card_takes_figures_apart_and_shows_a_zero_that_is_unusual(rondel, write):
    rules = (
        "record hold:\n    grip: number\n    slip: number\nextend kind weapon:\n    haft: hold = hold(0, 0)\n"
    )
    write("arena/more.rules", rules + "weapon Knife:\n    reach = 0\n    jams = 0\n    haft = hold(3, 1)\n")
    rondel("doc", "arena", "-o", "out")
    cards = read("cards.html").text
    assert "Knife Die d6 Reach 0 Haft: grip 3 Haft: slip 1 Weapon" in cards
    assert "Mail Armor: legs 2 Armor: body 4 Armor: head 2 Suit" in cards


@pytest.mark.parametrize("game", ["beyond_the_veil", "incunabuli", "xorveil"])
@pytest.mark.parametrize("flags", [[], ["--source"]])
def test_every_link_in_a_game_leads_somewhere(rondel, game, flags):
    assert rondel("doc", game, "-o", "out", *flags).status == 0
    for page in read("index.html"), read("rulebook.md"):
        inner = {link[1:] for link in page.links if link.startswith("#")}
        assert page.ids[0] == "play"
        assert "$ rondel" not in page.text
        assert len(inner) > 50
        assert len(page.ids) == len(set(page.ids))
        assert inner <= set(page.ids)
        assert "stdlib_rules" not in " ".join(re.findall(r"\S+\.rules:\d+", page.text))


def test_a_packs_text_stays_text(book, write):
    odd = "<img src=x> </pre></details> [a](b) *c* | &amp; ``` # d"
    write("odd/pack.toml", f'name = "odd"\ntitle = "<script>1</script>"\ndescription = "{odd}"\n')
    write(
        "odd/README.md",
        "<script>2</script>\n\n![pic](https://example.org/p.png) [go](javascript:x) [up](../a)",
    )
    rules = f'\ntag `<u>Odd` on weapon:\n    "{odd}"\nweapon `<u>|Club`:\n    "{odd}"\n    tags `<u>Odd`\n'
    write("odd/odd.rules", Path("arena/arena.rules").read_text() + rules)
    page = book("odd", "--source")
    for each in page, read("cards.html"):
        assert not each.tags & {"script", "img", "u"}
        assert odd in each.text
        assert "<u>|Club" in each.text
        assert [link for link in each.links if not link.startswith("#") and link not in FILES] == []
    assert page.text.count(odd) >= 5
    assert "<script>2</script>" in page.text


def test_a_readme_keeps_only_its_links_to_the_web(book):
    page = book("arena")
    assert "https://example.org/arena" in page.links
    assert "arena.rules" not in page.links
    assert "See the file." in page.text


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.text(" \n\t\\`*_[]()<>&|~#!-+=.:/;12aw", min_size=1).filter(str.strip))
def test_escaped_markdown_is_one_plain_paragraph(text):
    page = Page(READER.render(escape(text)))
    assert page.tags == {"p"}
    assert page.text == " ".join(text.split())


def test_source_is_there_only_when_asked_for(book):
    for code in "arena/arena.rules:", "strike.damage *= 2":
        assert code not in book("arena").text
        assert code in book("arena", "--source").text


def test_a_zip_gives_the_same_book_as_its_folder(rondel):
    shutil.make_archive("shared", "zip", ".", "arena")
    assert rondel("doc", "arena", "-o", "one").status == rondel("doc", "shared.zip", "-o", "two").status == 0
    assert [Path("one", name).read_bytes() for name in FILES] == [
        Path("two", name).read_bytes() for name in FILES
    ]


def test_an_untouched_book_is_renewed_and_other_files_are_kept(rondel, write):
    write("out/notes.txt", "mine")
    rondel("doc", "arena", "-o", "out")
    write("arena/more.rules", "weapon Pike:\n    reach = 3\n")
    written = rondel("doc", "arena", "-o", "out", "--json").json["files"]
    assert sorted(Path(path).name for path in written) == FILES
    assert "Pike" in read("index.html").text
    assert Path("out/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", FILES)
def test_someone_elses_file_is_not_overwritten(rondel, write, name):
    write(f"out/{name}", "mine")
    result = rondel("doc", "arena", "-o", "out")
    assert result.status == 1
    assert name in result.err
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {name: "mine"}


def test_an_edited_book_is_not_overwritten(rondel, write):
    rondel("doc", "arena", "-o", "out")
    edited = Path("out/rulebook.md").read_text("utf-8").replace("Hit someone.", "Hit anyone.")
    write("out/rulebook.md", edited)
    assert rondel("doc", "arena", "-o", "out").status == 1
    assert Path("out/rulebook.md").read_text("utf-8") == edited


def test_a_file_is_not_taken_for_the_folder(rondel, write):
    result = rondel("doc", "arena", "-o", write("out", "mine"))
    assert result.status == 1
    assert "is a file" in result.err
