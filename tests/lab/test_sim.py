import csv
import os
import shlex
import signal
import subprocess
import sys
import tracemalloc
from collections import Counter
from multiprocessing import active_children
from pathlib import Path
from statistics import mean

import pytest

from rondel import api
from rondel.base.diagnostics import RondelError

FRAGILE = """
scenario Fragile:
    input worst = 50
    let face = roll d50
    expect face != worst
    report face = face
"""


def stop_after(calls):
    def progress(share):
        nonlocal calls
        if not (calls := calls - 1):
            raise KeyboardInterrupt

    return progress


def test_a_simulation_is_its_numbered_runs(swing):
    runs = [swing.run(3, number=number).results for number in range(40)]
    played = swing.sim(40, seed=3)
    for name, result in played.results.items():
        counts = Counter(run[name] for run in runs)
        assert {v: p.value for v, p in result.outcomes.items()} == {v: n / 40 for v, n in counts.items()}
    assert played.results["dealt"].mean.value == mean(run["dealt"] for run in runs)
    assert played.results["way"].mean is None


@pytest.mark.parametrize("goal", [{"runs": 5000}, {"precision": 0.03}])
def test_jobs_never_change_a_result(swing, eager, goal):
    alone, *shared = (swing.sim(seed=5, jobs=jobs, find=["dealt=6"], **goal) for jobs in (1, 2, 3))
    assert shared == [alone, alone]
    assert not active_children()


def test_fractions_add_up_alike_however_they_are_shared(eager):
    scenario = api.load_dice("d1000 / d1000")
    assert scenario.sim(3000, seed=1, jobs=1) == scenario.sim(3000, seed=1, jobs=2)


