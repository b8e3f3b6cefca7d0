"""Scanning opens no connection and looks up no name."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.cli.running import CASES

SCAN = ["-m", "vedette", "qr", "scan", str(CASES / "carriers")]
# A socket that is made and never used: enough to show that each watch would notice one.
CONTROL = "import socket; socket.socket().close()"
WATCH = """
import os, sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and os.write(2, b"NETWORK"))
"""


def run(*command):
    # The product must turn telemetry off by itself.
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


def test_python_code_makes_no_socket():
    scan = f"""
from vedette import qr
print(*(report.label for report in qr.scan_many({SCAN[-1]!r})), os.environ["ORT_DISABLE_TELEMETRY"])
"""
    assert "NETWORK" in run(sys.executable, "-c", WATCH + CONTROL).stderr
    done = run(sys.executable, "-c", WATCH + scan)
    assert "BLOCK" in done.stdout
    assert done.stdout.endswith(" 1\n")
    assert "NETWORK" not in done.stderr


@pytest.mark.skipif(not shutil.which("strace"), reason="watching native libraries needs strace")
def test_no_process_or_native_library_makes_an_internet_socket(tmp_path):
    trace = ["strace", "-f", "-e", "trace=socket,connect", "-o", tmp_path / "calls", sys.executable]
    run(*trace, "-c", CONTROL)
    assert "AF_INET" in (tmp_path / "calls").read_text()
    assert run(*trace, *SCAN).returncode == 3
    assert "AF_INET" not in (tmp_path / "calls").read_text()
