import cProfile
import csv
import shlex
from base64 import b64decode
from fractions import Fraction
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rondel import api


def dealt(sides, flat=0, wall=0):
    return Fraction(sum(max(0, face + flat - wall) for face in range(1, sides + 1)), sides)


def figures(comparison):
    return {(*key, k): e.figure.value for key, row in comparison.rows.items() for k, e in row.items()}


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("wall=0..3", "0|1|2|3"),
        ("wall = 6 to -2 by 4, 9, 6", "6|2|-2|9"),
        ("luck=1, max(2, 3)", "1|max(2, 3)"),
        ("held=every tool", "Big|Plain|Steady|Tiny"),
        ("held", "Big|Plain|Steady|Tiny"),
        ("hand", "left|right"),
        ("hand=every side", "left|right"),
        ("tags", "none|Dull|Keen"),
        ("tags=[], Plus 2, [Keen, Dull], every tag", "none|Plus 2|Keen, Dull|Dull|Keen"),
    ],
)
def test_ways_to_vary(swing, text, labels):
    assert "|".join(swing.compare(text).options.options) == labels


def test_every_thing_of_one_pack_where_names_clash():
    scenario = api.loads(
        "use xorveil\nweapon Dagger:\n    damage = 40\nweapon `my, own`:\n    damage = 50\n"
        "scenario Try:\n    input held: weapon = Maul\n    report bonus = held.damage\n",
        "mine.rules",
    ).scenario()
    found = figures(scenario.compare(["held=every weapon"], jobs=1))
    own = f"{scenario.rules.pack.name}.Dagger"
    assert (found[own,], found["my, own",], found["xorveil.Dagger",]) == (40, 50, 0)
    assert set(found) - set(figures(scenario.compare(["held=every weapon of xorveil"], jobs=1))) == {
        (own,),
        ("my, own",),
    }


def test_exact_cells_and_their_differences(swing):
    comparison = swing.compare(["wall=0..4", "held=Plain, Big"], against="Big")
    assert comparison.options.name == "held"
    for (wall,), row in comparison.rows.items():
        assert {entry.cell.method for entry in row.values()} == {"exact"}
        assert (row["Big"].figure.value, row["Big"].change) == (dealt(8, wall=int(wall)), None)
        assert row["Plain"].change.value == dealt(6, wall=int(wall)) - dealt(8, wall=int(wall))


def test_a_tag_is_toggled_in_a_list_whether_or_not_it_was_there(swing):
    for tags in ("Dull", "Keen, Dull", "[Dull, Keen]"):
        comparison = swing.rules.scenario(None, {"tags": tags}).compare(toggle=["tags=Keen"])
        assert figures(comparison) == {("without Keen",): dealt(6, -1), ("with Keen",): dealt(6, 1)}


def test_tags_are_toggled_on_each_thing_of_a_sweep(swing):
    found = figures(swing.compare(["held=Big, Tiny"], ["held=Keen", "held=Plus 5"]))
    assert found["as it is", "as it is", "Big"] == dealt(8)
    assert found["with Keen", "with Plus 5", "Tiny"] == dealt(2, 7)


def test_a_toggle_keeps_a_default_that_is_worked_out():
    scenario = api.loads(
        "kind a:\n    n: number\ntag Old on a\ntag New on a\n"
        "scenario Try:\n    input tags: list of tag on a = [Old] + [Old]\n    report n = count(tags)\n"
    ).scenario()
    assert figures(scenario.compare(toggle=["tags=New"])) == {("without New",): 2, ("with New",): 3}


def test_the_chance_of_a_condition_or_a_name(swing):
    assert figures(swing.compare(["wall=0,2"], result="dealt>=4")) == {("0",): 0.5, ("2",): Fraction(1, 6)}
    by_name = swing.compare(["wall=0,2"], result="way")
    assert (str(by_name.measure), figures(by_name)["0",]) == ("chance of way = left", Fraction(2, 3))


