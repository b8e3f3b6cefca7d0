"""The square around a code, straightened, as the context network takes it."""

import cv2
import numpy as np
from PIL.Image import Image

from vedette.qr.judging.sighting import SURROUNDINGS_PIXELS, SURROUNDINGS_SPAN
from vedette.qr.reading.found import Corners

_OVERSAMPLING = 2
_WHITE = 255


def surroundings(image: Image, corners: Corners) -> bytes:
    """Rows of grey bytes. What lies beyond the picture is white."""
    side = SURROUNDINGS_PIXELS * _OVERSAMPLING
    outline = np.array(corners, np.float32)
    reach = np.ptp(outline, axis=0).max() * SURROUNDINGS_SPAN
    low = np.clip(outline.mean(axis=0) - reach, 0, np.subtract(image.size, 1)).astype(int)
    high = np.clip(outline.mean(axis=0) + reach, low + 1, image.size).astype(int)
    # Averaging first keeps a large code's modules from turning into noise.
    factor = max(int(np.linalg.norm(outline[1] - outline[0]) * SURROUNDINGS_SPAN / side), 1)
    grey = image.crop((*low.tolist(), *high.tolist())).convert("L").reduce(factor)
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / SURROUNDINGS_SPAN
    # Corners lie on the edges of pixels, and OpenCV counts from their centres.
    transform = cv2.getPerspectiveTransform(
        ((outline - low) / factor - 0.5).astype(np.float32),
        ((square + 1) * side / 2 - 0.5).astype(np.float32),
    )
    large = cv2.warpPerspective(np.asarray(grey), transform, (side, side), borderValue=(_WHITE,))
    size = (SURROUNDINGS_PIXELS, SURROUNDINGS_PIXELS)
    return cv2.resize(large, size, interpolation=cv2.INTER_AREA).tobytes()
