import os
import signal
import time

import pytest

from tests.bulk.running import fill, lines_in, start, wait_for
from vedette.bulk.pool import Failure, run_isolated
from vedette.core.errors import BundleError
from vedette.core.inputs import Input


def job(item):
    match item.name:
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang":
            time.sleep(600)
        case "bug":
            raise KeyError
        case "bad-model":
            raise BundleError("The bundle is damaged.")
        case "slow":
            time.sleep(0.2)
    return item.name, os.getpid()


def run(*names, workers=2, seconds=30):
    inputs = (Input(name, b"") for name in names)
    return list(run_isolated(job, inputs, workers=workers, seconds=seconds))


def test_results_keep_input_order_and_every_worker_is_used():
    names = ["slow", *map(str, range(50))]
    results = run(*names)
    assert [name for name, _ in results] == names
    assert len({pid for _, pid in results} - {os.getpid()}) == 2


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("name", "cause"),
    [("crash", "input.crashed"), ("bug", "input.crashed"), ("hang", "input.too_slow")],
)
def test_a_failure_costs_one_input(name, cause, workers):
    before, failed, after = run("a", name, "b", workers=workers, seconds=2)
    assert (before[0], after[0]) == ("a", "b")
    assert isinstance(failed, Failure)
    assert (failed.name, failed.cause.code) == (name, cause)


def test_an_error_that_concerns_every_input_ends_the_batch():
    with pytest.raises(BundleError, match="damaged"):
        run("a", "bad-model", "b")


@pytest.mark.parametrize("name", ["crash", "hang", "bug"])
def test_a_failure_amid_a_chunk_of_quick_inputs_costs_one_input(name):
    names = [*map(str, range(700)), name, "slow", *map(str, range(300))]
    results = run(*names, seconds=1)
    assert [r.name if isinstance(r, Failure) else r[0] for r in results] == names
    assert [r.name for r in results if isinstance(r, Failure)] == [name]


def test_slow_inputs_after_quick_ones_are_shared_out_again():
    results = run(*map(str, range(700)), *["slow"] * 6)
    assert len({pid for _, pid in results[-6:]}) == 2


def test_a_busy_worker_ends_with_its_parent(tmp_path):
    folder = fill(tmp_path / "in", {"a": "hang", "b": "hang"})
    with start(folder, "--trace", tmp_path / "trace") as process:
        wait_for(lambda: lines_in(tmp_path / "trace"), process)
        process.kill()
        # The pipes close only when the workers are gone too.
        process.communicate(timeout=20)