def test_nothing_is_ranked_by_a_name_that_nobody_asked_for(rondel):
    sweep = ["compare", "shop.rules", "--vary", "held=Big, Tiny", "--result"]
    assert "`Tiny` is never better than `Big`" in rondel(*sweep, "way=right").out
    unasked = rondel(*sweep, "way").out
    assert "never better" not in unasked
    assert "--result way=VALUE. It was left or right." in unasked
    assert "No cell has dealt = 77" in rondel(*sweep, "dealt=77").out


def test_gear_that_is_never_better(swing):
    # Steady's 4 beats Plain's d6 with no wall and loses behind one, so neither outclasses the other.
    sweep = ["held=Plain, Steady, Tiny", "wall=0, 4"]
    assert swing.compare(sweep).outclassed() == [("Tiny", "Plain", True)]
    assert swing.compare(sweep, lower_is_better=True).outclassed() == [
        ("Plain", "Tiny", True),
        ("Steady", "Tiny", True),
    ]
    assert swing.compare(["hand", "wall=0, 4"]).outclassed() == []
    sampled = swing.compare(["held=Big, Tiny", "wall=0, 9"], max_states=0, runs=300, seed=1)
    assert sampled.outclassed() == [("Tiny", "Big", False)]


def test_a_cell_is_sampled_only_when_its_odds_cost_too_much(rondel):
    Path("walk.rules").write_text(
        "scenario Walk:\n    input steps = 1\n    let at = 0\n"
        "    repeat steps times: at = at * 6 + roll d6\n    report at = at\n"
    )
    args = ["--vary", "steps=1, 6", "--max-states", 500, "--runs", 2000, "--seed", 1]
    small, large = rondel("compare", "walk.rules", *args, "--json").json["cells"]
    assert (small["method"], small["figure"], large["method"]) == ("exact", "7/2", "sampled")
    low, high = large["difference"]["ci95"]
    assert abs(large["difference"]["figure"] - 3.5 * (6**6 - 6) / 5) < high - low
    assert rondel(*shlex.split(large["command"])[1:], "--json").json["results"] == large["results"]
    assert "1 of 2 cells is exact" in rondel("compare", "walk.rules", *args).out


def test_neither_jobs_nor_other_cells_change_a_cell(swing, eager):
    def sweep(walls, jobs):
        options = {"result": "dealt>2", "max_states": 0, "precision": 0.02, "seed": 3, "jobs": jobs}
        entries = swing.compare([walls], **options).entries
        assert all(entry.figure.margin <= 0.02 for entry in entries)
        return [(entry.cell.runs, entry.cell.results) for entry in entries]

    assert sweep("wall=0..2", 1)[1:] == sweep("wall=1..2", 2)


@pytest.mark.parametrize("max_states", [0, 1000])
def test_a_failing_cell_does_not_lose_the_others(rondel, max_states):
    Path("a.rules").write_text("scenario Try:\n    input n = 1\n    report part = 6 / n\n")
    outcome = rondel("compare", "a.rules", "--vary", "n=0..2", "--max-states", max_states, "--json")
    failed, *rest = outcome.json["cells"]
    assert (outcome.status, failed["method"]) == (1, "failed")
    assert [Fraction(cell["figure"]) for cell in rest] == [6, 3]
    again = rondel(*shlex.split(failed["command"])[1:], "--json")
    assert again.json["diagnostics"] == outcome.json["diagnostics"]
    assert "1 cell failed" in rondel("compare", "a.rules", "--vary", "n=0..2", "--html", "a.html").err


def test_ctrl_c_keeps_the_finished_cells(swing):
    def progress(share):
        if share >= 0.5:
            raise KeyboardInterrupt

    comparison = swing.compare(["wall=0..3"], jobs=1, progress=progress)
    assert comparison.interrupted
    assert [entry.cell.method for entry in comparison.entries] == ["exact", "exact", "skipped", "skipped"]


