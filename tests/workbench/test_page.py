"""The page in Chromium, in both its homes."""

import json
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from rondel.workbench import npm
from workbench.bench import EXAMPLE, ROOT, fragment, rondel

RULE = "hit.damage += 2 when 6 in dice"
# Two dice less 2 armour average 5, and 11 rolls in 36 have a 6.
PLAIN, CRUEL, CRUELLER = "mean 5,", "(101/18)", "(71/12)"
YARD = (ROOT / "tests/play/yard.rules").read_text("utf-8")


def squeezed(text):
    return " ".join(text.split())


def test_the_odds_follow_the_text_and_the_controls(bench):
    expect(bench.summary).to_contain_text(CRUEL)
    bench.retype(RULE, "hit.damage += 3 when 6 in dice")
    expect(bench.summary).to_contain_text(CRUELLER)
    expect(bench.page.locator(".summary.series-1")).to_contain_text(CRUEL)
    assert bench.page.locator("canvas").evaluate("(chart) => chart.toDataURL().length") > 5_000

    bench.retype("hit.damage += 3", "hit.damage += 3 when")
    expect(bench.page.locator(".broken")).to_contain_text("from before")
    expect(bench.summary).to_contain_text(CRUELLER)
    bench.page.keyboard.insert_text(" 6 in dice")
    expect(bench.page.locator(".broken")).to_have_count(0)

    bench.button("Remove Cruel").click()
    expect(bench.summary).to_contain_text(PLAIN)
    expect(bench.page.locator(".summary.series-1")).to_contain_text("Before, with tags = [Cruel]:")
    bench.field("compare with").select_option("armor")
    bench.field("other armor").fill("0")
    expect(bench.page.locator(".summary.series-1")).to_contain_text("armor = 0: mean 7,")


def test_results_equal_the_command_lines(bench):
    values = {"tags": "Cruel, Sharp 1, Dire", "armor": "4", "grade": "heavy"}
    target = [EXAMPLE, *(f"--set={name}={value}" for name, value in values.items())]
    bench.open(EXAMPLE.read_text("utf-8"), values=values, seed=7)
    printed = rondel("odds", *target)
    expect(bench.summary).to_have_text(squeezed(re.search(r"damage: (.*?)\n +percentiles", printed, re.S)[1]))
    bench.page.get_by_text("Every figure").click()
    rows = [squeezed(row) for row in bench.page.locator("tbody tr").all_inner_texts()]
    assert rows == [squeezed(row) for row in re.findall(r"^ +(\d+(?: +\S+%){3})", printed, re.M)]

    bench.show("Story")
    told = rondel("run", *target, "--seed=7").split("\n\n")[1].splitlines()
    expect(bench.page.locator(".trace li")).to_have_text(
        [re.sub(r" +\S+\.rules:\d+$", "", each) for each in told]
    )

    bench.show("Lab")
    bench.field("runs").fill("500")
    bench.button("Start").click()
    mean = re.search(r"damage: (mean .*)", rondel("sim", *target, "--seed=7", "--runs=500"))[1]
    expect(bench.summary).to_have_text(mean)

    bench.button("Compare").click()
    bench.field("vary").fill("armor=0, 5")
    bench.button("Start").click()
    compared = json.loads(rondel("compare", *target[:2], target[3], "--vary=armor=0, 5", "--json"))
    means = [f"{int(n) / int(d):.2f}" for n, d in (cell["figure"].split("/") for cell in compared["cells"])]
    expect(bench.page.locator(".found tbody td:nth-of-type(1)")).to_have_text(means)

    bench.show("Dice")
    bench.field("dice").fill("2d20kh1")
    expect(bench.summary).to_contain_text("(553/40)")


def test_the_editor_has_the_language_server(bench):
    page = bench.page
    expect(page.locator(".token-keyword", has_text="scenario")).to_be_visible()
    page.locator(".token-type", has_text="Cleaver").hover()
    expect(page.locator(".cm-tooltip-hover")).to_contain_text("Made for the butcher's block.")

    bench.retype(RULE, "hit.damge   +=   2")
    expect(page.locator(".cm-lintRange-error")).to_have_text("damge")
    bench.button("Fixes").click()
    page.locator(".cm-panel-lint").get_by_role("button", name="Change to damage").click()
    expect(page.locator(".verdict")).to_have_text("No problems")
    bench.button("Tidy").click()
    expect(bench.editor).to_contain_text(re.compile(r"hit\.damage \+= 2"))

    bench.retype("hit.damage += 2", "hit")
    page.keyboard.type(".dice_c")
    page.get_by_role("option", name="dice_count").click()
    page.keyboard.insert_text(" += 1")
    expect(bench.summary).to_contain_text("(17/2)")

    for key in "Shift+Home", "Escape", "Tab":
        page.keyboard.press(key)
    expect(bench.editor).not_to_be_focused()

    page.once("dialog", lambda asking: asking.accept("more"))
    bench.button("New file").click()
    expect(bench.button("pack.toml")).to_be_visible()
    bench.editor.click()
    page.keyboard.insert_text("weapon Hook:\n    tags Cruel")
    expect(page.locator(".token-type", has_text="Hook")).to_be_visible()
    page.keyboard.press("F12")
    expect(bench.button("first_tag.rules")).to_have_attribute("aria-current", "true")
    expect(page.locator(".cm-activeLine")).to_contain_text("tag Cruel on weapon")
    expect(page.locator(".verdict")).to_have_text("No problems")


