"""What a test needs of the machine. Without it the test skips, but in CI it fails."""

import os
import shutil
import subprocess
from functools import cache

import pytest

# A network with nothing but loopback. Whatever the command started ends with it.
_UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
_OFFLINE = [*_UNSHARE, "sh", "-c", 'ip link set lo up && "$@"', "offline"]


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"it needs {what}")


def offline():
    """The words that go before a command to cut it off from every network."""
    need(_can_isolate(), "`unshare` and `ip`, to keep programs off the network")
    return _OFFLINE


@cache
def _can_isolate():
    command = [*_OFFLINE, "true"]
    return shutil.which("unshare") and not subprocess.run(command, capture_output=True).returncode