def test_the_table(rondel):
    lines = rondel("compare", "shop.rules", "--vary", "wall=0,6", "--vary", "held=Plain,Big").out.splitlines()
    assert [line.split() for line in lines[2:5]] == [
        ["wall", "Plain", "Big", "change"],
        ["0", "3.50", "4.50", "+1.00"],
        ["6", "0.00", "0.38", "+0.38"],
    ]
    assert lines[-2:] == ["Every cell is exact.", "`Plain` is never better than `Big`."]


NASTY = ["=cmd|' /C calc'!A0", "<script>x</script>", "$\\frac{$ & 太刀", "_\x1b[31m"]


@pytest.fixture
def nasty():
    things = "".join(f"tool `{name}`:\n    sides = {at + 2}\n" for at, name in enumerate(NASTY))
    Path("shop.rules").write_text(Path("shop.rules").read_text() + things, encoding="utf-8")
    return ["compare", "shop.rules", "--vary", "held", "--vary", "wall=-1..0"]


def test_csv_holds_numbers_and_no_formula(rondel, nasty):
    rows = list(csv.DictReader(rondel(*nasty, "--csv").out.splitlines()))
    row = next(row for row in rows if "cmd" in row["held"])
    assert (row["wall"], row["held"], row["mean dealt"]) == ("-1", f"'{NASTY[0]}", "2.5")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data)


@pytest.mark.filterwarnings("error")
def test_the_report_stands_alone_and_names_stay_text(rondel, nasty):
    assert rondel(*nasty, "--against", "Big", "--html", "out/report.html", "--pictures", "out").status == 0
    page = Page("out/report.html")
    assert not page.tags & {"script", "link"}
    assert set(NASTY[:3]) <= set(page.text)
    pictures = [b64decode(link.removeprefix("data:image/svg+xml;base64,")) for link in page.links]
    names = ["figures", "differences", "heat-map", "distributions"]
    assert pictures == [Path(f"out/{name}.svg").read_bytes() for name in names]
    for picture in pictures:
        assert set(NASTY[:3]) <= set(ElementTree.fromstring(picture).itertext())


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ([], "Say what to compare"),
        (["--vary", "wal=1"], "Did you mean `wall`"),
        (["--vary", "wall"], "no values to try"),
        (["--vary", "wall=1..3 by 0"], "Step by 1"),
        (["--vary", "wall=0..999999999999"], "past the limit"),
        (["--vary", "wall=0..200", "--vary", "luck=0..200"], "past the limit"),
        (["--vary", "wall=1", "--vary", "wall=2"], "varied twice"),
        (["--vary", "wall=1", "--set", "wall=2"], "both set and varied"),
        (["--vary", "held=Big, Tinny"], "Did you mean `Tiny`"),
        (["--vary", "held=every toll"], "Did you mean `tool`"),
        (["--vary", "held=every tool of nowhere"], "no pack called"),
        (["--vary", "held", "--against", "Bog"], "Did you mean `Big`"),
        (["--vary", "held", "--result", "delt"], "Did you mean `dealt`"),
        (["--toggle", "wall=Keen"], "cannot take a tag"),
        (["--toggle", "Keen"], "INPUT=TAG"),
    ],
)
def test_a_wrong_request_is_explained(rondel, args, words):
    outcome = rondel("compare", "shop.rules", *args)
    assert outcome.status == 2
    assert words in outcome.err


@pytest.mark.parametrize(
    "how", [["--vary", "held"], ["--vary", "wall=1..{}", "--max-states", "0", "--runs", "2"]]
)
def test_the_work_of_a_comparison_grows_no_faster_than_its_cells(rondel, how):
    def calls(options):
        tools = "".join(f"tool Tool{n}:\n    flat = {n}\n" for n in range(options))
        scenario = "scenario Try:\n    input held: tool = Tool0\n    input wall = 0\n"
        scenario += "    report n = held.flat - wall\n"
        Path("many.rules").write_text(f"kind tool:\n    flat: number\n{tools}{scenario}")
        with cProfile.Profile() as profile:
            assert (
                rondel("compare", "many.rules", "--jobs", 1, *(word.format(options) for word in how)).status
                == 0
            )
        own = (each for each in profile.getstats() if not isinstance(each.code, str))
        return sum(
            each.callcount
            for each in own
            if Path(each.code.co_filename).parent.name in ("lab", "views", "cli")
        )

    assert calls(200) < 4.5 * calls(50)


