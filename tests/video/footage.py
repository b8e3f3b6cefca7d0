"""Synthetic footage from a fixed camera: figures walk across a yard, and now and then one runs."""

from functools import cache

import cv2
import numpy as np

from vedette.video.detection.frames import Frame
from vedette.video.detection.learning import learn

WIDTH, HEIGHT = 360, 240
WALK = 22  # pixels a second, for a figure of size 1
RUNNER_ROW = 150


@cache
def scenery(scene):
    random = np.random.default_rng([scene, 1])
    picture = cv2.resize(random.uniform(120, 170, (6, 9)).astype(np.float32), (WIDTH, HEIGHT))
    for _ in range(60):
        start = random.integers(0, (WIDTH, HEIGHT))
        end = start + random.integers(-60, 60, 2)
        cv2.line(picture, start.tolist(), end.tolist(), float(random.uniform(100, 210)), 2)
    return cv2.GaussianBlur(picture, (0, 0), 1).astype(np.uint8)


def size_at(row):
    """Figures lower in the picture are nearer."""
    return 0.6 + 0.6 * row / HEIGHT


def draw_figure(picture, x, row, shade, stride):
    size = size_at(row)

    def at(right, down):
        return round(16 * (x + right * size)), round(16 * (row + down * size))

    swing = 4 * np.sin(stride)
    for start, end, tone, width in (
        (at(0, 4), at(swing, 16), shade, 3),
        (at(0, 4), at(-swing, 16), shade, 3),
        (at(0, -8), at(0, 3), shade + 20, 8),
        (at(-3, -3), at(3, -1), 230, 2),
        (at(0, -15), at(0, -14), shade, 6),
    ):
        cv2.line(picture, start, end, float(tone), round(width * size), cv2.LINE_AA, 4)


def during(span, seconds):
    return span is not None and span[0] <= seconds < span[1]


def film(
    seconds,
    *,
    seed=0,
    scene=0,
    fps=10,
    size=(240, 160),
    walkers=5,
    runner=None,
    covered=None,
    frozen=None,
    moved=None,
    colour=False,
):
    """Yield frames. Each incident is (from, to) in seconds; the runner goes from left to right."""
    random = np.random.default_rng([seed, 2])
    rows = 70 + 140 * (np.arange(walkers) + random.random(walkers)) / max(walkers, 1)
    starts = random.uniform(0, WIDTH, walkers)
    speeds = WALK * size_at(rows) * random.uniform(0.85, 1.15, walkers)
    speeds *= (-1) ** np.arange(walkers)
    shades = random.uniform(10, 60, walkers)
    pixels = None
    for index in range(round(seconds * fps)):
        now = index / fps
        if pixels is None or not during(frozen, now):
            picture = scenery(scene).copy()
            for row, start, speed, shade in zip(rows, starts, speeds, shades, strict=True):
                x = (start + speed * now) % (WIDTH + 20) - 10
                draw_figure(picture, x, row, shade, 6 * now + start)
            if during(runner, now):
                x = (20 + 3.5 * WALK * (now - runner[0])) % WIDTH
                draw_figure(picture, x, RUNNER_ROW, 30, 12 * now)
            if during(moved, now):
                picture = np.roll(picture, (25, 60), axis=(0, 1))
            if during(covered, now):
                picture[:] = 20
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
            pixels = cv2.add(picture, random.integers(0, 4, picture.shape, dtype=np.uint8))
            if colour:
                pixels = cv2.merge([pixels, pixels, cv2.subtract(pixels, 20)])
        yield Frame(index, now, pixels)


@cache
def usual_camera():
    """The camera of scene 0, learned from twenty seconds of walking."""
    return learn([film(20)])
