"""A worker that fails on request. Each one imports this module, so it imports little."""

import os
import signal
import time
from pathlib import Path

from vedette.core.errors import BundleError
from vedette.qr.results import scan_report
from vedette.server.work import Answer, Job


class Misbehaving(Job):
    """Loads no model, and does what the file's name says. Its report gives its process id."""

    def __call__(self, task):
        match task.name:
            case "crash":
                os.kill(os.getpid(), signal.SIGKILL)
            case "hang":
                time.sleep(600)
            case "bug":
                raise KeyError(task.content)
            case "bad-model":
                raise BundleError("The bundle is damaged.")
            case "hold":
                hold(Path(task.content.decode()))
        return Answer.of(scan_report(task.name, [], sha256=str(os.getpid())))


def hold(flag):
    """Make the file `flag`, and wait until it is removed."""
    flag.touch()
    wait_for(lambda: not flag.exists())


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result