def test_a_packs_things_include_those_that_it_replaces_or_extends():
    scenario = api.loads(
        "use xorveil\nreplace weapon Dagger:\n    damage = 1\nextend weapon Maul:\n    tags Rend\n"
        "weapon Whip\ndisable Brutal\nextend tag Rend:\n    hit.damage += 1\n"
        "scenario Try:\n    input held: weapon = Whip\n    input tags: list of tag on weapon = []\n"
        "    report bonus = held.damage\n",
        "mine.rules",
    ).scenario()
    assert set(scenario.compare("held=every weapon of mine").options.options) == {"Dagger", "Maul", "Whip"}
    assert set(scenario.compare("tags=every tag of mine").options.options) == {"Rend"}
    assert {"Dagger", "Maul"} < set(scenario.compare("held=every weapon of xorveil").options.options)


def test_a_second_result_is_compared_too(rondel, swing):
    comparison = swing.compare("held=Plain, Big", result=["dealt", "dealt>4", "dealt"])
    [second] = comparison.also
    assert figures(comparison) == {("Plain",): dealt(6), ("Big",): dealt(8)}
    assert figures(second) == {("Plain",): Fraction(2, 6), ("Big",): Fraction(4, 8)}

    one = ("compare", "shop.rules", "--seed", 1, "--vary", "held=Plain, Big", "--result", "dealt")
    both = (*one, "--result", "dealt>4")
    assert rondel(*both).out == rondel(*one).out + "\n" + rondel(*one[:-1], "dealt>4").out
    document, alone = rondel(*both, "--json").json, rondel(*one[:-1], "dealt>4", "--json").json
    assert [{"format": 1} | each for each in document.pop("also")] == [alone]
    assert document == rondel(*one, "--json").json
    _, big = csv.DictReader(rondel(*both, "--csv").out.splitlines())
    assert (float(big["mean dealt"]), float(big["chance of dealt > 4"])) == (4.5, 0.5)
    assert float(big["chance of dealt > 4 difference"]) == pytest.approx(1 / 6)
    rondel(*both, "--html", "both.html", "--pictures", "out")
    first, further = Path("both.html").read_text("utf-8").split("<h1>Swing: chance of dealt &gt; 4</h1>")
    assert "The mean dealt." in first and "The mean dealt." not in further and "The chance of" in further
    assert {"figures.svg", "figures-2.svg"} < {path.name for path in Path("out").iterdir()}


@pytest.mark.parametrize("results", [("dealt", "through"), ("through", "dealt")])
def test_the_precision_is_about_every_result_named(rondel, results):
    options = ("--precision", 0.05, "--seed", 1, "--json", "--result", results[0], "--result", results[1])
    sweep = rondel("compare", "shop.rules", "--vary", "wall=0", "--max-states", 0, *options).json
    for played in (rondel("sim", "shop.rules", *options).json, sweep["cells"][0]):
        # A d6 has a variance of 35/12, so the margin needs about 1.96² * 35/12 / 0.05² = 4,482 runs.
        assert played["runs"] > 4_000


def test_a_repeated_option_that_takes_one_value_is_not_dropped_in_silence(rondel):
    sweep = ("compare", "shop.rules", "--vary", "held", "--json", "--against", "Tiny")
    assert rondel(*sweep).err == ""
    repeated = rondel(*sweep, "--against=Plain")
    assert (repeated.status, repeated.json["against"]) == (0, "Plain")
    assert "`--against` takes one value" in repeated.err
