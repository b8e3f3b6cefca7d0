"""The one place that loads and runs ONNX models."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

# onnxruntime reads this once, as it loads, and reports usage to its maker without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_ERRORS_ONLY = 3

# With one pool of working memory for all models, the peak is the largest's and not their sum.
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    onnxruntime.OrtArenaCfg({}),
)


class Network:
    """An ONNX model, ready to run on the CPU."""

    def __init__(self, model: bytes | Path, *, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = _ERRORS_ONLY
        options.add_session_config_entry("session.use_env_allocators", "1")
        # Inputs vary in size, and a memory plan for each size would only add to the peak.
        options.enable_mem_pattern = False
        # Idle threads would otherwise burn CPU between runs.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            model, options, providers=["CPUExecutionProvider"]
        )

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        """All the model's outputs, in its own order."""
        outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        return outputs

    def metadata(self) -> dict[str, str]:
        """The notes that the model's author stored in it."""
        return dict(self._session.get_modelmeta().custom_metadata_map)
