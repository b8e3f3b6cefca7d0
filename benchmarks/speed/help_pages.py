"""What the help pages cost, beside importing the libraries that print them."""

import sys

from benchmarks.processes import cost_of

_ROUNDS = 7
_COMMANDS = {
    'python -c "import typer, rich"': ["-c", "import typer, rich"],
    "vedette --help": ["-m", "vedette", "--help"],
    "vedette qr scan --help": ["-m", "vedette", "qr", "scan", "--help"],
}


def report_help() -> None:
    rounds = [[cost_of([sys.executable, *c]) for c in _COMMANDS.values()] for _ in range(_ROUNDS)]
    means = [sum(cost.cpu_seconds for cost in each) / _ROUNDS for each in zip(*rounds, strict=True)]
    print("### Help\n\n| Command | CPU ms | Times the import |\n|---|--:|--:|")
    for name, seconds in zip(_COMMANDS, means, strict=True):
        print(f"| `{name}` | {1000 * seconds:.0f} | {seconds / means[0]:.1f} |")
    print(flush=True)
