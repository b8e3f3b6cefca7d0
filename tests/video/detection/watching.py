"""Runs a watcher over frames and gathers all that it says."""

from dataclasses import dataclass

from tests.video.footage import usual_camera
from vedette.video.detection.watcher import Watcher


@dataclass
class Said:
    scores: list
    opened: list
    events: list

    @property
    def codes(self):
        return [event.reason.code for event in self.events]


def watch(frames, camera=None, frame_count=None, **options):
    watcher = Watcher(camera or usual_camera(), **options)
    updates = [*map(watcher.feed, frames), watcher.finish(frame_count)]
    parts = ("scores", "opened", "closed")
    return Said(*([each for update in updates for each in getattr(update, p)] for p in parts))