def test_a_story_and_a_test_lead_to_their_rules_and_the_book_follows(bench):
    page = bench.page
    bench.show("Story")
    page.get_by_role("button", name="roll 2d6").click()
    expect(page.locator(".cm-activeLine")).to_contain_text("roll (dice_count)d6")
    expect(page.locator(".files")).to_contain_text("attacks.rules (read only)")
    page.get_by_role("button", name="Cruel: damage").click()
    expect(page.locator(".cm-activeLine")).to_contain_text(RULE)

    bench.show("Tests")
    expect(page.locator(".fired")).to_have_text([RULE])
    bench.retype(RULE, "hit.damage += 2 when 1 in dice")
    expect(page.get_by_role("heading", name="0 passed, 1 failed")).to_be_visible()
    expect(page.locator(".inside")).to_contain_text("Cruel does not fire")

    bench.show("Book")
    bench.retype("Made for the", '"Never washed."')
    book = page.frame_locator("iframe")
    expect(book.get_by_text("Never washed.", exact=True)).to_be_visible()
    book.get_by_role("link", name="Gear cards").click()
    expect(book.locator(".card")).to_contain_text(["Cleaver"])


def test_the_builder_writes_a_tag_and_shows_what_it_does(bench):
    bench.button("Remove Cruel").click()
    bench.show("Builder")
    bench.field("What is it called?").fill("grim edge")
    bench.field("The number in the change").fill("3")
    bench.field("When?").select_option(label="There is a … among the dice")
    expect(bench.summary).to_have_text(re.compile(r"With Grim Edge: .*\(71/12\)"))
    expect(bench.page.locator(".summary.series-1")).to_contain_text(PLAIN)
    bench.button("Add to my rules").click()
    expect(bench.editor).to_contain_text("hit.damage += 3 when 6 in dice")
    expect(bench.field("compare with")).to_be_visible()
    expect(bench.summary).to_contain_text(CRUELLER)


def test_work_survives_a_reload_a_second_tab_and_a_link(bench, visit):
    bench.retype(RULE, "hit.damage += 3 when 6 in dice")
    bench.page.reload()
    expect(bench.summary).to_contain_text(CRUELLER)
    second = bench.another_tab()
    second.retype("Made for the", '"From the second tab."')
    expect(bench.editor).to_contain_text("From the second tab.")
    expect(bench.editor).to_contain_text("+= 3")
    second.page.close()

    bench.field("armor").fill("0")
    bench.show("Story")
    bench.field("seed").fill("42")
    friend = visit(bench.link())
    expect(friend.summary).to_contain_text("(95/12)")
    friend.show("Story")
    expect(friend.field("seed")).to_have_value("42")

    mine = json.loads(
        bench.page.evaluate("localStorage[Object.keys(localStorage).find((k) => /project/.test(k))]")
    )
    bench.open("setting theirs = 1", title="First tag", id=mine["id"], changed=1)
    bench.retype("setting theirs", "setting theirs = 2")
    bench.button("Open").click()
    expect(bench.page.locator(".own")).to_have_count(2)
    bench.page.locator(".own .tile").last.click()
    expect(bench.editor).to_contain_text("From the second tab.")


