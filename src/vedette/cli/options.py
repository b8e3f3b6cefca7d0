"""Options that mean the same in every command."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Context, Option

from vedette.core.limits import Limits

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
MaxBytes = Annotated[int, Option(min=1, metavar="N", help="Largest file or message.")]
MaxPixels = Annotated[int, Option(min=1, metavar="N", help="Largest picture.")]
MaxPages = Annotated[int, Option(min=1, metavar="N", help="Pages read in a document.")]
MaxFrames = Annotated[int, Option(min=1, metavar="N", help="Frames read in an animation.")]
MaxDepth = Annotated[int, Option(min=1, metavar="N", help="Containers inside containers.")]
MaxExpandedBytes = Annotated[int, Option(min=1, metavar="N", help="Bytes unpacked from one file.")]
MaxSeconds = Annotated[float, Option(min=0.001, metavar="N", help="Time for one file.")]


def limits(context: Context) -> Limits:
    """The limits that a command's `--max-` options give."""
    try:
        return Limits(**{field.name: context.params[field.name] for field in fields(Limits)})
    except ValueError as error:
        raise BadParameter(str(error)) from error
