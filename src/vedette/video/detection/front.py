"""Each analysed frame as three modalities (picture, flow, motion energy) and its moving regions."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from vedette.video.detection import steadying
from vedette.video.detection.frames import (
    MAX_GAP_SECONDS,
    STEP_SECONDS,
    Array,
    Frame,
    Pace,
    Size,
    grey_picture,
)
from vedette.video.detection.tracks import NO_POINTS, Points, Tracker

_ENERGY_SECONDS = 0.3
_ANCHOR_SECONDS = 2.0
_STILL = 2
_MIN_CHANGE = 6
_NOISE_TIMES = 6
_MIN_REGION_PIXELS = 48
_JOIN = np.ones((5, 3), np.uint8)


@dataclass(frozen=True)
class View:
    """One analysed frame. Pictures are (height, width), at the working size."""

    frame: Frame
    picture: Array  # uint8 grey
    before: Array  # the previous picture, without the camera's shake and in this one's light
    gap_seconds: float
    moving: Array  # uint8: 255 where the picture changed by more than its noise
    energy: Array  # float32: a decaying mean of the changes
    points: Points  # sparse optical flow
    followed_seconds: float = 0.0  # since tracking last started afresh
    difference: float = math.inf  # the largest change of a pixel since the last analysed frame

    @property
    def still(self) -> bool:
        """Whether the picture is the last one again."""
        return self.difference <= _STILL

    @cached_property
    def flow(self) -> Array:
        """Dense optical flow at this picture's pixels: (height, width, 2), in pixels a second."""
        method = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        method.setFinestScale(1)
        back: Array = method.calc(self.picture, self.before, None)  # type: ignore[call-overload]  # None: no first guess
        return back / np.float32(-self.gap_seconds)

    @cached_property
    def boxes(self) -> Array:
        """The moving regions, largest first: (n, 4) left, top, right and bottom in pixels."""
        half = cv2.resize(self.moving, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        joined = cv2.morphologyEx((half > 100).astype(np.uint8), cv2.MORPH_CLOSE, _JOIN)
        regions: Array = cv2.connectedComponentsWithStats(joined)[2][1:]
        regions = regions[regions[:, 4] * 4 >= _MIN_REGION_PIXELS]
        regions = regions[np.argsort(-regions[:, 4], kind="stable")]
        regions[:, 2:4] += regions[:, :2]
        return 2 * regions[:, :4]


class FrontEnd:
    """Turns one clip's frames into views. What `watched` leaves out never moves."""

    def __init__(self, size: Size, watched: Array | None = None) -> None:
        self.pace = Pace()
        self._size = size
        self._watched = None if watched is None or watched.all() else watched.astype(np.uint8) * 255
        self._last: View | None = None
        self._picture: Array = np.zeros(size[::-1], np.uint8)
        self._tracker = Tracker()
        self._anchors: Array = np.zeros((0, 2), np.float32)
        self._anchored_at = -math.inf

    def see(self, frame: Frame) -> View | None:
        """The frame's view, or None if the last analysed frame is too recent."""
        if not self.pace.take(frame.seconds):
            return None
        picture = cv2.GaussianBlur(grey_picture(frame.pixels, self._size), (3, 3), 0)
        last = self._last
        difference = cv2.norm(picture, self._picture, cv2.NORM_INF) if last else math.inf
        self._picture = picture
        gap = frame.seconds - last.frame.seconds if last else math.inf
        if not last or not 0 < gap <= MAX_GAP_SECONDS:
            self._last = self._start(frame, picture)
        elif difference <= _STILL and last.moving.any():
            # Recorders repeat frames to keep up their rate: the movement is not over.
            return replace(last, frame=frame, difference=difference)
        else:
            self._last = self._step(last, frame, picture)
        return replace(self._last, difference=difference)

    def _start(self, frame: Frame, picture: Array) -> View:
        self._tracker, self._anchored_at = Tracker(), -math.inf
        calm = np.zeros_like(picture)
        return View(frame, picture, picture, STEP_SECONDS, calm, calm.astype(np.float32), NO_POINTS)

    def _step(self, last: View, frame: Frame, picture: Array) -> View:
        gap = frame.seconds - last.frame.seconds
        if frame.seconds - self._anchored_at >= _ANCHOR_SECONDS:
            self._anchors, self._anchored_at = steadying.find_anchors(last.picture), frame.seconds
        before = steadying.relit(last.picture, picture)
        motion = steadying.camera_motion(before, picture, self._anchors)
        before = steadying.moved_by(before, motion)
        if motion is not None:
            self._tracker.move(motion)
        change = cv2.absdiff(picture, before)
        moving, noisy = _above_noise(change)
        if noisy:
            # Noise averages out over a few pixels, and the faint parts of a figure do not.
            soft = (cv2.GaussianBlur(each, (5, 5), 0) for each in (picture, before))
            moving |= _above_noise(cv2.absdiff(*soft))[0]
        if self._watched is not None:
            moving = cv2.bitwise_and(moving, self._watched)
        weight = 1 - math.exp(-gap / _ENERGY_SECONDS)
        energy = cv2.accumulateWeighted(change, last.energy.copy(), weight)
        points = self._tracker.step(before, picture, moving, gap)
        return View(
            frame, picture, before, gap, moving, energy, points, last.followed_seconds + gap
        )


def _above_noise(change: Array) -> tuple[Array, bool]:
    """Where the change is more than noise, and whether noise hides some that would count."""
    limit = _NOISE_TIMES * _noise(change)
    moving = cv2.threshold(change, max(limit, _MIN_CHANGE), 255, cv2.THRESH_BINARY)[1]
    return moving, limit >= _MIN_CHANGE + 1


def _noise(change: Array) -> float:
    """The median change, between whole grey levels."""
    below = np.bincount(change[::8, ::8].ravel(), minlength=8).cumsum()
    return max(0.0, float(np.interp(below[-1] / 2, below, np.arange(len(below)) + 0.5)))