def test_a_sheet_comes_in_and_goes_out(bench, tmp_path):
    sheet = tmp_path / "My Gear.csv"
    told = bench.page.get_by_role("dialog").get_by_role("status")

    def bring(rows):
        sheet.write_text("Name;Damage;Tags\n" + rows, "utf-16")
        bench.field("Import a sheet").set_input_files(sheet)

    bench.button("Sheets").click()
    expect(bench.field("each row is a")).to_have_value("weapon")
    bring("Épée +1;lots;\n")
    expect(told).to_contain_text("Row 2, column B (Damage)")
    bring("Épée +1;2;cruel, sharp 1\n")
    expect(told).to_contain_text("Wrote my_gear.rules: 1 row")
    expect(bench.editor).to_contain_text("weapon `Épée +1`:")
    workbook = bench.downloaded("Export as .xlsx", tmp_path)
    rows = [("name", "damage", "tags"), ("Épée +1", 2, "Cruel, Sharp 1")]
    assert list(openpyxl.load_workbook(workbook).active.values) == rows

    bench.field("Import a sheet").set_input_files(workbook.rename(tmp_path / "My Gear.xlsx"))
    expect(bench.editor).to_contain_text("Made from My Gear.xlsx")
    bench.button("Close").click()
    bench.retype("damage = 2", "damage = 3")
    bench.button("Sheets").click()
    bring("Club;1;\n")
    expect(told).to_contain_text("has been edited since")
    expect(bench.editor).to_contain_text("damage = 3")


def test_a_zip_goes_out_and_files_come_in(bench, tmp_path):
    bench.button("Share").click()
    assert bench.downloaded("Download first_tag.rules", tmp_path).read_bytes() == EXAMPLE.read_bytes()
    archive = bench.downloaded("Download all as a zip", tmp_path)
    assert "1 passed" in rondel("test", archive)
    bench.button("Close").click()

    rondel("pack", ROOT / "examples/homebrew/xorveil_truce", "-o", tmp_path / "truce.zip")
    bench.pick_files(tmp_path / "truce.zip")
    expect(bench.button("truce.rules")).to_be_visible()
    expect(bench.page.locator(".verdict")).to_have_text("No problems")

    (tmp_path / "notepad.rules").write_text(
        "scenario Épée:\r\n    report n = roll d4\r\n", "utf-16", newline=""
    )
    bench.pick_files(tmp_path / "notepad.rules")
    expect(bench.field("scenario")).to_have_value("Épée")
    expect(bench.summary).to_contain_text("(5/2)")
    (tmp_path / "cut.zip").write_bytes(archive.read_bytes()[:200])
    bench.pick_files(tmp_path / "cut.zip")
    expect(bench.warnings).to_contain_text("cut.zip is damaged")


def test_a_fight_is_played_on_the_map_and_goes_on_in_a_terminal(bench, tmp_path):
    page, skirmish = bench.page, ROOT / "examples/incunabuli/skirmish.rules"
    bench.open({"skirmish.rules": skirmish.read_text("utf-8")})
    bench.show("Table")
    bench.button("Start the fight").click()
    picture = page.locator(".map svg")

    def play_until(selector):
        expect(picture).to_be_visible()
        bench.settle()
        while not page.locator(selector).count():
            page.locator(".asking .main").click()
            bench.settle()

    play_until(".offer")
    before, offer = picture.get_attribute("aria-label"), page.locator(".offer:not(.far)").first
    space = f"at {offer.get_attribute('data-space').replace(',', ', ')}[;.]"
    assert not re.search(space, before)
    offer.dispatch_event("click")
    expect(picture).to_have_attribute("aria-label", re.compile(space))
    page.reload()
    expect(picture).to_have_attribute("aria-label", re.compile(space))
    for _ in range(2):
        bench.settle()
        bench.button("Undo").click()
    expect(picture).to_have_attribute("aria-label", before)

    play_until(".token.target.theirs")
    lines = page.locator(".log > div")
    told = lines.count()
    page.locator(".token.target.theirs").first.click()
    if bench.button("Show the odds").count():
        bench.button("Show the odds").click()
        page.locator(".options .odds", has_text="hits").first.click()
    expect(lines.nth(told)).to_be_attached()
    bench.settle()

    saved = bench.downloaded("Save", tmp_path)
    (tmp_path / "skirmish.rules").write_bytes(skirmish.read_bytes())
    ended = json.loads(rondel("play", saved, "--json", input="auto\n"))
    saved = bench.downloaded("Save", tmp_path)
    page.once("dialog", lambda asking: asking.accept())
    bench.button("Leave").click()
    bench.field("Open a saved fight").set_input_files(saved)
    expect(picture).to_be_visible()
    bench.settle()
    expect(page.locator(".playing .notice")).to_have_count(0)
    bench.button("Play it out").click()
    expect(page.get_by_role("heading", name="The fight is over")).to_be_visible()
    for line, text in zip(lines.all_inner_texts(), ended["story"], strict=True):
        assert line.startswith(text)


