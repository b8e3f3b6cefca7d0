"""From labelled pictures to a bundle: train the teacher, distil, export, quantise."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from vedette import __version__
from vedette.core.bundle import CARD_FILE, Bundle, open_bundle, write_bundle
from vedette.inference import Network
from vedette.qr.judging.lists import LISTS_FILE, POPULARITY_FILE
from vedette.qr.judging.verdict import BLOCK_FROM, WARNING_FROM, Label
from vedette.qr.results import DETECTOR
from vedette.training.checkpoints import checkpoint_folder
from vedette.training.export import TABLES_AND_MATRICES, to_onnx
from vedette.training.metrics import Scores
from vedette.training.progress import Tell
from vedette.training.recipes.qr.paper.card import write_card
from vedette.training.recipes.qr.paper.fitting import Course, distil, logits_of, train_teacher
from vedette.training.recipes.qr.paper.inputs import TOKENIZER_FILE, Encoder
from vedette.training.recipes.qr.paper.network import count_parameters, student_of
from vedette.training.recipes.qr.paper.pool import Pool, store_pictures
from vedette.training.recipes.qr.paper.pretrained import load_pretrained
from vedette.training.recipes.qr.paper.running import PRESET, STUDENT_FILE, chances, figures
from vedette.training.recipes.qr.paper.settings import Settings
from vedette.training.recipes.qr.pictures import Seen
from vedette.training.recipes.qr.table import require_both_labels, with_split
from vedette.training.recipes.qr.trained import count_sources
from vedette.training.settings import read_settings

TEACHER_FILE, FLOAT_STUDENT_FILE = "teacher.safetensors", "student-float.onnx"
"""Left beside the bundle's files, for study. The teacher's holds only the weights that train."""

_MIN_TRAINING_ROWS, _MIN_VALIDATION_ROWS = 20, 5
_FREE_AXES = {"words": ("batch", "length"), "mask": ("batch", "length")}


def train(seen: Sequence[Seen], out: Path, settings: Path | None, tell: Tell) -> Bundle:
    """Train a bundle into `out`, from the train and validation rows that have a picture."""
    chosen = read_settings(settings, Settings) if settings else Settings()
    seen = with_split(seen, lambda row: row.group)
    training, validation = (
        [row for row in seen if row.picture and row.split == name] for name in ("train", "val")
    )
    require_both_labels(training, _MIN_TRAINING_ROWS, "The train split of the pictures")
    require_both_labels(validation, _MIN_VALIDATION_ROWS, "The validation split of the pictures")
    rows = training + validation
    shipped = open_bundle(DETECTOR)
    files = {name: shipped.read(name) for name in (LISTS_FILE, POPULARITY_FILE)}
    checkpoints = _checkpoint_folder(out, rows, chosen, files[POPULARITY_FILE])

    tell(f"Preparing {len(training):,} training and {len(validation):,} validation pictures")
    pictures = store_pictures(rows, checkpoints / "pictures.bin")
    pretrained = load_pretrained(chosen, tell)
    teacher, frozen = pretrained.teacher, pretrained.frozen
    files[TOKENIZER_FILE] = pretrained.tokenizer
    tell("Passing the words through the frozen layers")
    pool = Pool(rows, pictures, Encoder(files.__getitem__), frozen, checkpoints / "words.bin")
    held_out = range(len(training), len(rows))
    course = Course(pool, range(len(training)), held_out, chosen, tell)

    curves = {"teacher": train_teacher(teacher, course, checkpoints / "teacher.pt")}
    tell("Distilling")
    lessons = logits_of(teacher, pool, range(len(rows)), teacher=True)
    torch.manual_seed(chosen.seed)
    student = student_of(teacher, frozen)
    # A teacher that has trained on needs a new student.
    checkpoint = checkpoints / f"student-{len(curves['teacher'])}.pt"
    curves["student"] = distil(student, lessons, course, checkpoint)

    tell("Exporting and quantising")
    example = pool.batch([0], for_teacher=False)
    exact = to_onnx(student, example, _FREE_AXES, quantised=())
    files[STUDENT_FILE] = to_onnx(student, example, _FREE_AXES, TABLES_AND_MATRICES)
    scores = stage_scores(lessons[list(held_out)], exact, files[STUDENT_FILE], pool, held_out)
    provenance = {
        "vedette": __version__,
        "settings": asdict(chosen),
        "sources": count_sources((row.source, row.phishing) for row in rows),
        "rows": {"train": len(training), "val": len(validation)},
        "parameters": {
            "teacher": count_parameters(teacher, frozen),
            "student": count_parameters(student),
        },
        "validation": {name: figures(s, pool.phishing[held_out]) for name, s in scores.items()},
        "lists": json.loads(files[LISTS_FILE])["sources"],
        "curves": {name: [asdict(epoch) for epoch in curve] for name, curve in curves.items()},
    }
    manifest = {
        "preset": PRESET,
        "thresholds": {Label.WARNING: WARNING_FROM, Label.BLOCK: BLOCK_FROM},
        "provenance": provenance,
    }
    save_file(teacher.state_dict(), out / TEACHER_FILE)
    (out / FLOAT_STUDENT_FILE).write_bytes(exact)
    files[CARD_FILE] = write_card(provenance).encode()
    bundle = write_bundle(DETECTOR, out, files, manifest)
    shutil.rmtree(checkpoints)
    return bundle


def stage_scores(
    teacher_logits: torch.Tensor, exact: bytes, quantised: bytes, pool: Pool, rows: range
) -> Mapping[str, Scores]:
    """What each stage says of `rows`; the students from their ONNX files, a row at a time."""
    scores = {"teacher": chances(teacher_logits.numpy())}
    for name, onnx in (("float student", exact), ("INT8 student", quantised)):
        network = Network(onnx)
        batches = (pool.batch([row], for_teacher=False) for row in rows)
        logits = [network.run({k: v.numpy() for k, v in batch.items()})[0] for batch in batches]
        scores[name] = chances(np.concatenate(logits))
    return scores


def _checkpoint_folder(out: Path, rows: Sequence[Seen], settings: Settings, lists: bytes) -> Path:
    """Named after all that the run depends on. No epoch depends on how many will follow it."""
    endless = replace(settings, teacher_epochs=0, student_epochs=0)
    files = [row.picture.stat() for row in rows if row.picture and row.picture.is_file()]
    stamps = [(status.st_size, status.st_mtime_ns) for status in files]
    return checkpoint_folder(out, (endless, lists, rows, stamps))
