"""The OCR models that the command line uses, at half their size."""

import json
from importlib.metadata import distribution

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_SMALLEST_HALVED = 1024
"""Biases, scales and shapes stay exact, and weigh next to nothing."""


def ocr_files() -> dict[str, bytes]:
    """The line detector, the recogniser and its alphabet, by their names in the app."""
    lines, letters = (
        onnx.load(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}")))
        for name in ("PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx")
    )
    alphabet = next(entry.value for entry in letters.metadata_props if entry.key == "character")
    return {
        "ocr-lines.onnx": _halved(lines),
        "ocr-letters.onnx": _halved(letters),
        "ocr-alphabet.json": json.dumps(["", *alphabet.splitlines(), " "]).encode(),
    }


def _halved(model: onnx.ModelProto) -> bytes:
    """Weights are stored in 16 bits and widened once, as the model loads."""
    casts = []
    for tensor in model.graph.initializer:
        weights, name = numpy_helper.to_array(tensor), tensor.name
        if weights.dtype == np.float32 and weights.size >= _SMALLEST_HALVED:
            tensor.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), f"{name}.half"))
            casts.append(helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT))
    for cast in casts:
        model.graph.node.insert(0, cast)
    content: bytes = model.SerializeToString()
    return content
