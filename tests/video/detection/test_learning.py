import io
import json

import numpy as np
import pytest

from tests.video.detection.watching import watch
from tests.video.footage import film, usual_camera
from vedette.core.bundle import open_bundle
from vedette.core.errors import BundleError, InputError
from vedette.video.detection import learning
from vedette.video.detection.camera import Camera
from vedette.video.detection.frames import Frame, working_size
from vedette.video.detection.learning import learn
from vedette.video.detection.zones import Zone


def test_a_saved_camera_gives_the_same_scores_and_holds_no_picture(tmp_path):
    bundle = usual_camera().save(tmp_path)
    frames = list(film(3, seed=1, runner=(1, 3)))
    assert watch(frames, Camera.load(bundle)) == watch(frames)
    arrays = np.load(io.BytesIO(bundle.read("camera.npz")))
    assert max(array.size for array in arrays.values()) < 360 * 240 / 30


@pytest.mark.parametrize(
    ("camera", "advice"), [({"version": 2}, "upgrade"), ({"version": 1}, "damaged")]
)
def test_a_bundle_that_cannot_be_used_says_what_to_do(tmp_path, camera, advice):
    manifest = usual_camera().save(tmp_path).manifest
    (tmp_path / "manifest.json").write_text(json.dumps({**manifest, "camera": camera}))
    with pytest.raises(BundleError, match=advice):
        Camera.load(open_bundle("video", tmp_path))


@pytest.mark.parametrize(
    ("clips", "code"),
    [
        ([], "video.too_short"),
        ([{"seconds": 0}, {"seconds": 2}], "video.too_short"),
        ([{"seconds": 40, "fps": 1}], "video.too_few_frames"),
        ([{"seconds": 2}, {"seconds": 2, "scene": 1}], "video.mixed_cameras"),
    ],
)
def test_footage_that_cannot_teach_is_refused(clips, code):
    with pytest.raises(InputError) as refusal:
        learn(film(**clip) for clip in clips)
    assert refusal.value.code == code


def test_where_nothing_ever_moves_a_walker_is_an_event():
    camera = learn([film(4, walkers=0)])
    assert camera.movement_seconds == 0
    assert not watch(film(3, seed=1, walkers=0), camera).events
    assert watch(film(3, seed=1, walkers=1), camera).codes == ["video.place"]


def test_quiet_stretches_do_not_lower_the_threshold():
    camera = learn([film(15, walkers=0), film(6), film(15, seed=1, walkers=0)])
    assert not watch(film(4, seed=2), camera).events
    assert watch(film(4, seed=2, runner=(1, 4)), camera).codes == ["video.speed"]


def test_running_is_usual_where_it_was_learned_but_not_from_a_masked_part():
    track = Zone("track", ((0, 0.5), (1, 0.5), (1, 0.75), (0, 0.75)))
    plain, masked = (learn([film(9, runner=(0, 9))], masks=masks) for masks in ([], [track]))
    assert not watch(film(3, seed=1, runner=(0, 3)), plain).events
    assert watch(film(3, seed=1, runner=(0, 3)), masked).events


def test_long_footage_is_thinned_and_still_teaches(monkeypatch):
    kept, fit = [], learning.habits_of
    monkeypatch.setattr(learning, "MAX_ROWS", 20_000)
    monkeypatch.setattr(learning, "habits_of", lambda s, size: kept.extend(s) or fit(s, size))
    camera = learn([film(30)])
    assert 0 < sum(len(sample.bodies) for sample in kept) <= 20_000
    assert camera.seconds == pytest.approx(30)
    assert watch(film(4, seed=1, runner=(1, 4)), camera).codes == ["video.speed"]


@pytest.mark.parametrize("shape", [(1, 1), (2, 4000), (4000, 2), (90, 50)])
def test_frames_of_any_shape_can_be_learned_and_watched(shape):
    random = np.random.default_rng(0)
    frames = [Frame(n, n / 10, random.integers(0, 256, shape, dtype=np.uint8)) for n in range(31)]
    assert len(watch(frames[:12], learn([frames])).scores) == 12


def test_one_cameras_resolutions_share_a_working_size():
    assert working_size(1920, 1080) == working_size(640, 360) == working_size(3840, 2160)
