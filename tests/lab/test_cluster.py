"""A real scheduler on this machine, with two worker processes."""

import socket
import subprocess
import sys

import pytest

from lab import arena
from rondel import api

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path_factory):
    """The scheduler, and each worker's process by name. They work in a folder that holds no rules."""
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **options) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-nanny", "--nthreads=2"]
        folder = tmp_path_factory.mktemp("workers")
        workers = {name: subprocess.Popen([*command, "--name", name], cwd=folder) for name in ("a", "b")}
        try:
            local.wait_for_workers(2, timeout=120)
            yield local.scheduler, workers
        finally:
            for worker in workers.values():
                worker.kill()
                worker.wait()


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
