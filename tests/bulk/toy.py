"""A detector whose inputs say what is to happen. `python -m tests.bulk.toy` is its `scan`."""

import math
import os
import signal
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import typer

from vedette.bulk.job import Job
from vedette.cli import options
from vedette.cli.batch import Batch, batch_command
from vedette.core.errors import VedetteError
from vedette.core.inputs import Input
from vedette.core.report import Level, Report, Status


@dataclass(frozen=True)
class Toy(Job):
    """A `.rows` file holds an input on each line, and a folder's `.frame` files are one."""

    # Any shipped bundle will do.
    detector = "ddos"

    pause: float = 0
    max_seconds: float = math.inf
    trace: Path | None = None
    passwords: tuple[str, ...] = ()

    @property
    def seconds(self):
        return self.max_seconds

    def belongs_to_folder(self, file_name):
        return file_name.endswith(".frame")

    def split(self, source):
        if not source.name.endswith(".rows"):
            yield source
            return
        with source.open() as rows:
            for number, row in enumerate(rows, start=1):
                yield Input(f"{source.name} > row {number}", row.strip())

    def scan(self, source):
        if source.path and Path(source.path).is_dir():
            content = b"".join(f.read_bytes() for f in sorted(Path(source.path).glob("*.frame")))
        else:
            with source.open() as stream:
                content = stream.read()
        if self.trace:
            _note(self.trace)
        if content == b"wait":
            _note(self.trace.with_name("waiting"))
            while not self.trace.with_name("go").exists():
                time.sleep(0.01)
        if content == b"imports":
            content = b"heavy" if "ray" in sys.modules else b"light"
        if content == b"crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if content == b"fatal":
            raise VedetteError("The bundle is damaged.")
        if seconds := 600 if content == b"hang" else self.pause:
            time.sleep(seconds)
        for word in content.decode().split("+"):
            level = Level.ALERT if word == "bad" else Level.CLEAR
            yield Report("toy", source.name, Status.OK, level, level.upper(), 0.5, (), {"is": word})

    def unreadable(self, name, cause):
        return Report("toy", name, Status.UNREADABLE, Level.INCONCLUSIVE, "?", None, (cause,), {})


def _note(path):
    """Which node is at work, or else which process."""
    with path.open("a") as file:
        file.write(f"{os.environ.get('RAY_RAYLET_PID', os.getpid())}\n")


app = typer.Typer()


@app.command()
@batch_command
def scan(
    batch: Batch,
    pause: float = 0,
    max_seconds: float = math.inf,
    trace: Path | None = None,
    model: options.Model = None,
    passwords: options.Passwords = None,
):
    # Workers and nodes find the class under the module's own name.
    from tests.bulk.toy import Toy

    job = Toy(pause, max_seconds, trace, tuple(passwords or ()), model=model)
    batch.run(job, lambda: lambda report: print(report.label))  # noqa: T201


if __name__ == "__main__":
    try:
        app()
    except VedetteError as error:
        typer.echo(f"Error: {error}", err=True)
        raise SystemExit(2) from None
