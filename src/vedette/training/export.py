"""From a trained network to a quantised ONNX file."""

import logging
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

import vedette.inference  # noqa: F401 - turns telemetry off before onnxruntime loads

TABLES = ("Gather",)
TABLES_AND_MATRICES = ("Gather", "MatMul")
"""Dynamic INT8. Activations are quantised as they come, so a result depends on its whole batch."""

_OPSET = 18


def to_onnx(
    network: nn.Module,
    example: Mapping[str, Tensor],
    free_axes: Mapping[str, Sequence[str]],
    quantised: Sequence[str] = TABLES,
    *,
    seven_bit: bool = False,
) -> bytes:
    """Export, with 8-bit weights for the ONNX operators in `quantised`; for none if it is empty.

    `free_axes` names each input's leading, variable axes. By default activations stay in floating
    point, so that one input's result does not depend on the rest of its batch. With `seven_bit`,
    each column of a matrix has a scale of its own and 7 bits, which no processor's sums overflow.
    """
    from onnxruntime.quantization import quantize_dynamic

    axes = {name: dict(enumerate(names)) for name, names in free_axes.items()}
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        # The tracing exporter is deprecated, but its graphs are smaller and need no extra package.
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.filterwarnings("ignore", "Constant folding")
        # torch's attention checks its own widths, which never vary.
        warnings.filterwarnings("ignore", "Converting a tensor", module=r"torch\.nn\.functional")
        exact, small = Path(folder, "exact.onnx"), Path(folder, "small.onnx")
        torch.onnx.export(
            network.eval(),
            tuple(example.values()),
            exact,
            input_names=list(example),
            output_names=["logits"],
            dynamic_axes=axes | {"logits": {0: "batch"}},
            opset_version=_OPSET,
            dynamo=False,
        )
        if not quantised:
            return exact.read_bytes()
        # It advises a preparation that only matters for activations.
        logging.disable(logging.WARNING)
        try:
            if seven_bit:
                quantize_dynamic(exact, small, ["MatMul"], per_channel=True, reduce_range=True)
                exact, quantised = small, TABLES
            quantize_dynamic(exact, small, list(quantised))
        finally:
            logging.disable(logging.NOTSET)
        onnx.checker.check_model(small)
        return small.read_bytes()
