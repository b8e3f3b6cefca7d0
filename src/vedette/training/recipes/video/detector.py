"""Reads from a user's ONNX object detector how it must be called."""

from dataclasses import dataclass, field
from pathlib import Path

import onnx

from vedette.core.errors import DataError
from vedette.video.supervised.objects import Contract

_FREE_SIDE = 640


@dataclass(frozen=True)
class Detector:
    """What goes into the bundle, so that scanning finds the same boxes as training."""

    model: bytes = field(repr=False)
    contract: Contract


def read_detector(path: Path, *, people_only: bool) -> Detector:
    """An input whose size is left free gets 640 x 640 pixels."""
    try:
        content = path.read_bytes()
        onnx.checker.check_model(content)
    except OSError as error:
        raise DataError(f"Cannot read the detector {path}: {error.strerror}.") from error
    except (ValueError, onnx.checker.ValidationError) as error:
        raise DataError(f"{path} is not an ONNX model with its weights in the file.") from error
    graph = onnx.load_from_string(content).graph
    weights = {tensor.name for tensor in graph.initializer}
    pictures, *others = [entry for entry in graph.input if entry.name not in weights] or [None]
    shape = _shape(pictures, onnx.TensorProto.FLOAT) if pictures else []
    masks = [_shape(entry, onnx.TensorProto.INT64) for entry in others]
    takes_picture = len(shape) == 4 and shape[0] <= 1 and shape[1] in (0, 3)
    if not pictures or not takes_picture or [len(mask) for mask in masks] not in ([], [3]):
        raise DataError(
            f"{path} must take one float32 picture of shape (1, 3, height, width), "
            "and at most DETR's pixel mask beside it."
        )
    height, width = (side or _FREE_SIDE for side in shape[2:])
    family = "yolo" if len(graph.output) == 1 else "detr"
    mask = (others[0].name, masks[0][1] or height, masks[0][2] or width) if masks else ("", 0, 0)
    return Detector(content, Contract(family, pictures.name, height, width, people_only, *mask))


def _shape(entry: onnx.ValueInfoProto, element: int) -> list[int]:
    """With 0 for a free axis; empty if the elements are of another type."""
    tensor = entry.type.tensor_type
    return [axis.dim_value for axis in tensor.shape.dim] if tensor.elem_type == element else []