def test_long_work_streams_and_stops(bench):
    bench.open((ROOT / "examples/incunabuli/duel.rules").read_text("utf-8"))
    bench.show("Lab")
    bench.field("runs").fill("100000000")
    bench.button("Start").click()
    note = bench.page.locator(".found .note", has_text="Sampled")
    expect(note).not_to_have_text(note.inner_text())
    bench.button("Stop").click()
    expect(bench.page.locator(".found")).to_contain_text("Stopped early: this is what was done")

    bench.button("Coach").click()
    bench.button("Start").click()
    expect(bench.page.locator(".found")).to_contain_text(re.compile(r"Played [\d,]+ fights"))
    bench.open(EXAMPLE.read_text("utf-8"), title="Cruel")
    bench.button("Price").click()
    bench.button("Start").click()
    expect(bench.page.locator(".found progress[value]")).to_be_visible()
    bench.button("Stop").click()


def test_endless_rules_never_freeze_the_page(bench):
    endless = "scenario Spin:\n    let n = 0\n    while true: n += 1\n    report total = n\n"
    bench.open(endless)
    bench.show("Story")
    bench.button("Stop").click()
    expect(bench.page.locator(".panel")).to_contain_text("Stopped.")
    bench.button("Try again").click()
    bench.retype("while true", "n += 4")
    expect(bench.page.locator(".outcome")).to_have_text("total: 4")

    # A browser's stack is small, and must still hold all the calls that the language allows.
    deep = "function down_{}(n: number) gives number = 0 if n == 0 else 1 + down_{}(n - 1)\n"
    ring = "".join(deep.format(at, (at + 1) % 25) for at in range(25))
    bench.open(f"{ring}scenario Deep:\n    input n = 1900\n    report total = down_0(n)\n", title="Deep")
    expect(bench.page.locator(".outcome")).to_have_text("total: 1900")
    bench.field("n").fill("-1")
    expect(bench.page.locator(".panel .problems")).to_contain_text("limit of 2,000")


def test_a_dead_worker_is_replaced_and_nothing_is_lost(site, visit):
    bench = visit(site)
    bench.retype(RULE, "hit.damage += 3 when 6 in dice")
    expect(bench.page.locator(".token-keyword").first).to_be_visible()
    for worker in bench.page.workers:
        worker.evaluate("onmessage = () => reportError('out of memory')")
    bench.retype("Made for the", '"Still here." ?')
    expect(bench.page.locator(".cm-lintRange-error")).to_be_visible()
    bench.retype("Still here.", '"Still here."')
    bench.field("armor").fill("0")
    expect(bench.summary).to_contain_text("(95/12)")
    visit.faults[:] = [each for each in visit.faults if "out of memory" not in each]


def test_hostile_text_stays_text(bench, visit):
    page = bench.page
    evil = "<img src=x onerror=alert(1)></script><script>alert(1)</script>"
    said = f"{evil} [a link](javascript:alert(1)) ![a picture](http://rondel.invalid/x.png)"
    rules = f'{YARD}\ntag `{evil}` on blade:\n    "{said}"\n    after strike.aim: say "{said}"\n'
    rules += f'extend blade Sabre:\n    tags `{evil}`\ntest "{evil}":\n    expect 1 == 2\n'
    rules += f'scenario Hostile:\n    "{said}"\n    input word = "{evil}" "{said}"\n'
    rules += f'    let ann = duellist with name = "{evil}"\n'
    rules += "    let bob = duellist with team = away, at = point(1, 0)\n"
    rules += "    do strike(ann, ann.hands[1], bob)\n    report who = ann if roll d2 == 1 else bob\n"
    page.on("dialog", lambda alert: visit.faults.append(alert.message))
    bench.open({f"{evil.replace('/', '')}.rules": rules}, title=evil, scenario="Hostile")
    expect(page.locator(".verdict")).not_to_contain_text("error")
    for panel in "Odds", "Builder", "Story", "Tests", "Table":
        bench.show(panel)
        expect(page.locator(".panel")).to_contain_text(evil)
        bench.settle()
    bench.button("Start the fight").click()
    expect(page.locator(".sheet h3").first).to_contain_text(evil)
    bench.show("Book")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text(evil)
    bench.editor.press("ControlOrMeta+End")
    expect(page.locator(".token-keyword").first).to_be_visible()
    page.locator(".cm-line", has_text="tags `<img").get_by_text("onerror").hover()
    expect(page.locator(".cm-tooltip-hover")).to_contain_text("a link")
    for frame in page.frames:
        assert frame.locator("img[src], a[href^=javascript], body script:not([src])").count() == 0

    # Even markup that did get in would not run.
    page.evaluate("document.body.insertAdjacentHTML('beforeend', '<svg onload=\"window.ran = 1\">')")
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))"
    )
    assert page.evaluate("window.ran") is None
    assert any("Content Security Policy" in each for each in visit.faults)
    visit.faults[:] = [each for each in visit.faults if "inline" not in each]


