"""What one run of a command costs."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple


class Cost(NamedTuple):
    cpu_seconds: float
    peak_bytes: int


def cost_of(
    command: Sequence[object], home: Path | None = None, stdin: IO[bytes] | None = None
) -> Cost:
    """On Linux, with the command's own children. `home` is its `VEDETTE_HOME`."""
    environment = os.environ | ({"VEDETTE_HOME": str(home)} if home else {})
    line = list(map(str, command))
    with subprocess.Popen(line, stdin=stdin, stdout=subprocess.DEVNULL, env=environment) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 3):
        raise SystemExit(f"This failed: {' '.join(line)}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
