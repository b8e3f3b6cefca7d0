"""Options that mean the same in every command."""

from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from vedette.core.limits import DEFAULT_LIMITS, Limits

Paths = Annotated[
    list[str],
    Argument(
        metavar="PATH",
        help="Files, folders or s3://BUCKET/FOLDER; - is standard input.",
        show_default=False,
    ),
]
Json = Annotated[bool, Option("--json", help="Write one line of JSON for each input.")]
Csv = Annotated[bool, Option("--csv", help="Write a table, with secrets masked.")]
Html = Annotated[Path | None, Option(metavar="FILE", help="Also write a self-contained report.")]
Model = Annotated[
    Path | None, Option(metavar="DIR", help="Use this bundle in place of the shipped one.")
]
Passwords = Annotated[
    list[str] | None,
    Option("--password", metavar="TEXT", help="Try this on encrypted PDFs and ZIPs. Repeatable."),
]
Workers = Annotated[
    int | None, Option(min=1, metavar="N", help="Files read at once.  [default: one for each core]")
]
Ray = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Spread the work over this Ray cluster: HOST:PORT, or auto."),
]
NoCache = Annotated[bool, Option("--no-cache", help="Neither recall nor store a verdict.")]

Command = Callable[..., None]

_LIMIT_HELP = {
    "max_bytes": "Largest file or message.",
    "max_pixels": "Largest picture.",
    "max_pages": "Pages read in a document.",
    "max_frames": "Frames read in an animation.",
    "max_depth": "Containers inside containers.",
    "max_expanded_bytes": "Bytes unpacked from one file.",
    "max_seconds": "Time for one file.",
}


def with_limits(**changes: str | None) -> Callable[[Command], Command]:
    """Give a command the `--max-` options, in place of its parameter `limits`.

    `changes` gives a limit other help, or with None leaves it out.
    """
    shared = [_limit(name, told) for name, told in (_LIMIT_HELP | changes).items() if told]
    return lambda command: expanded(command, "limits", Limits, after=shared)


def _limit(name: str, told: str) -> Parameter:
    default = getattr(DEFAULT_LIMITS, name)
    option = Option(min=1 if isinstance(default, int) else 0.001, metavar="N", help=told)
    kind: Any = type(default)
    return Parameter(
        name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def expanded(
    command: Command,
    name: str,
    build: Callable[..., object],
    *,
    before: Sequence[Parameter] = (),
    after: Sequence[Parameter] = (),
) -> Command:
    """The command with more arguments around its own, of which `build` makes parameter `name`."""
    own = [p for p in signature(command).parameters.values() if p.name != name]
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*before, *own, *after)]

    @wraps(command)
    def whole(**given: Any) -> None:
        try:
            built = build(**{p.name: given.pop(p.name) for p in (*before, *after)})
        except ValueError as error:
            raise BadParameter(str(error)) from error
        command(**{name: built}, **given)

    vars(whole)["__signature__"] = Signature(parameters)
    whole.__annotations__ = {p.name: p.annotation for p in parameters}
    return whole