def test_a_link_and_the_work_stored_by_release_1_1_still_open(local, visit):
    frozen = ROOT / "tests/compatibility/release_1_1"
    bench = visit(local + (frozen / "link.txt").read_text("utf-8").strip())
    expect(bench.summary).to_contain_text("(95/12)")
    stored = json.loads((frozen / "browser.json").read_text("utf-8"))
    bench.page.evaluate("(stored) => Object.assign(localStorage, stored)", stored)
    bench.open("setting other = 1")
    bench.button("Open").click()
    bench.page.locator(".own .tile").click()
    expect(bench.summary).to_contain_text("(95/12)")
    bench.show("Story")
    expect(bench.field("seed")).to_have_value("42")


def test_a_bad_link_is_explained_and_changes_nothing(local, visit):
    bench, good = visit(local), fragment({"a.rules": "setting n = 1"})
    for link, message in (
        (good[:-9], "damaged, or was cut short"),
        (good[:20] + good[20:24].swapcase() + good[24:], "damaged"),
        ("#hello", "damaged"),
        (fragment({"a.rules": 5}), "damaged"),
        (fragment({"a.rules": ""}, seed="1"), "damaged"),
        (fragment({"a.rules": "#" * 50_000_000}), "too much for a link"),
        ("#1." + "A" * 600_000, "too much for a link"),
        ("#2" + good[2:], "newer Rondel"),
    ):
        bench.page.goto(local + link)
        expect(bench.warnings).to_contain_text(message)
        expect(bench.editor).to_contain_text(RULE)
        bench.button("Dismiss").click()


def test_the_tutorial_opens_live(local, visit):
    bench = visit(local)
    bench.button("Learn").click()
    expect(bench.page.locator(".lesson")).not_to_contain_text("Notepad")
    bench.button("See this live").nth(2).click()
    expect(bench.summary).to_contain_text("(137/18)")
    bench.retype(RULE, "hit.damage += 3 when 6 in dice")
    bench.button("See this live").last.click()
    expect(bench.page.locator(".found tbody td:nth-of-type(1)")).to_have_text(
        ["7.00", "7.92", "7.83", "8.07"]
    )
    bench.page.locator(".lesson").get_by_role("link", name="cookbook").click()
    bench.button("Open this in the editor").nth(1).click()
    expect(bench.page.get_by_role("heading", name="1 passed, 0 failed")).to_be_visible()


@pytest.mark.parametrize(("width", "colours"), [(1360, "light"), (360, "dark")])
def test_every_screen_fits_and_passes_axe(local, visit, width, colours, tmp_path):
    bench = visit(local, color_scheme=colours)
    page = bench.page
    page.set_viewport_size({"width": width, "height": 760})
    page.evaluate(
        (npm.fetched("axe-core", ROOT / "web/package-lock.json", tmp_path) / "axe.min.js").read_text("utf-8")
    )

    def look():
        expect(page.locator("[aria-busy=true], .opening")).to_have_count(0)
        found = page.evaluate("axe.run({exclude: ['iframe']}, {preload: false})")["violations"]
        assert [
            (each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"]) for each in found
        ] == []
        spare = (
            "[...document.querySelectorAll('html, .panel, dialog')].map((e) => e.scrollWidth - e.clientWidth)"
        )
        assert set(page.evaluate(spare)) == {0}

    expect(page.locator(".token-keyword").first).to_be_attached()
    for panel in "Odds", "Builder", "Story", "Tests", "Book", "Lab", "Dice":
        bench.show(panel)
        look()
    for name in "Open", "Sheets", "Share", "Learn":
        bench.button(name).click()
        look()
        page.keyboard.press("Escape")
    bench.open((ROOT / "examples/xorveil/skirmish.rules").read_text("utf-8"))
    bench.show("Table")
    bench.button("Start the fight").click()
    expect(page.locator(".map")).to_be_visible()
    look()


def test_one_file_opens_from_disk_with_its_pack(visit, tmp_path):
    rondel("workbench", ROOT / "examples/homebrew/xorveil_truce", "--export-file", tmp_path / "friend.html")
    bench = visit((tmp_path / "friend.html").as_uri())
    expect(bench.button("truce.rules")).to_be_visible()
    expect(bench.page.locator(".token-keyword").first).to_be_visible()
    bench.show("Tests")
    tally = rondel("test", ROOT / "examples/homebrew/xorveil_truce").splitlines()[-1]
    expect(bench.page.get_by_role("heading", name=tally)).to_be_visible()
