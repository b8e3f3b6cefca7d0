"""From clips of normal footage to a camera's bundle."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from vedette.core.archives import is_litter
from vedette.core.bundle import Bundle, open_bundle
from vedette.core.errors import BundleError, InputError, VedetteError
from vedette.core.inputs import Input, StrPath, walk
from vedette.core.report import Reason
from vedette.video.detection import frames as detection
from vedette.video.detection.camera import Camera
from vedette.video.detection.learning import learn
from vedette.video.detection.zones import Zone
from vedette.video.reading.folders import is_picture
from vedette.video.reading.frames import Frame
from vedette.video.reading.sources import name_of, open_footage
from vedette.video.results import DETECTOR

STREAM_SECONDS = 180.0
_ENOUGH_MOVEMENT_SECONDS = 10.0


@dataclass(frozen=True)
class Lesson:
    """What a bundle was learned from."""

    folder: Path
    clips: int
    seconds: float
    movement_seconds: float
    problems: tuple[Reason, ...]
    """Inputs that were skipped, or read only in part."""
    warnings: tuple[Reason, ...]


def learn_camera(
    clips: Iterable[StrPath | bytes],
    out: StrPath,
    *,
    fps: float | None = None,
    seconds: float | None = None,
    zones: Sequence[Zone] = (),
    masks: Sequence[Zone] = (),
    stop: Event | None = None,
    on_clip: Callable[[str], object] = lambda _: None,
) -> Lesson:
    """Learn from the first `seconds` of each clip: by default, all of a file and 180 of a stream.

    Setting `stop` ends the reading early. `on_clip` hears each clip's name as it is opened.
    """
    folder = Path(out)
    _check_target(folder)
    problems: list[Reason] = []
    used: list[str] = []
    stopped = (stop or Event()).is_set

    def frames_of(source: str | bytes | Input) -> Iterator[Frame]:
        on_clip(name := name_of(source))
        try:
            footage = open_footage(source, fps=fps, stopped=stopped)
        except InputError as error:
            problems.append(Reason(error.code, f"{name}: {error.message}"))
            return
        with footage:
            used.append(name)
            yield from until(seconds or (STREAM_SECONDS if footage.live else None), footage)
            problems.extend(Reason(p.code, f"{name}: {p.message}") for p in footage.problems)

    try:
        read = (paced(frames_of(source)) for source in _listed(clips) if not stopped())
        camera = learn(read, zones=zones, masks=masks)
    except InputError as error:
        causes = "".join(f"\n{problem.message}" for problem in problems[:5])
        raise InputError(error.code, f"{error.message}{causes}") from error
    watched = {"zones": list(map(vars, zones)), "masks": list(map(vars, masks))}
    camera.save(folder, settings=watched)
    return Lesson(
        folder, len(used), camera.seconds, camera.movement_seconds, (*problems,), warnings(camera)
    )


def stored_zones(bundle: Bundle, kind: str) -> tuple[Zone, ...]:
    """The `zones` or the `masks` that a camera was learned with."""
    try:
        return tuple(
            Zone(str(each["name"]), tuple((float(x), float(y)) for x, y in each["corners"]))
            for each in bundle.manifest.get(kind, ())
        )
    except (KeyError, TypeError, ValueError) as error:
        raise BundleError(f"The {kind} in {bundle.folder} are damaged; learn it again.") from error


def _listed(clips: Iterable[StrPath | bytes]) -> Iterator[str | bytes | Input]:
    for clip in clips:
        if isinstance(clip, bytes):
            yield clip
            continue
        for found in walk([clip], is_picture):
            if isinstance(found, Input) or not is_litter(Path(found).name):
                yield found


def until(seconds: float | None, frames: Iterable[Frame]) -> Iterator[Frame]:
    """The frames up to the first at `seconds`. The rest are left to be read."""
    for frame in frames:
        yield frame
        if seconds is not None and frame.seconds >= seconds:
            return


def paced(frames: Iterable[Frame]) -> Iterator[detection.Frame]:
    """The frames that learning looks at, in grey and no larger than it needs them."""
    pace = detection.Pace()
    for frame in frames:
        if pace.take(frame.seconds):
            yield fed(frame, detection.working_size(*frame.size))


def fed(frame: Frame, size: detection.Size) -> detection.Frame:
    """The frame as a detector that works at `size` takes it."""
    grey = frame.grey(detection.fed_size(frame.size, size))
    return detection.Frame(frame.index, frame.seconds, grey)


def warnings(camera: Camera) -> tuple[Reason, ...]:
    """What to know of a camera that was learned from little."""
    if camera.movement_seconds >= _ENOUGH_MOVEMENT_SECONDS:
        return ()
    message = (
        f"Only {camera.movement_seconds:.1f} s of what was learned from show movement, so ordinary "
        "movement may be flagged. A few minutes with the usual traffic are better."
    )
    return (Reason("video.little_movement", message),)


def _check_target(folder: Path) -> None:
    """Only an earlier lesson is replaced: not a trained model, nor anything else."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    try:
        replaceable = "student" not in open_bundle(DETECTOR, folder).manifest
    except BundleError:
        replaceable = False
    if not replaceable:
        raise VedetteError(f"{folder} holds something else than a learned camera; choose another.")
