"""The arguments of each `vedette video` command."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from vedette.cli import options
from vedette.cli.batch import Batch, batch_command_over
from vedette.cli.evaluate import add_evaluate
from vedette.cli.training_options import Out
from vedette.cli.tune import add_tune
from vedette.cli.video.training import DATA_HELP, train

if TYPE_CHECKING:
    from vedette.video.detection.zones import Zone

app = typer.Typer(no_args_is_help=True, help="Flag abnormal events in fixed-camera video.")

Fps = Annotated[
    float | None,
    Option(
        min=0.001,
        max=1000,
        metavar="N",
        help="Frames a second, in place of a file's own.  [default for a folder of frames: 10]",
    ),
]
Zones = Annotated[
    list[str] | None,
    Option(
        metavar="[NAME=]X,Y,X,Y...",
        help="Watch only here: two corners or a polygon, as fractions of the picture from its top "
        "left. Repeatable.",
    ),
]
Masks = Annotated[
    list[str] | None, Option(metavar="X,Y,X,Y...", help="Never watch here. Repeatable.")
]


def _zones(texts: list[str] | None) -> "tuple[Zone, ...]":
    from vedette.video.settings import zone

    try:
        return tuple(map(zone, texts or ()))
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error


@app.command()
def learn(
    clips: Annotated[
        list[str],
        Argument(metavar="CLIP", help="Videos, folders or an rtsp:// address, of one camera."),
    ],
    out: Out,
    seconds: Annotated[
        float | None,
        Option(min=1, metavar="N", help="Read this much of each.  [default: all; 180 of a stream]"),
    ] = None,
    zone: Zones = None,
    mask: Masks = None,
    fps: Fps = None,
    json: Annotated[bool, Option("--json", help="Write what was learned as JSON.")] = False,
) -> None:
    """Learn what is normal for one camera, from footage in which nothing unusual happens.

    A few minutes with the usual traffic are enough. The bundle holds statistics, and no footage.
    Its zones and masks hold for every scan with it.
    """
    from vedette.cli.video import learning
    from vedette.video import lessons

    learn_camera = partial(
        lessons.learn_camera, fps=fps, seconds=seconds, zones=_zones(zone), masks=_zones(mask)
    )
    raise typer.Exit(learning.run(learn_camera, clips, out, json=json))


@app.command()
@batch_command_over("Videos, folders, s3://BUCKET/FOLDER or rtsp://CAMERA; - is standard input.")
def scan(
    batch: Batch,
    model: Annotated[
        Path | None,
        Option(metavar="DIR", help="The camera's bundle.  [default: learn from the opening]"),
    ] = None,
    html: options.Html = None,
    frames: Annotated[
        bool, Option("--frames", help="Add a score for each frame to the JSON.")
    ] = False,
    zone: Zones = None,
    mask: Masks = None,
    cool_down: Annotated[
        float | None,
        Option(min=0, metavar="SECONDS", help="Join events closer than this.  [default: 3]"),
    ] = None,
    thumbnails: Annotated[
        Path | None,
        Option(
            metavar="DIR", file_okay=False, help="Save a picture of each event, with its boxes."
        ),
    ] = None,
    clips: Annotated[
        Path | None,
        Option(metavar="DIR", file_okay=False, help="Save an annotated clip of each event."),
    ] = None,
    webhook: Annotated[
        str | None,
        Option(metavar="URL", envvar="VEDETTE_WEBHOOK", help="Post each event there, as JSON."),
    ] = None,
    mqtt: Annotated[
        str | None,
        Option(metavar="URL", envvar="VEDETTE_MQTT", help="Publish each event: mqtt://HOST/TOPIC."),
    ] = None,
    send_thumbnails: Annotated[
        bool, Option("--send-thumbnails", help="Put each event's picture in its messages.")
    ] = False,
    learn_seconds: Annotated[
        float | None,
        Option(
            min=3,
            metavar="N",
            help="The opening stretch.  [default: 30, or a third of a shorter clip]",
        ),
    ] = None,
    max_seconds: Annotated[
        float | None, Option(min=0.001, metavar="N", help="Time for one file or stream.")
    ] = None,
    fps: Fps = None,
) -> None:
    """List the unusual events in videos, folders of frames or an rtsp:// stream.

    Without --model, each input's opening stretch is taken as normal, and is not examined. On a
    stream, events are told as they happen, and Ctrl-C ends the scan with a report.
    """
    from vedette.cli.video import scanning
    from vedette.cli.video.receivers import Receivers
    from vedette.video import settings

    if send_thumbnails and not (webhook or mqtt):
        raise typer.BadParameter("--send-thumbnails needs --webhook or --mqtt.")
    try:
        chosen = settings.Settings(
            zones=_zones(zone),
            masks=_zones(mask),
            cool_down_seconds=cool_down,
            learn_seconds=learn_seconds,
            max_seconds=max_seconds,
            fps=fps,
            frames=frames,
            thumbnails=bool(html) or send_thumbnails,
            thumbnail_folder=thumbnails,
            clip_folder=clips,
        )
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error
    receivers = Receivers(webhook, mqtt, thumbnails=send_thumbnails)
    scanning.run(batch, scanning.VideoJob(chosen, model=model), html, receivers)


app.command()(train)
add_tune(app, "video", DATA_HELP)
add_evaluate(app, "video", DATA_HELP)
