"""Writes a folder of synthetic posters with their labels, and what a scan reads in them."""

import csv
import hashlib
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from vedette.core.errors import DataError
from vedette.core.inputs import Input
from vedette.qr.reading.decoding import read_plainly
from vedette.training.progress import Tell
from vedette.training.recipes.qr import pictures
from vedette.training.recipes.qr.lists import read_lists
from vedette.training.recipes.qr.material import Material, with_splits
from vedette.training.recipes.qr.posters.drawing.poster import TEMPLATES, Drawn, can_draw, draw
from vedette.training.recipes.qr.posters.phrases import Manner
from vedette.training.recipes.qr.posters.scenes import Attack, Scene, Stage

POSTERS = "synthetic posters"
"""The source of the ordinary ones. That of an adversarial set is `attack_source`."""

_SHARES = {"train": 0.6, "val": 0.15, "test": 0.25}
_COLUMNS = ("file", "label", "split", "source", "group", "cell", "lure", "covered", "template")
LEAST_PEEKING = 0.02
_JPEG_QUALITY = 90
_MAX_TRIES = 200
_TELL_EVERY = 500


@dataclass(frozen=True)
class _Order:
    name: str
    split: str
    attack: Attack | None = None


def attack_source(attack: Attack) -> str:
    """The source that the pictures of an adversarial set have."""
    return f"synthetic attack: {attack}"


def generate(
    material: Material,
    out: Path,
    count: int,
    adversarial: int,
    seed: int,
    tell: Tell,
) -> None:
    """No link, text or template is shared between splits. An interrupted run resumes."""
    if not material.links:
        raise DataError("Posters need a table of labelled links.")
    if out.is_dir() and any(out.iterdir()) and not (out / pictures.READINGS_FILE).exists():
        raise DataError(f"{out} holds other files; choose an empty folder.")
    lists = read_lists(None)
    material = with_splits(material, lists.knowledge)
    stages = {
        split: Stage.of(split, material, lists, Manner())
        for split in _SHARES
        if any(link.split == split for link in material.links)
    }
    total = sum(_SHARES[split] for split in stages)
    orders = [
        _Order(f"{split}/{number:05}", split)
        for split in stages
        for number in range(round(count * _SHARES[split] / total))
    ]
    if "test" in stages:
        orders += [
            _Order(f"{attack.name.lower()}/{number:05}", "test", attack)
            for attack in Attack
            for number in range(adversarial)
        ]
    out.mkdir(parents=True, exist_ok=True)
    known, rows, unread = pictures.stored_readings(out), {}, set()

    def drawn() -> Iterator[Input]:
        for number, order in enumerate(orders, start=1):
            rows[order.name], content = _make(order, stages[order.split], seed, out)
            if hashlib.sha256(content).hexdigest() not in known:
                yield Input(order.name, content)
            if number % _TELL_EVERY == 0:
                tell(f"Drew {number:,} of {len(orders):,} pictures")

    with (out / pictures.READINGS_FILE).open("a", encoding="ascii") as readings:
        # A kill may have left half a line.
        readings.write("\n")
        for name, digest, reading in pictures.read_all(drawn()):
            if isinstance(reading, str):
                unread.add(name)
            else:
                readings.write(pictures.stored_reading(digest, reading))
                readings.flush()
    with (out / pictures.PICTURES_FILE).open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerows([_COLUMNS, *(row for name, row in rows.items() if name not in unread)])


def _make(order: _Order, stage: Stage, seed: int, out: Path) -> tuple[tuple[object, ...], bytes]:
    """Draw and save one picture. Returns its row and its file's content."""
    scene, template, picture = _readable(order, stage, seed)
    buffer = io.BytesIO()
    picture.image.save(buffer, "JPEG", quality=_JPEG_QUALITY)
    path = out / f"{order.name}.jpg"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(buffer.getvalue())
    row = (
        f"{order.name}.jpg",
        "phishing" if scene.phishing else "honest",
        order.split,
        attack_source(order.attack) if order.attack else POSTERS,
        # A hash, because the group of a user's text is the text itself.
        hashlib.sha256(scene.group.encode(errors="replace")).hexdigest()[:12],
        scene.cell,
        int(scene.lure),
        int(picture.peeking >= LEAST_PEEKING),
        template,
    )
    return row, buffer.getvalue()


def _readable(order: _Order, stage: Stage, seed: int) -> tuple[Scene, str, Drawn]:
    """Draw until the fonts have the letters and the code can be read."""
    random, style = Random(f"{seed} {order.name}"), Random(f"{seed} {order.name} style")
    template = style.choice(TEMPLATES[order.split])
    cell = stage.any_scene(random).cell
    for _ in range(_MAX_TRIES):
        scene = stage.attack(order.attack, random) if order.attack else stage.scene(cell, random)
        if can_draw(scene.text):
            picture = draw(scene.content, template, style.getrandbits(32))
            codes, _ = read_plainly(np.asarray(picture.image.convert("L")))
            if any(code.payload == scene.content.payload for code in codes):
                return scene, template, picture
    raise DataError("The installed fonts cannot draw these texts; install the Noto fonts.")
