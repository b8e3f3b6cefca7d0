"""Wall time of `vedette --help` beside importing typer and rich, and of first verdicts.

python -m benchmarks.start_up
"""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 21
POSTER = Path(__file__).parents[1] / "examples" / "poster.jpg"


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode not in (0, 3):
        raise SystemExit(done.stderr.decode())
    return time.perf_counter() - start


def main() -> None:
    vedette = shutil.which("vedette", path=Path(sys.executable).parent) or "vedette"
    commands = {
        "import typer, rich": [sys.executable, "-c", "import typer, rich"],
        "vedette --help": [vedette, "--help"],
        "vedette qr scan --help": [vedette, "qr", "scan", "--help"],
        "vedette qr check LINK": [vedette, "qr", "check", "https://shop.example/"],
        "vedette qr decode poster.jpg": [vedette, "qr", "decode", str(POSTER)],
        "vedette qr scan poster.jpg": [vedette, "qr", "scan", "--no-cache", str(POSTER)],
    }
    rounds = [[seconds(command) for command in commands.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(commands, medians, strict=True):
        print(f"{name:30} {median * 1000:5.0f} ms {median / medians[0]:6.2f} times the import")


if __name__ == "__main__":
    main()
