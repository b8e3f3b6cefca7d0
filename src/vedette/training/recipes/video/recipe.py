"""From labelled clips to a bundle: features, teacher, student, threshold and camera."""

import hashlib
import io
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vedette import __version__
from vedette.core.bundle import CARD_FILE, Bundle, open_bundle, write_bundle
from vedette.core.errors import InputError
from vedette.inference import Network
from vedette.training.checkpoints import checkpoint_folder
from vedette.training.export import to_onnx
from vedette.training.loop import telling
from vedette.training.metrics import area_under_curve, threshold_at
from vedette.training.progress import Tell
from vedette.training.recipes.video.cameras import camera_of, view_of
from vedette.training.recipes.video.card import write_card
from vedette.training.recipes.video.detector import Detector, read_detector
from vedette.training.recipes.video.examples import Examples, split
from vedette.training.recipes.video.fitting import fit_student, fit_teacher, student_inputs
from vedette.training.recipes.video.material import Clip
from vedette.training.recipes.video.sampling import sample_clips
from vedette.training.recipes.video.settings import PaperSettings, Settings
from vedette.training.recipes.video.student import StudentNet
from vedette.training.recipes.video.trial import Trial, try_out
from vedette.video.detection.camera import Camera
from vedette.video.detection.watcher import Scorer, Watcher
from vedette.video.detection.zones import Zone
from vedette.video.lessons import stored_zones
from vedette.video.supervised.student import (
    DETECTOR_FILE,
    STUDENT_FILE,
    VERSION,
    VIEWS_FILE,
    Student,
    box_logits,
)

_JUST_ABOVE = 1e-3


def train(
    clips: Sequence[Clip],
    out: Path,
    settings: Settings,
    tell: Tell,
    base: Path | None = None,
    notes: str = "",
) -> Bundle:
    """Clips of the test split are never opened. The camera of `base` is kept, if one is given."""
    kept = open_bundle("video", base) if base else None
    camera = Camera.load(kept) if kept else None
    watched = {kind: stored_zones(kept, kind) if kept else () for kind in ("zones", "masks")}
    detector, training, validation = prepare(clips, settings, tell)
    checkpoints = checkpoint_folder(out, (settings, _digest(training), _digest(validation)))
    teacher, taught = fit_teacher(
        training, validation, settings, checkpoints / "teacher.pt", telling("Teacher", tell)
    )
    student, learned = fit_student(
        teacher,
        training,
        validation,
        settings,
        checkpoints / "student.pt",
        telling("Student", tell),
    )
    onnx = exported(student, validation)
    entry = {
        "version": VERSION,
        "boxes": settings.boxes,
        "detector": asdict(detector.contract) if detector else None,
        "encoder": Path(settings.encoder).name,
        **_measured(Network(onnx), validation, settings.false_alarm_share),
        "sources": {"training": _counts(training), "validation": _counts(validation)},
        "used": True,
    }
    clips = _untested(clips)
    files = {STUDENT_FILE: onnx, VIEWS_FILE: _views(clips, {*training.clip, *validation.clip})}
    files |= {DETECTOR_FILE: detector.model} if detector else {}
    if settings.require_gain:
        tell("Scanning the validation clips with and without the student")
        draft = Student(write_bundle("video", checkpoints / "draft", files, {"student": entry}))
        trial = _tried(draft, clips, set(validation.group), camera, watched, tell)
        entry |= {"used": trial.passed, "trial": asdict(trial)}
    preset = "paper" if isinstance(settings, PaperSettings) else "default"
    provenance = {
        "vedette": __version__,
        "preset": preset,
        # These two may be paths on the machine that trained.
        "settings": {k: v for k, v in asdict(settings).items() if k not in ("encoder", "detector")},
        "curves": {"teacher": list(map(asdict, taught)), "student": list(map(asdict, learned))},
    }
    manifest: dict[str, Any] = {"student": entry, "provenance": provenance}
    manifest |= {kind: list(map(vars, zones)) for kind, zones in watched.items()}
    files[CARD_FILE] = write_card(entry, preset, notes).encode()
    if camera := camera or _learned_camera(clips, tell):
        bundle = camera.save(out, files, manifest)
    else:
        bundle = write_bundle("video", out, files, manifest)
    shutil.rmtree(checkpoints)
    return bundle


