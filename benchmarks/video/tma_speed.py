"""What a frame costs with TMA-Net as published, and with its student.

    python -m benchmarks.video.tma_speed CLIP [BUNDLE]

TMA-Net gets its boxes from moving regions, so the published method's YOLO is not even counted.
"""

import sys
import time
from itertools import islice
from pathlib import Path

import cv2
import torch

from vedette.core.bundle import open_bundle
from vedette.training.recipes.video.material import Clip
from vedette.training.recipes.video.network import TmaNet
from vedette.training.recipes.video.sampling import modality_images, views
from vedette.training.recipes.video.settings import MODALITIES, PaperSettings
from vedette.training.recipes.video.vit import Encoder
from vedette.video.supervised.student import Student

_STRIDE = 20


def tma_seconds_per_frame(clip: Path, frames: int = 3) -> tuple[float, float]:
    """CPU seconds and boxes for each frame: flow, three ViT passes for every box, and attention."""
    torch.set_num_threads(1)
    settings = PaperSettings()
    encoder = Encoder(settings.encoder, print)
    network = TmaNet(encoder.width, settings).eval()
    busy = (pair for pair in views(Clip(clip, clip.name)) if len(pair[0].boxes))
    chosen = list(islice(busy, 0, _STRIDE * frames, _STRIDE))
    # The first pass loads the weights.
    encoder.encode(modality_images(*chosen[0], chosen[0][0].boxes[:1], encoder.side))
    start = time.process_time()
    for view, source in chosen:
        features = encoder.encode(modality_images(view, source, view.boxes, encoder.side))
        tokens = torch.from_numpy(features).view(1, len(view.boxes), len(MODALITIES), -1)
        with torch.inference_mode():
            network(tokens, torch.ones(tokens.shape[:2], dtype=torch.bool))
    seconds = time.process_time() - start
    return seconds / len(chosen), sum(len(view.boxes) for view, _ in chosen) / len(chosen)


def student_seconds_per_frame(clip: Path, bundle: Path) -> float:
    """CPU seconds for each analysed frame: decoding, the front end, flow and the student."""
    student = Student(open_bundle("video", bundle))
    start = time.process_time()
    scores = [student(view) for view, _ in views(Clip(clip, clip.name))]
    return (time.process_time() - start) / len(scores)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    slow, boxes = tma_seconds_per_frame(Path(sys.argv[1]))
    print(f"TMA-Net: {slow:.2f} CPU seconds a frame, with {boxes:.1f} boxes")
    for folder in sys.argv[2:]:
        fast = student_seconds_per_frame(Path(sys.argv[1]), Path(folder))
        print(f"Student: {1000 * fast:.1f} CPU ms a frame, {slow / fast:.0f} times faster")
