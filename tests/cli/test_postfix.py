"""The Postfix set-up in examples/mail, run by Postfix itself."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.mail_flow.postfix import UNSHARE


@pytest.mark.skipif(not shutil.which("postfix"), reason="it needs Debian's postfix package")
def test_postfix_delivers_every_mail_unaltered_even_when_the_scanner_is_down():
    if os.geteuid() or subprocess.run([*UNSHARE, "true"], check=False).returncode:
        pytest.skip("it needs root, and namespaces to keep Postfix away from the machine's own")
    command = [sys.executable, "-m", "benchmarks.mail_flow", "--mails", "8"]
    root = Path(__file__).parents[2]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "'BLOCK': 1" in done.stdout
