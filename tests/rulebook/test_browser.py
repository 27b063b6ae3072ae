"""The pages as Chromium lays them out."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from rondel import load
from systems import browser_path

EXAMPLES = Path(__file__).parents[2] / "examples"
PACKS = [
    *("beyond_the_veil", "incunabuli", "xorveil"),
    *sorted(str(manifest.parent) for manifest in EXAMPLES.rglob("pack.toml")),
]

MEASURE = """cards => cards.map(card => {
  const linesOf = element => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), found = [];
    while (walker.nextNode()) {
      const range = document.createRange();
      range.selectNode(walker.currentNode);
      if (walker.currentNode.data.trim()) found.push(...range.getClientRects());
    }
    return found;
  };
  const box = card.getBoundingClientRect(), footer = card.querySelector("footer").getBoundingClientRect();
  const strays = [...card.querySelectorAll("h2, p, dt, dd, footer span")].filter(block => {
    const own = block.getBoundingClientRect();
    if (own.left < box.left || own.right > box.right || own.bottom > box.bottom) return true;
    return linesOf(block).some(({ left, right, top, bottom }) => {
      const middle = (top + bottom) / 2;
      return left < own.left - 1 || right > own.right + 1 || middle < own.top || middle > own.bottom;
    });
  });
  const lines = [...card.querySelectorAll("h2, p, dl")].flatMap(linesOf);
  const top = Math.min(...lines.map(line => line.top));
  return {
    title: card.querySelector("h2").textContent,
    text: [...card.querySelectorAll("p, dl")].map(each => each.textContent).join(""),
    footer: card.querySelector("footer span").textContent,
    millimetres: [box.width, box.height].map(pixels => Math.round(pixels * 254 / 96) / 10),
    points: parseFloat(getComputedStyle(card).fontSize) * 0.75,
    strays: strays.map(each => each.textContent),
    reach: (Math.max(...lines.map(line => line.bottom)) - top) / (footer.top - top),
    cover: lines.reduce((sum, line) => sum + line.width * line.height, 0) / box.width / box.height,
  };
})"""


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path())
        yield browser.new_page(viewport={"width": 360, "height": 640})


def printed(page, book):
    """The cards of a book, which must all be whole, of one size, and nine to a sheet."""
    page.set_content(book.files["cards.html"])
    page.emulate_media(media="print")
    cards = page.eval_on_selector_all(".card", MEASURE)
    assert len(cards) == book.cards
    assert [(each["title"], each["millimetres"]) for each in cards if each["millimetres"] != [63, 88]] == []
    assert [stray for each in cards for stray in each["strays"]] == []
    for paper in ("A4", "Letter") if cards else ():
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == -(-len(cards) // 9)
    return cards


@pytest.mark.parametrize("pack", PACKS, ids=lambda pack: Path(pack).name)
def test_every_bundled_card_fits_and_is_filled(page, pack):
    cards = printed(page, load(pack).doc(everything=True))
    assert cards
    assert [each["title"] for each in cards if each["reach"] < 0.7 or each["cover"] < 0.12] == []
    assert [each["title"] for each in cards if each["points"] < 7.5 or "/" in each["footer"]] == []


SAMPLES = {
    "latin": "Mammoth Warhammer of Woe ",
    "capitals": "WOMBAT MOW ",
    "unbroken": "Donaudampfschiff",
    "cyrillic": "Широкий меч жреца ",
    "greek": "Ξίφος του ήρωα ",
    "chinese": "青龍偃月刀，關羽所用。",
    "arabic": "سيف دمشقي صقيل ",
    "hindi": "तेज़ धार वाली तलवार ",
    "emoji": "⚔🗡🛡 ",
}


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_any_text_fits_or_goes_on_to_another_card(page, write, sample):
    rules = "extend kind weapon:\n    lore: text\n"
    repeats = (1, 2, 3, 5, 8, 13, 21, 34, 150)
    for count in repeats:
        name, text = f"{count} {sample * min(count, 5)}".strip(), sample * count
        rules += f'tag `T{name}` on weapon:\n    "{text}"\n'
        rules += f'weapon `W{name}`:\n    "{sample}"\n    lore = "{text}"\n    tags `T{name}`\n'
    write("arena/more.rules", rules)
    cards = printed(page, load("arena").doc())
    for count in repeats:
        own = [each for each in cards if each["title"].startswith(f"W{count} ")]
        text = "".join("".join(each["text"].split()) for each in own)
        assert text.count("".join(sample.split())) == 1 + min(count, 5) + 2 * count
    assert own[0]["footer"] == f"Weapon · 1/{len(own)}"


@pytest.mark.parametrize("unfolded", [False, True])
def test_a_game_fits_a_phone(page, unfolded):
    files = load("xorveil").doc(unfolded=unfolded).files
    page.emulate_media(media="screen")
    for name in "cards.html", "index.html":
        page.set_content(files[name])
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert ("tag Rend on weapon:" in page.inner_text("#tag-rend")) is unfolded
