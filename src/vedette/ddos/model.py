"""The two networks of a bundle."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from vedette.core.bundle import open_bundle
from vedette.core.errors import BundleError
from vedette.ddos.arrays import Array
from vedette.ddos.detection.windows import FEATURES
from vedette.ddos.flows.features import feature_matrix
from vedette.ddos.results import DETECTOR
from vedette.inference import Network

WINDOWS, FLOWS = "windows", "flows"
"""Each names a network's file, its input and its entry in the manifest."""
_CHUNK = 2048


class Models:
    """Scores from 0 to 1, where 0.5 is the threshold that training chose."""

    def __init__(self, folder: Path | None = None) -> None:
        self._bundle = open_bundle(DETECTOR, folder)
        manifest = self._bundle.manifest
        if FLOWS not in manifest or manifest.get(WINDOWS, {}).get("features") != list(FEATURES):
            raise BundleError(f"{self._bundle.folder} has other features; train it again.")

        self._network = cache(lambda name: Network(self._bundle.read(f"{name}.onnx")))

    def window_scores(self, sequences: Array) -> Array:
        """One for each of [windows, STEPS, FEATURES]."""
        return self._scores(WINDOWS, sequences)

    def flow_scores(self, columns: Mapping[str, Array]) -> Array:
        """One for each row of a table, given as numbers under CICFlowMeter's names."""
        return self._scores(
            FLOWS, feature_matrix(columns, self._bundle.manifest[FLOWS]["features"])
        )

    def _scores(self, name: str, values: Array) -> Array:
        margin = (
            logits(self._network(name), name, values) - self._bundle.manifest[name]["threshold"]
        )
        scores: Array = 1 / (1 + np.exp(-margin.clip(-50, 50)))
        return scores


def logits(network: Network, name: str, values: Array) -> Array:
    """A network's raw answers, in chunks that stay in the cache."""
    values = values.astype(np.float32, copy=False)
    starts = range(0, len(values), _CHUNK)
    return np.concatenate(
        [np.zeros(0), *(network.run({name: values[i:][:_CHUNK]})[0] for i in starts)]
    )
