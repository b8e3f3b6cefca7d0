"""Runs an example as a reader would, but with no network and a home folder of its own."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.manual.checks import INSTALLS
from tests.manual.samples import stock
from tests.needs import offline

_NEVER = re.compile(rf"{INSTALLS.pattern}|python -m benchmarks\.")
# Exit code 3 is a verdict. A server stays up for the lines after it, and a refusal fails curl.
_PRELUDE = """
set -euo pipefail
vedette() {
  if [ "$1" = serve ]; then
    : >serve.log
    command vedette "$@" >serve.log 2>&1 &
    until grep -q "is ready" serve.log; do kill -0 $! || { cat serve.log; exit 1; }; sleep 0.1; done
  else
    command vedette "$@" || [ $? -eq 3 ]
  fi
}
curl() { command curl --fail-with-body --silent --show-error "$@"; }
trap 'echo "Failed: $BASH_COMMAND" >&2' ERR
"""


def run(example, folder):
    """Returns the finished process, or None if no step is to run."""
    steps = [step.text for step in example.steps if step.runs and not _NEVER.search(step.text)]
    if not steps:
        return None
    code = "\n".join(steps).replace("scripts/vedette", "vedette")
    stock(folder, code)
    shell = example.language == "sh"
    command = ["bash", "-c", _PRELUDE + code] if shell else [sys.executable, "-c", code]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [*offline(), *command],
        cwd=folder,
        env=os.environ | {"PATH": path, "HOME": str(folder)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
    )
