import math
import os
import signal
import time
from functools import partial
from multiprocessing import connection
from types import SimpleNamespace

import psutil
import pytest

from tests.bulk.running import fill, lines_in, start, wait_for
from vedette.bulk.pool import Failure, run_isolated
from vedette.core.errors import BundleError
from vedette.core.inputs import Input

CLOCK = SimpleNamespace(now=0.0, monotonic=lambda: CLOCK.now)


def job(folder, item):
    match item.name:
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang":
            (folder / str(os.getpid())).touch()
            time.sleep(600)
        case "bug":
            raise KeyError
        case "bad-model":
            raise BundleError("The bundle is damaged.")
        case "slow":
            CLOCK.now += 0.2
        case "first":
            while not (folder / "last").exists():
                time.sleep(0.01)
        case "last":
            (folder / "last").touch()
    return item.name, os.getpid()


def results_of(folder, names, workers, seconds):
    inputs = (Input(name, b"") for name in names)
    return list(run_isolated(partial(job, folder), inputs, workers=workers, seconds=seconds))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a pool whose workers go in step, and whose time passes only while all of them hang."""
    wait = connection.wait

    def wait_for_all(connections, timeout=None):
        if timeout is None:
            return wait(connections)
        while True:
            hanging = sum(psutil.pid_exists(int(note.name)) for note in tmp_path.iterdir())
            if len(ready := wait(connections, 0)) + hanging >= len(connections):
                CLOCK.now += 0 if ready else timeout
                return ready
            time.sleep(0.001)

    monkeypatch.setattr(connection, "wait", wait_for_all)
    monkeypatch.setattr("vedette.bulk.pool.time", CLOCK)
    monkeypatch.setattr(CLOCK, "now", 0.0)
    return lambda *names, workers=2: results_of(tmp_path, names, workers, seconds=2)


def test_results_keep_input_order_when_the_first_ends_last(tmp_path):
    names = ["first", *map(str, range(50)), "last"]
    results = results_of(tmp_path, names, workers=2, seconds=math.inf)
    assert [name for name, _ in results] == names
    assert len({pid for _, pid in results} - {os.getpid()}) == 2


def test_a_hang_is_ended_by_the_real_clock_too(tmp_path):
    [failed] = results_of(tmp_path, ["hang"], workers=1, seconds=0.01)
    assert failed.cause.code == "input.too_slow"


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("name", "cause"),
    [("crash", "input.crashed"), ("bug", "input.crashed"), ("hang", "input.too_slow")],
)
def test_a_failure_costs_one_input(run, name, cause, workers):
    before, failed, after = run("a", name, "b", workers=workers)
    assert (before[0], after[0]) == ("a", "b")
    assert isinstance(failed, Failure)
    assert (failed.name, failed.cause.code) == (name, cause)


def test_an_error_that_concerns_every_input_ends_the_batch(run):
    with pytest.raises(BundleError, match="damaged"):
        run("a", "bad-model", "b")


@pytest.mark.parametrize("name", ["crash", "hang", "bug"])
def test_a_failure_amid_a_chunk_of_quick_inputs_costs_one_input(run, name):
    names = [*map(str, range(700)), name, "slow", *map(str, range(300))]
    results = run(*names)
    assert [r.name if isinstance(r, Failure) else r[0] for r in results] == names
    assert [r.name for r in results if isinstance(r, Failure)] == [name]


def test_slow_inputs_after_quick_ones_are_shared_out_again(run):
    results = run(*map(str, range(700)), *["slow"] * 6)
    assert len({pid for _, pid in results[-6:]}) == 2


def test_a_busy_worker_ends_with_its_parent(tmp_path):
    folder = fill(tmp_path / "in", {"a": "hang", "b": "hang"})
    with start(folder, "--trace", tmp_path / "trace") as process:
        wait_for(lambda: lines_in(tmp_path / "trace"), process)
        process.kill()
        # The pipes close only when the workers are gone too.
        process.communicate(timeout=300)
