"""Completion, installed and then used with the Tab key in real shells."""

import os
import pty
import re
import select
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.needs import need

# Each Tab must finish its word: a detector, a verb, an option, a choice and a file.
TYPED = "vedette dd\ttr\t--pre\tpa\tmond\t"
COMPLETED = "ddos train --preset paper monday.pcap"
# Once the line is whole, Ctrl+A and this make the shell print it.
SHOW = "\x01echo G'O'T \n"


def read_until(terminal, pattern):
    seen, deadline = "", time.monotonic() + 300
    while not (found := re.search(pattern, seen)):
        assert select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0], seen
        seen += os.read(terminal, 4096).decode(errors="replace")
    return found


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_tab_completes_commands_options_choices_and_files(shell, tmp_path):
    need(shutil.which(shell) and shutil.which("setsid"), f"{shell} and setsid")
    (tmp_path / "monday.pcap").touch()
    # Fish would otherwise read every manual page in the background.
    (tmp_path / ".local/share/fish/generated_completions").mkdir(parents=True)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    place = {"cwd": tmp_path, "env": {"HOME": str(tmp_path), "PATH": path, "TERM": "dumb"}}
    # The second command keeps the shell from replacing itself, so that it can be recognised.
    subprocess.run([shell, "-c", "vedette --install-completion && true"], check=True, **place)
    terminal, inside = pty.openpty()
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), inside)
    with subprocess.Popen(["setsid", "--ctty", shell, "-i"], **ends, **place) as running:
        try:
            read_until(terminal, r"[#$%>] ")
            # In zsh, the first Tab of a session only loads the script.
            keys = TYPED.replace("\t", "\t\t", 1) if shell == "zsh" else TYPED
            os.write(terminal, (keys + SHOW).encode())
            assert read_until(terminal, r"GOT vedette (.*)\r\n")[1] == COMPLETED
        finally:
            running.kill()
            os.close(terminal)
            os.close(inside)
