"""The small network that `scan` runs in place of the ViT and the attention blocks."""

import math

import torch
from torch import Tensor, nn

from vedette.video.supervised.crops import CHANNELS, PLACES, STILL

_MEASURES = 8
_CONTRAST, _BRIGHTNESS = 0.3, 30.0


class StudentNet(nn.Module):
    """Convolutions over a box's stacked modalities, then a look at the frame's other boxes."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            nn.Conv2d(CHANNELS + 1, width // 2 + 1, 3, 2, 1),
            nn.ReLU(),
            nn.Conv2d(width // 2 + 1, width, 3, 2, 1),
            nn.ReLU(),
            nn.Conv2d(width, width, 3, 2, 1),
            nn.ReLU(),
        )
        self.box_width = 2 * width
        self.box = nn.Sequential(nn.Linear(width + _MEASURES + PLACES, 2 * width), nn.ReLU())
        self.judge = nn.Sequential(nn.Linear(4 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, crops: Tensor, places: Tensor, present: Tensor) -> Tensor:
        """A logit for each box, (frames, boxes); a frame's is the largest of them."""
        planes = (crops.flatten(0, 1).permute(0, 3, 1, 2).float() - STILL) / 64
        speed = (planes[:, 1:2].square() + planes[:, 2:3].square()).sqrt()
        stacked = torch.cat([planes, 4 * (speed - 0.75)], 1)
        motion = torch.cat([planes[:, 1:3].abs(), stacked[:, 3:]], 1)
        seen = [self.convolutions(stacked).mean((2, 3)), motion.mean((2, 3)), motion.amax((2, 3))]
        boxes = self.box(torch.cat([*seen, places.flatten(0, 1)], 1))
        boxes = boxes.reshape(-1, crops.shape[1], self.box_width)
        there = present.unsqueeze(-1).float()
        company = (boxes * there).sum(1, keepdim=True) / there.sum(1, keepdim=True)
        logits: Tensor = self.judge(torch.cat([boxes, company.expand_as(boxes)], -1))[..., 0]
        return logits.masked_fill(~present, -math.inf)


def augmented(crops: Tensor) -> Tensor:
    """Half of the frames mirrored, and each in another light."""
    crops = crops.float()
    mirror, contrast, brightness = 2 * torch.rand(3, len(crops), 1, 1, 1, device=crops.device) - 1
    mirrored = crops.flip(3)
    mirrored[..., 1] = 2 * STILL - mirrored[..., 1]
    crops = torch.where(mirror.unsqueeze(-1) > 0, mirrored, crops)
    lit = crops[..., 0] * (1 + _CONTRAST * contrast) + _BRIGHTNESS * brightness
    crops[..., 0] = lit.clamp(0, 255)
    return crops
