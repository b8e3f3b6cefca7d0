import numpy as np
import pytest

from tests.video.supervised.detectors import write_detector
from vedette.core.errors import BundleError, DataError
from vedette.training.recipes.video.detector import read_detector
from vedette.video.supervised.objects import ObjectDetector

PICTURE = np.zeros((64, 128, 3), np.uint8)
PERSON, BICYCLE = [20, 8, 40, 48], [80, 20, 120, 40]
# The picture is halved, and lies 16 rows down in the detector's square.
CENTRED = [[15, 30, 10, 20], [15.5, 30, 10, 20], [50, 31, 20, 10], [30, 30, 5, 5]]
CHANCES = [[0.9, 0], [0.8, 0], [0.1, 0.7], [0.1, 0.1]]
RAW = np.pad(np.hstack([CENTRED, CHANCES]), ((0, 2000), (0, 0)))
LAYOUTS = {
    "yolo 8 and 11": [RAW.T],
    "yolo 5": [np.insert(RAW, 4, 0.9, axis=1)],
    "yolo with suppression": [
        [[10, 20, 20, 40, 0.9, 0], [40, 26, 60, 36, 0.7, 1], *[[0] * 6] * 298]
    ],
    "detr": [
        [[0, 9, 0, 0], [0, 0, 5, 0], [0, 3, 0, 9]],
        np.divide([[30, 28, 20, 40], [100, 30, 40, 20], [9, 9, 9, 9]], [128, 64, 128, 64]),
    ],
}


def found(path, people_only=False):
    detector = read_detector(path, people_only=people_only)
    return ObjectDetector(detector.model, detector.contract).boxes(PICTURE).round().tolist()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_boxes(tmp_path, layout):
    path = write_detector(tmp_path / "d.onnx", *LAYOUTS[layout])
    assert found(path) == [PERSON, BICYCLE]
    assert found(path, people_only=True) == [PERSON]


def test_detr_may_have_free_sizes_and_a_pixel_mask(tmp_path):
    shapes = {"shape": ("n", "c", "h", "w"), "mask": ("n", 64, 64)}
    path = write_detector(tmp_path / "d.onnx", *LAYOUTS["detr"], **shapes)
    assert found(path) == [PERSON, BICYCLE]


def test_an_empty_scene_has_no_boxes(tmp_path):
    assert found(write_detector(tmp_path / "d.onnx", np.zeros((84, 2100)))) == []


def test_a_classifier_is_refused(tmp_path):
    with pytest.raises(BundleError, match="neither YOLO's nor DETR's"):
        found(write_detector(tmp_path / "d.onnx", np.zeros(1000)))


def test_channels_last_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"shape \(1, 3, height, width\)"):
        found(write_detector(tmp_path / "d.onnx", RAW.T, shape=(1, 64, 64, 3)))


def test_another_kind_of_file_is_refused(tmp_path):
    (path := tmp_path / "yolo.pt").write_bytes(b"PK\x03\x04 weights")
    with pytest.raises(DataError, match="not an ONNX model"):
        found(path)
