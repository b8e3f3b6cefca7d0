"""What a command, or a process that keeps running, costs. Linux only."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, NamedTuple

# A child's peak memory starts at its parent's, so a small program starts the command.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence)
_, status, used = os.wait4(child, 0)
wall = time.perf_counter() - start
print(os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, wall, used.ru_maxrss)
"""


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_bytes: int
    """Of the largest process."""


def cost_of(
    command: Sequence[object],
    home: Path | None = None,
    stdin: IO[bytes] | None = None,
    feed: Iterable[bytes] = (),
) -> Cost:
    """With the command's own children. `home` is its `VEDETTE_HOME`; it reads `stdin` or `feed`."""
    environment = os.environ | ({"VEDETTE_HOME": str(home)} if home else {})
    line = list(map(str, command))
    pipes = {
        "stdin": stdin or subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
    }
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *line]
    with subprocess.Popen(launch, env=environment, **pipes) as process:
        for piece in feed:
            process.stdin.write(piece)
        figures, complaints = process.communicate()
    if figures.split()[:1] not in ([b"0"], [b"3"]):
        raise SystemExit(f"This failed: {' '.join(line)}\n{complaints.decode()}")
    _, cpu, wall, kilobytes = figures.split()
    return Cost(float(cpu), float(wall), int(kilobytes) * 1024)


def cpu_seconds_of(pids: Iterable[int]) -> float:
    """So far, to the nanosecond, where `/proc` counts hundredths."""
    # The clock's number is the one that clock_getcpuclockid(3) gives, which Python lacks.
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)


def peak_bytes_of(pids: Iterable[int]) -> int:
    """The most that any one of them has held so far."""
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in pids)
    return 1024 * max(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) for status in statuses)
