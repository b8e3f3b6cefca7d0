"""Runs `video learn`."""

import json as jsonlib
import shlex
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

import cv2
import typer

from vedette.cli.batch.ending import stop_on_interrupt
from vedette.cli.progress import tell
from vedette.core.errors import InputError
from vedette.core.text import counted, printable
from vedette.video.addresses import is_stream
from vedette.video.lessons import Lesson
from vedette.video.wording import clock

_NOT_FULLY_READ = 1


def run(learn_camera: Callable[..., Lesson], clips: Sequence[str], out: Path, *, json: bool) -> int:
    """Write the bundle, say what it was learned from, and return the exit code."""
    cv2.setNumThreads(1)
    try:
        with stop_on_interrupt() if any(map(is_stream, clips)) else nullcontext() as stop:
            lesson = learn_camera(clips, out, stop=stop, on_clip=_tell_clip)
    except InputError as error:
        typer.echo(f"Nothing was learned. {printable(str(error), keep_lines=True)}", err=True)
        return _NOT_FULLY_READ
    for reason in (*lesson.problems, *lesson.warnings):
        tell(reason.message)
    if json:
        typer.echo(jsonlib.dumps({**vars(lesson), "folder": str(out)}, default=vars))
    else:
        typer.echo(
            f"Learned from {clock(lesson.seconds)} of footage in {counted(lesson.clips, 'clip')}, "
            f"{clock(lesson.movement_seconds)} of it with movement. Next:\n"
            f"  vedette video scan PATH --model {printable(shlex.quote(str(out)))}"
        )
    return _NOT_FULLY_READ if lesson.problems else 0


def _tell_clip(name: str) -> None:
    tell(f"Reading {name}{'; Ctrl-C learns from what came so far' if is_stream(name) else ''}")
