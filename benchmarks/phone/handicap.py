"""Slows a page and its workers alike. Chromium's own throttle leaves workers at full speed."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from playwright.sync_api import BrowserContext

_RUNNING_SECONDS = 0.002


def processes(context: BrowserContext) -> list[dict]:
    """Each of this Chromium's processes, with its `type`, `id` and `cpuTime`."""
    session = context.browser.new_browser_cdp_session()
    try:
        return session.send("SystemInfo.getProcessInfo")["processInfo"]
    finally:
        session.detach()


@contextmanager
def slowed(context: BrowserContext, factor: float) -> Iterator[None]:
    """The processes that run pages and workers stand still for all but 1/`factor` of the time."""
    ids = [one["id"] for one in processes(context) if one["type"] == "renderer"]
    finished = threading.Event()

    def stutter() -> None:
        while factor > 1 and not finished.is_set():
            start = time.perf_counter()
            time.sleep(_RUNNING_SECONDS)
            _send(ids, signal.SIGSTOP)
            time.sleep((factor - 1) * (time.perf_counter() - start))
            _send(ids, signal.SIGCONT)

    thread = threading.Thread(target=stutter)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def _send(ids: Sequence[int], number: int) -> None:
    for one in ids:
        with suppress(ProcessLookupError):
            os.kill(one, number)
