"""The names that `import rondel` gives, and what the calls promise to a program."""

import subprocess
import sys
import threading
from multiprocessing import active_children

import pytest

import rondel
import rondel.check
import rondel.dice


@pytest.mark.parametrize("name", rondel.__all__)
def test_each_public_name_is_a_class_or_function_and_no_package_hides_it(name):
    assert callable(getattr(rondel, name))


def test_importing_rondel_loads_nothing_else_of_it():
    script = "import rondel, sys; print([name for name in sys.modules if name.startswith('rondel.')])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


TRY = "scenario Try:\n    input top = 6\n    report part = 6 / (top - roll d6 + 1)\n"


def test_by_default_sampling_starts_no_process_and_no_thread(monkeypatch):
    monkeypatch.setattr("rondel.lab.executors._SECONDS_ALONE", -1)
    monkeypatch.setattr("rondel.lab.executors.cores", lambda: 2)
    scenario, seen = rondel.loads(TRY).scenario(), set()

    def count(share):
        seen.add((threading.active_count(), len(active_children())))

    count(0)
    scenario.sim(50, progress=count)
    scenario.compare("top=6, 7", progress=count)
    assert len(seen) == 1
    scenario.sim(50, jobs=None, progress=count)
    assert len(seen) > 1


def test_a_failing_run_raises_and_can_be_replayed():
    scenario = rondel.loads(TRY).scenario(values={"top": 5})
    with pytest.raises(rondel.FailedRun) as failed:
        scenario.sim(seed=3)
    number = next(n for n in range(999) if rondel.Seeded(3, n).die(6) == 6)
    assert (failed.value.seed, failed.value.number, failed.value.diagnostics[0].span.line) == (3, number, 3)
    with pytest.raises(rondel.RondelError) as replayed:
        scenario.run(3, number=number)
    assert str(replayed.value) == str(failed.value)


@pytest.mark.parametrize(
    ("call", "options", "words"),
    [
        ("sim", {"runs": 0}, "`runs` has to be at least 1"),
        ("sim", {"runs": 1e4}, "`runs` is a whole number"),
        ("sim", {"seed": "abc"}, "`seed` is a whole number"),
        ("sim", {"jobs": 0}, "`jobs` has to be at least 1"),
        ("sim", {"jobs": 10**6}, "`jobs` has to be at most 1,024"),
        ("sim", {"precision": "1%"}, "such as 0.05"),
        ("sim", {"precision": float("nan")}, "above 0"),
        ("sim", {"find": 3}, "`find` takes text"),
        ("sim", {"find": "prat=1"}, "Did you mean `part`"),
        ("sim", {"result": [3]}, "`result` takes text"),
        ("sim", {"scheduler": 8786}, "`scheduler` takes text"),
        ("compare", {}, "Say what to compare"),
        ("compare", {"vary": {"top": [6, 7]}}, "`vary` takes text"),
        ("compare", {"vary": "top=6, 7", "against": 7}, "`against` takes text"),
        ("compare", {"vary": "top=6, 7", "max_states": -1}, "at least 0"),
        ("compare", {"vary": "top=6, 7", "runs": 0}, "at least 1"),
    ],
)
def test_a_wrong_request_to_the_lab_is_a_usage_error(call, options, words):
    with pytest.raises(rondel.UsageError, match=words):
        getattr(rondel.loads(TRY).scenario(), call)(**options)


def test_rules_given_as_text_are_shown_and_made_a_book_with_no_file_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules = rondel.loads('kind boat\ntag Swift on boat:\n    "Goes <fast>."\n')
    assert [(entry.sort, entry.name) for entry in rules.show().entries] == [
        ("tag", "Swift"),
        ("kind", "boat"),
    ]
    assert [str(entry.text) for entry in rules.show(" swift ").entries] == ["Goes <fast>."]
    with pytest.raises(rondel.UsageError, match="Did you mean `Swift`"):
        rules.show("Swoft")
    book = rules.doc()
    assert "Goes &lt;fast&gt;." in book.files["index.html"]
    assert r"Goes \<fast\>." in book.files["rulebook.md"]
    assert list(tmp_path.iterdir()) == []
