"""Takes the camera's own shake and changes of light out of the step between two frames."""

import cv2
import numpy as np

from vedette.video.detection.frames import Array

_ANCHOR_GRID = (6, 5)
_MIN_ANCHORS = 6
_MIN_SHIFT_PIXELS = 0.08
_MIN_TURN_RADIANS = 0.0005
_AROUND = np.arange(-2, 3, 2)
_STEADY = 3  # grey levels: most corners change by no more
_LIGHT_CELL = 8
# Gains are kept in a byte, for the quick median: 128 is none, and each 64 is a factor of 1.5.
_LOG_LIGHT = (64 * np.log(np.arange(256) + 8) / np.log(1.5)).astype(np.float32)
_ANCHOR_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02)


def find_anchors(picture: Array) -> Array:
    """The strongest corner in each cell of a grid, as (n, 2): spread, so most are on scenery."""
    corners = cv2.cornerMinEigenVal(cv2.pyrDown(picture), 5)[4:-4, 4:-4]
    across, down = _ANCHOR_GRID
    height, width = corners.shape[0] // down, corners.shape[1] // across
    grid = corners[: height * down, : width * across].reshape(down, height, across, width)
    cells = grid.transpose(0, 2, 1, 3).reshape(down * across, -1)
    y, x = np.divmod(cells.argmax(axis=1), width)
    row, column = np.divmod(np.arange(down * across), across)
    halved = np.column_stack([column * width + x, row * height + y]) + 4
    return np.asarray(2 * halved, np.float32)


def camera_motion(before: Array, after: Array, anchors: Array) -> Array | None:
    """How the whole picture shifted and turned, as a (2, 3) matrix; None if it held still."""
    x, y = anchors.astype(int).T
    around = (y * before.shape[1] + x)[:, None] + (
        _AROUND[:, None] * before.shape[1] + _AROUND
    ).ravel()
    if _middle(cv2.absdiff(before.take(around), after.take(around)).max(axis=1)) <= _STEADY:
        return None
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, anchors, anchors.copy(), winSize=(16, 16), maxLevel=1, criteria=_ANCHOR_STOP
    )
    kept = found.ravel() == 1
    if kept.sum() < _MIN_ANCHORS:
        return None
    places, steps = anchors[kept], (moved - anchors)[kept]
    # Each anchor and the one half the grid away give an angle; medians outvote the passers-by.
    half = len(places) // 2
    apart, drift = places[-half:] - places[:half], steps[-half:] - steps[:half]
    turn = _middle(
        (apart[:, 0] * drift[:, 1] - apart[:, 1] * drift[:, 0]) / (apart * apart).sum(axis=1)
    )
    if abs(turn) < _MIN_TURN_RADIANS:
        turn = 0 * turn
    x, y = _middle(steps - turn * places[:, ::-1] * (-1, 1))
    if not turn and max(abs(x), abs(y)) < _MIN_SHIFT_PIXELS:
        return None
    return np.array([[1, -turn, x], [turn, 1, y]], np.float32)


def _middle(values: Array) -> Array:
    middle: Array = np.sort(values, axis=0)[len(values) // 2]
    return middle


def moved_by(picture: Array, motion: Array | None) -> Array:
    """The picture after the camera's motion."""
    if motion is None:
        return picture
    # A linear warp would blur this picture and not the next, and every edge would seem to change.
    return cv2.warpAffine(
        picture, motion, picture.shape[::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


def relit(before: Array, after: Array) -> Array:
    """`before` in the light of `after`. Light changes over areas wider than people are."""
    height, width = before.shape
    cells = (width // _LIGHT_CELL, height // _LIGHT_CELL)
    old, new = (cv2.LUT(cv2.resize(picture, cells), _LOG_LIGHT) for picture in (before, after))
    gain = cv2.medianBlur(cv2.add(new - old, 128, dtype=cv2.CV_8U), 15)
    if gain.min() >= 126 and gain.max() <= 130:
        return before
    factor = cv2.resize(1.5 ** ((gain.astype(np.float32) - 128) / 64), (width, height))
    return cv2.convertScaleAbs(np.maximum((before + np.float32(8)) * factor - 8, 0))
