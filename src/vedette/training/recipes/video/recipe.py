"""From labelled clips to a bundle: features, teacher, student, threshold and camera."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vedette import __version__
from vedette.core.bundle import Bundle, open_bundle, write_bundle
from vedette.core.errors import InputError
from vedette.inference import Network
from vedette.training.checkpoints import checkpoint_folder
from vedette.training.export import to_onnx
from vedette.training.loop import Epoch
from vedette.training.metrics import area_under_curve, threshold_at
from vedette.training.recipes.video.card import CARD_FILE, write_card
from vedette.training.recipes.video.detector import Detector, read_detector
from vedette.training.recipes.video.examples import Examples, split
from vedette.training.recipes.video.fitting import OnEpoch, fit_student, fit_teacher, student_inputs
from vedette.training.recipes.video.material import Clip
from vedette.training.recipes.video.sampling import Tell, frame_labels, paced_frames, sample_clips
from vedette.training.recipes.video.settings import PaperSettings, Settings
from vedette.training.recipes.video.student import StudentNet
from vedette.video.detection.camera import Camera
from vedette.video.detection.frames import Frame
from vedette.video.detection.learning import learn
from vedette.video.supervised.student import DETECTOR_FILE, STUDENT_FILE, VERSION, box_logits

_CLEAR_SECONDS = 0.5
"""Labels are rough, so the camera learns nothing this close to a range."""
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
    camera = Camera.load(open_bundle("video", base)) if base else None
    detector, training, validation = prepare(clips, settings, tell)
    checkpoints = checkpoint_folder(out, (settings, _digest(training), _digest(validation)))
    teacher, taught = fit_teacher(
        training, validation, settings, checkpoints / "teacher.pt", _progress("Teacher", tell)
    )
    student, learned = fit_student(
        teacher,
        training,
        validation,
        settings,
        checkpoints / "student.pt",
        _progress("Student", tell),
    )
    onnx = exported(student, validation)
    entry = {
        "version": VERSION,
        "boxes": settings.boxes,
        "detector": asdict(detector.contract) if detector else None,
        "encoder": Path(settings.encoder).name,
        **_measured(Network(onnx), validation, settings.false_alarm_share),
        "sources": {"training": _counts(training), "validation": _counts(validation)},
    }
    preset = "paper" if isinstance(settings, PaperSettings) else "default"
    provenance = {
        "vedette": __version__,
        "preset": preset,
        # These two may be paths on the machine that trained.
        "settings": {k: v for k, v in asdict(settings).items() if k not in ("encoder", "detector")},
        "curves": {"teacher": list(map(asdict, taught)), "student": list(map(asdict, learned))},
    }
    manifest = {"student": entry, "provenance": provenance}
    files = {STUDENT_FILE: onnx, CARD_FILE: write_card(entry, preset, notes).encode()}
    files |= {DETECTOR_FILE: detector.model} if detector else {}
    if camera := camera or _learned_camera(_untested(clips), tell):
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
            return learn(stretch for clip in clips for stretch in _normal_stretches(clip))
        except InputError as error:
            why = error.message
    tell(f"{why} The bundle holds no camera, so a scan will learn one from its opening stretch.")
    return None


def _normal_stretches(clip: Clip) -> Iterator[Iterator[Frame]]:
    abnormal, seconds = frame_labels(clip)
    incidents = seconds[abnormal]
    before, after = (np.searchsorted(incidents, seconds + s * _CLEAR_SECONDS) for s in (-1, 1))
    frames = (frame for frame, _ in paced_frames(clip))
    runs = groupby(frames, lambda frame: before[frame.index] == after[frame.index])
    return (run for normal, run in runs if normal)


def _counts(examples: Examples) -> dict[str, int]:
    clips, abnormal = len(set(examples.clip)), int(examples.abnormal.sum())
    return {"clips": clips, "frames": len(examples), "abnormal": abnormal}


def _progress(name: str, tell: Tell) -> OnEpoch:
    def report(epoch: Epoch) -> None:
        tell(
            f"{name}, epoch {epoch.number}: loss {epoch.loss:.4f}, "
            f"validation {epoch.validation:.3f}"
        )

    return report


def _digest(examples: Examples) -> str:
    digest = hashlib.sha256()
    for column in vars(examples).values():
        digest.update(column.tobytes())
    return digest.hexdigest()
