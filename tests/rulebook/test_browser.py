"""The pages as Chromium lays them out."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CHROMIUM = shutil.which("chromium")

# The pages run no script, so another page frames them at the width of a phone and measures them.
PROBE = """<!doctype html>
<iframe src="out/index.html" width="360" height="640"></iframe>
<iframe src="out/cards.html" width="360" height="640"></iframe>
<output></output>
<script>
onload = () => {
  const [book, cards] = [frames[0].document, frames[1].document];
  const source = book.querySelector("#tag-rend details");
  const folded = !source.querySelector("pre").checkVisibility();
  book.querySelectorAll("details").forEach(each => each.open = true);
  const boxes = [...cards.querySelectorAll(".card")].map(card => card.getBoundingClientRect());
  document.querySelector("output").textContent = JSON.stringify({
    folded,
    source: source.innerText,
    overflow: [book, cards].map(page => page.documentElement.scrollWidth - page.documentElement.clientWidth),
    sizes: boxes.map(box => [box.width, box.height].map(pixels => Math.round(pixels * 25.4 / 96))),
  });
};
</script>
"""


def chromium(page, *flags):
    command = [
        *(CHROMIUM, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"),
        *(f"--user-data-dir={Path('profile').resolve()}", *flags, Path(page).resolve().as_uri()),
    ]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8", timeout=120).stdout


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="chromium is not on PATH")
def test_a_game_fits_a_phone_and_its_cards_print_nine_to_a_page(rondel, write):
    cards = rondel("doc", "xorveil", "-o", "out", "--json").json["cards"]
    dom = chromium(write("probe.html", PROBE), "--allow-file-access-from-files", "--dump-dom")
    seen = json.loads(re.search("<output>(.*?)</output>", dom)[1])
    assert seen["folded"]
    assert "tag Rend on weapon:" in seen["source"]
    assert seen["overflow"] == [0, 0]
    assert cards > 9
    assert seen["sizes"] == [[63, 88]] * cards

    chromium("out/cards.html", "--print-to-pdf=cards.pdf")
    assert len(re.findall(rb"/Type\s*/Page\b", Path("cards.pdf").read_bytes())) == -(-cards // 9)