def test_workers_that_start_afresh_get_the_rules_and_their_packs(rondel):
    strike = Path(__file__).parents[2] / "examples" / "xorveil" / "strike.rules"
    args = ["sim", str(strike), "--set", "tags=Dire", "--seed", "1", "--runs", "500", "--json"]
    script = (
        "import multiprocessing, rondel.cli, rondel.lab.executors as ex; ex._SECONDS_ALONE = -1;"
        "multiprocessing.set_start_method('spawn'); rondel.cli.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *args, "--jobs", "2"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == rondel(*args, "--jobs", 1)[:2]


def test_precision_is_reached_without_much_waste():
    played = api.load_dice("d6").sim(precision=0.02, seed=1, jobs=1)
    needed = 1.96**2 * (35 / 12) / 0.02**2
    assert played.precise
    assert played.results["total"].mean.margin <= 0.02
    assert 0.9 * needed < played.runs < 1.3 * needed


def test_precision_of_one_result_and_with_a_cap(rondel):
    one = rondel("sim", "shop.rules", "--precision", "2%", "--result", "way", "--json").json
    assert one["precision_reached"]
    assert one["runs"] < 4000
    capped = rondel("sim", "shop.rules", "--precision", "0.0001", "--runs", 1500, "--json").json
    assert (capped["runs"], capped["precision_reached"]) == (1500, False)


def test_memory_does_not_grow_with_the_runs(monkeypatch):
    monkeypatch.setattr("rondel.lab.results.MOST_OUTCOMES", 100)
    monkeypatch.setattr("rondel.lab.sampling._MOST_IN_BATCH", 200)
    scenario = api.load_dice("d10000 * 10000 + d10000")

    def peak(runs):
        tracemalloc.start()
        result = scenario.sim(runs, seed=1, jobs=1).results["total"]
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert not result.outcomes
        assert abs(result.mean.value - 5000.5 * 10001) < 2 * result.mean.margin
        return most

    few = peak(2_000)
    assert peak(20_000) < 2 * few


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_interrupted_simulation_is_a_shorter_one(swing, eager, jobs):
    stopped = swing.sim(10**9, seed=2, jobs=jobs, progress=stop_after(9))
    assert stopped.interrupted
    assert stopped.results == swing.sim(stopped.runs, seed=2).results


@pytest.mark.skipif(os.name == "nt", reason="signals a process group")
def test_ctrl_c_prints_what_there_is_and_leaves_no_worker():
    script = (
        "import rondel.cli, rondel.cli.progress as p, signal; p._SECONDS_IN_A_LOG = 0.2;"
        "signal.signal(signal.SIGINT, signal.default_int_handler); rondel.cli.main()"
    )
    command = [sys.executable, "-c", script, "sim", "2d6", "--runs", "20000000", "--jobs", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        next(line for line in process.stderr if " 0%" not in line)
        os.killpg(process.pid, signal.SIGINT)
        # The pipes close only when every worker has gone too.
        out, err = process.communicate(timeout=30)
    assert process.returncode == 130
    assert "Stopped early" in out
    assert "total: mean" in out
    assert "Traceback" not in err


def test_a_worker_that_dies_is_an_error(swing, eager):
    with pytest.raises(RondelError, match="worker process ended"):
        swing.sim(10**9, jobs=2, progress=lambda share: [each.kill() for each in active_children()])


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_first_failing_run_is_reported_with_its_replay(rondel, eager, jobs):
    Path("my file.rules").write_text(FRAGILE)
    harmless = api.load("my file.rules").scenario(None, {"worst": 0})
    first = next(n for n in range(9999) if harmless.run(4, number=n).results["face"] == 7)
    failed = rondel("sim", "my file.rules", "--set", "worst=7", "--seed", 4, "--jobs", jobs, "--json")
    assert (failed.status, failed.json["failed_run"]["number"]) == (1, first)
    replayed = rondel(*shlex.split(failed.json["failed_run"]["replay"])[1:], "--json")
    assert replayed.json["diagnostics"] == failed.json["diagnostics"]
    assert f"--number {first}" in rondel("sim", "my file.rules", "--set", "worst=7", "--seed", 4).err


def test_find_gives_the_first_run_that_meets_every_test(rondel, swing):
    args = ["--set", "tags=Keen, Dull", "--seed", 8]
    scenario = swing.rules.scenario(None, {"tags": "Keen, Dull"})
    matching = [n for n in range(50) if scenario.run(8, number=n).results["dealt"] == 5]
    tests = ["--find", "way=right", "--find", "dealt < 6"]
    found = rondel("sim", "shop.rules", *args, "--runs", 50, *tests, "--json").json["found"]
    assert (found["first"], found["runs"]) == (matching[0], len(matching))
    assert rondel(*shlex.split(found["replay"])[1:], "--json").json["results"]["dealt"] == 5
    assert "No run has dealt > 99" in rondel("sim", "shop.rules", "--find", "dealt>99").out


def test_json_has_the_agreed_shape(rondel):
    document = rondel("sim", "shop.rules", "--set", "wall=3", "--seed", 1, "--runs", 600, "--json").json
    assert [document[key] for key in ("format", "method", "runs", "seed")] == [1, "sampled", 600, 1]
    through, way = document["results"]["through"], document["results"]["way"]
    assert [each["value"] for each in through["outcomes"]] == [False, True]
    assert (through["mean"], through["ci95"]) == (through["outcomes"][1]["p"], through["outcomes"][1]["ci95"])
    assert through["ci95"][0] < through["mean"] < through["ci95"][1]
    assert (way["mean"], way["ci95"], way["outcomes"][0]["value"]) == (None, None, "left")


def test_one_run_has_no_interval_for_its_mean(rondel):
    assert rondel("sim", "d6", "--runs", 1, "--json").json["results"]["total"]["ci95"] is None
    assert "±?" in rondel("sim", "d6", "--runs", 1, "--html", "one.html").out


def test_csv_keeps_text_from_becoming_a_formula(rondel):
    Path("a.rules").write_text('scenario Try:\n    report word = "=1+1"\n    report loss = -2\n')
    rows = list(csv.reader(rondel("sim", "a.rules", "--runs", 5, "--csv").out.splitlines()))
    assert [row[:4] for row in rows[1:]] == [
        ["word", "chance", "'=1+1", "1.0"],
        ["loss", "mean", "", "-2.0"],
        ["loss", "chance", "-2", "1.0"],
    ]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--runs", "0"], "--runs"),
        (["--precision", "nan"], "not a margin"),
        (["--precision", "0%"], "not a margin"),
        (["--find", "delt=3"], "Did you mean `dealt`"),
        (["--find", "dealt"], "not a test"),
        (["--find", "dealt=1/0"], "is a number"),
        (["--find", "way=rigth"], "Did you mean `right`"),
        (["--find", "way>left"], "not a number"),
        (["--find", "through=3"], "true or false"),
        (["--result", "dealt"], "--precision"),
        (["--csv", "--json"], "not both"),
        (["--html", "shop.rules"], "does not end in .html"),
    ],
)
def test_a_wrong_request_is_explained(rondel, args, words):
    outcome = rondel("sim", "shop.rules", *args)
    assert outcome.status == 2
    assert words in outcome.out + outcome.err
