"""One network of a QR bundle, with all that the manifest says of it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Trained:
    """The link model's part of a bundle, or the context model's."""

    onnx: bytes
    manifest: Mapping[str, Any]
    """The keys that judging reads."""
    provenance: Mapping[str, Any]
    curves: Mapping[str, list[dict[str, Any]]]


def count_sources(rows: Iterable[tuple[str, bool]]) -> dict[str, dict[str, int]]:
    """How many honest and phishing rows each source gave, from (source, phishing) pairs."""
    counts = Counter(rows)
    return {
        source: {"honest": counts[source, False], "phishing": counts[source, True]}
        for source in sorted({source for source, _ in counts})
    }
