"""A real scheduler on this machine, with two worker processes."""

import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

from lab import arena
from rondel import api
from rondel.base.diagnostics import RondelError
from rondel.base.resources import data_folder
from rondel.lab.executors import TASKS_EACH, open_executor

distributed = pytest.importorskip("distributed")


@pytest.fixture
def local():
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **options) as local:
        yield local


@contextmanager
def started(local, folder, *names):
    """Each worker's process by name. They work in a folder that holds no rules, and import from it first."""
    command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
    command += ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-nanny", "--nthreads=2"]
    count = len(local.scheduler.workers) + len(names)
    workers = {name: subprocess.Popen([*command, "--name", name], cwd=folder) for name in names}
    try:
        local.wait_for_workers(count, timeout=120)
        yield workers
    finally:
        for worker in workers.values():
            worker.kill()
            worker.wait()


@pytest.fixture
def cluster(local, tmp_path_factory):
    with started(local, tmp_path_factory.mktemp("workers"), "a", "b") as workers:
        yield local.scheduler, workers


def test_results_are_identical_though_a_worker_is_stopped(cluster, swing):
    scheduler, workers = cluster
    stopped = []

    def stop_one(share):
        busy = [worker.name for worker in list(scheduler.workers.values()) if worker.processing]
        if share > 0.1 and busy and not stopped:
            stopped.append(busy[0])
            workers[busy[0]].kill()

    def sweep(**how):
        options = {"max_states": 0, "runs": 4000, "seed": 1}
        entries = swing.compare(["wall=0..1", "held"], **options, **how).entries
        return [(entry.cell.results, entry.change) for entry in entries]

    address = scheduler.address
    assert sweep(scheduler=address, progress=stop_one) == sweep(jobs=1)
    assert len(stopped) == 1
    assert {worker.name for worker in scheduler.workers.values()} == set(workers) - set(stopped)
    goal = {"precision": 0.05, "seed": 2}
    assert swing.sim(scheduler=address, **goal) == swing.sim(jobs=1, **goal)
    exact = swing.compare(["held=Plain, Big"], scheduler=address).entries
    assert [(entry.cell.method, entry.figure.value) for entry in exact] == [("exact", 3.5), ("exact", 4.5)]


def test_coaching_and_pricing_are_identical(cluster):
    rules = api.loads(arena.ARENA + arena.GROUND + arena.SMASH + arena.TAGS)

    def both(**how):
        advice = rules.scenario("Bout").coach("Ann", trials=100, runs=200, seed=1, **how)
        return advice, rules.price("Lucky", runs=100, seed=1, **how)

    advice, pricing = both(scheduler=cluster[0].address)
    assert "smash" in advice.tactic
    assert (advice, pricing) == both(jobs=1)


def test_more_tasks_are_handed_out_once_a_worker_joins(local, tmp_path, monkeypatch):
    monkeypatch.setattr("rondel.lab.cluster._SECONDS_BETWEEN_COUNTS", 0)
    with started(local, tmp_path, "a"), open_executor(None, local.scheduler_address) as executor:
        assert executor.room == TASKS_EACH
        with started(local, tmp_path, "b"):
            assert executor.room == 2 * TASKS_EACH


@pytest.mark.parametrize("more", ["", "SEED = 2\n"])
def test_a_worker_is_refused_for_other_code_but_not_for_other_line_endings(local, tmp_path, more):
    package = tmp_path / "rondel"
    shutil.copytree(Path(api.__file__).parents[1], package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(data_folder("grammar"), package / "grammar", dirs_exist_ok=True)
    file = package / "runtime/chance.py"
    file.write_text(file.read_text("utf-8") + more, "utf-8", newline="\r\n")
    refused = pytest.raises(RondelError, match=r"A worker has Rondel (\S+) \(code \w+\), and this is \1 ")
    with (
        refused if more else nullcontext(),
        started(local, tmp_path, "a"),
        open_executor(None, local.scheduler_address) as executor,
    ):
        assert executor.submit(abs, -2).result() == 2


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (["__init__.py"], "No module named 'rondel.lab'"),
        (["__init__.py", "lab/cluster.py"], "another version of Rondel"),
    ],
)
def test_a_worker_that_cannot_read_its_task(local, tmp_path, rondel, files, words):
    for name in files:
        (tmp_path / "rondel" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "rondel" / name).touch()
    with started(local, tmp_path, "a"):
        outcome = rondel("sim", "d6", "--scheduler", local.scheduler_address)
    assert outcome.status == 1
    assert words in outcome.err


def test_a_worker_with_another_dask(local, tmp_path, rondel, recwarn):
    (tmp_path / "distributed-1.2.dist-info").mkdir()
    (tmp_path / "distributed-1.2.dist-info/METADATA").write_text("Name: distributed\nVersion: 1.2\n")
    with started(local, tmp_path, "a"):
        outcome = rondel("sim", "d6", "--scheduler", local.scheduler_address)
    assert outcome.status == 1
    assert f"A worker has Dask 1.2, and this machine has {distributed.__version__}." in outcome.err
    assert not [each for each in recwarn if "Mismatched" in str(each.message)]


def test_a_scheduler_too_old_to_connect_to(local, rondel, monkeypatch):
    def identity(**unknown):
        raise TypeError(f"unexpected keyword arguments {unknown}")

    with monkeypatch.context() as old:
        old.setitem(local.scheduler.handlers, "identity", identity)
        old.setitem(
            local.scheduler.handlers, "versions", lambda packages: {"packages": {"distributed": "1.2"}}
        )
        outcome = rondel("sim", "d6", "--scheduler", local.scheduler_address)
    assert outcome.status == 1
    assert "The scheduler has Dask 1.2" in outcome.err


def test_no_scheduler_at_the_address(rondel, monkeypatch):
    monkeypatch.setattr("rondel.lab.cluster._SECONDS_TO_WAIT", 0.3)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        outcome = rondel("sim", "d6", "--scheduler", f"tcp://127.0.0.1:{own.getsockname()[1]}")
    assert outcome.status == 1
    assert "No Dask scheduler answers" in outcome.err


def test_without_the_extra(rondel, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = rondel("sim", "d6", "--scheduler", "unused")
    assert outcome.status == 2
    assert "`dask` extra" in outcome.err
