"""Locate, flatten and restore the codes that zxing-cpp cannot read."""

from collections.abc import Sequence

from vedette.qr.reading.found import Corners, Found
from vedette.qr.reading.pyramid import Pyramid
from vedette.qr.reading.screening.spots import Spots


def recover(pyramid: Pyramid, spots: Spots, known: Sequence[Corners]) -> Found:
    """The codes at the spots, other than those with the known outlines."""
    # This loads OpenCV, which takes far longer than most pictures do.
    from vedette.qr.reading.recovery.search import Search

    return Search(pyramid, known).run(spots)