def prepare(
    clips: Sequence[Clip], settings: Settings, tell: Tell
) -> tuple[Detector | None, Examples, Examples]:
    """The user's detector, if any, then the training and the validation frames."""
    detector = None
    if settings.detector:
        detector = read_detector(Path(settings.detector), people_only=settings.people_only)
    examples = sample_clips(_untested(clips), settings, detector, tell)
    held = [clip.group for clip in clips if clip.split == "val"]
    return detector, *split(examples, settings.validation_share, settings.seed, held)


def exported(student: StudentNet, examples: Examples) -> bytes:
    """The student is too small to gain from quantising."""
    inputs = {n: torch.from_numpy(column[:2]) for n, column in student_inputs(examples).items()}
    return to_onnx(student, inputs, dict.fromkeys(inputs, ("batch", "boxes")), ())


def _untested(clips: Sequence[Clip]) -> list[Clip]:
    tested = {clip.group for clip in clips if clip.split == "test"}
    return [clip for clip in clips if clip.group not in tested]


def _measured(network: Network, validation: Examples, false_alarm_share: float) -> dict[str, Any]:
    rows = zip(validation.crops, validation.places, validation.present, strict=True)
    logits = np.array(
        [box_logits(network, c[there], p[there]).max() for c, p, there in rows], float
    )
    abnormal = validation.abnormal
    # Validation has few normal frames, so the threshold never falls below even odds.
    threshold = max(0.0, threshold_at(logits[~abnormal], false_alarm_share)) + _JUST_ABOVE
    figures = {
        "auc": area_under_curve(logits, abnormal),
        "recall": float(np.mean(logits[abnormal] >= threshold)),
        "false_alarms": float(np.mean(logits[~abnormal] >= threshold)),
    }
    return {"threshold": threshold, "validation": figures}


def _learned_camera(clips: Sequence[Clip], tell: Tell) -> Camera | None:
    if len({clip.scene for clip in clips}) > 1:
        why = "The clips are of several scenes."
    else:
        tell("Learning the camera from the normal stretches")
        try:
            return camera_of(clips)
        except InputError as error:
            why = error.message
    tell(f"{why} The bundle holds no camera, so a scan will learn one from its opening stretch.")
    return None


def _views(clips: Sequence[Clip], names: set[str]) -> bytes:
    views = io.BytesIO()
    np.savez_compressed(views, *(view_of(clip) for clip in clips if clip.name in names))
    return views.getvalue()


def _tried(
    student: Student,
    clips: Sequence[Clip],
    held: set[str],
    given: Camera | None,
    watched: Mapping[str, Sequence[Zone]],
    tell: Tell,
) -> Trial:
    """Unless a camera is given, each scene's is learned from its training clips, if it has any."""

    @cache
    def learned(scene: str) -> Camera:
        own = [clip for clip in clips if clip.scene == scene]
        return camera_of([clip for clip in own if clip.group not in held] or own)

    def watcher(clip: Clip, scorer: Scorer | None) -> Watcher:
        camera = given or learned(clip.scene)
        return Watcher(camera, zones=watched["zones"], masks=watched["masks"], scorer=scorer)

    try:
        trial = try_out(student, [clip for clip in clips if clip.group in held], watcher)
    except InputError as error:
        advice = "Give a camera with --model, or each clip's scene in clips.csv."
        tell(f"The student cannot be tried out. {error.message} {advice}")
        return Trial()
    tell(str(trial))
    return trial


def _counts(examples: Examples) -> dict[str, int]:
    clips, abnormal = len(set(examples.clip)), int(examples.abnormal.sum())
    return {"clips": clips, "frames": len(examples), "abnormal": abnormal}


def _digest(examples: Examples) -> str:
    digest = hashlib.sha256()
    for column in vars(examples).values():
        digest.update(column.tobytes())
    return digest.hexdigest()
