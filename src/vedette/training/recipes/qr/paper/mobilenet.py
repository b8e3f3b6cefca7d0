"""MobileNetV3-small without its classifier. Parts are named as in timm's weight files."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional

PICTURE_WIDTH = 576
_STEM_WIDTH = 16


class _Shape(NamedTuple):
    kernel: int
    stride: int
    expanded: int
    out: int
    squeezed: int
    """Zero for a block without squeeze and excitation."""


_STAGES = (
    (_Shape(3, 2, 16, 16, 8),),
    (_Shape(3, 2, 72, 24, 0), _Shape(3, 1, 88, 24, 0)),
    (_Shape(5, 2, 96, 40, 24), _Shape(5, 1, 240, 40, 64), _Shape(5, 1, 240, 40, 64)),
    (_Shape(5, 1, 120, 48, 32), _Shape(5, 1, 144, 48, 40)),
    (_Shape(5, 2, 288, 96, 72), _Shape(5, 1, 576, 96, 144), _Shape(5, 1, 576, 96, 144)),
)
_RELU_STAGES = 2


def _pointwise(width: int, out: int) -> nn.Conv2d:
    return nn.Conv2d(width, out, 1, bias=False)


def _depthwise(shape: _Shape) -> nn.Conv2d:
    width, kernel = shape.expanded, shape.kernel
    return nn.Conv2d(width, width, kernel, shape.stride, kernel // 2, groups=width, bias=False)


class _Excitation(nn.Module):
    def __init__(self, shape: _Shape) -> None:
        super().__init__()
        self.conv_reduce = nn.Conv2d(shape.expanded, shape.squeezed, 1)
        self.conv_expand = nn.Conv2d(shape.squeezed, shape.expanded, 1)

    def forward(self, maps: Tensor) -> Tensor:
        squeezed = self.conv_reduce(functional.adaptive_avg_pool2d(maps, 1)).relu()
        return maps * functional.hardsigmoid(self.conv_expand(squeezed))


class _Separable(nn.Sequential):
    def __init__(self, shape: _Shape) -> None:
        super().__init__()
        self.conv_dw = _depthwise(shape)
        self.bn1 = nn.BatchNorm2d(shape.expanded)
        self.act1 = nn.ReLU()
        self.se = _Excitation(shape)
        self.conv_pw = _pointwise(shape.expanded, shape.out)
        self.bn2 = nn.BatchNorm2d(shape.out)


class _InvertedResidual(nn.Module):
    def __init__(self, width: int, shape: _Shape, activation: nn.Module) -> None:
        super().__init__()
        self.conv_pw = _pointwise(width, shape.expanded)
        self.bn1 = nn.BatchNorm2d(shape.expanded)
        self.conv_dw = _depthwise(shape)
        self.bn2 = nn.BatchNorm2d(shape.expanded)
        self.se = _Excitation(shape) if shape.squeezed else nn.Identity()
        self.conv_pwl = _pointwise(shape.expanded, shape.out)
        self.bn3 = nn.BatchNorm2d(shape.out)
        self.activation = activation
        self.residual = shape.stride == 1 and width == shape.out

    def forward(self, maps: Tensor) -> Tensor:
        wide = self.activation(self.bn1(self.conv_pw(maps)))
        wide = self.se(self.activation(self.bn2(self.conv_dw(wide))))
        narrow: Tensor = self.bn3(self.conv_pwl(wide))
        return narrow + maps if self.residual else narrow


class _Widening(nn.Sequential):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv = _pointwise(width, PICTURE_WIDTH)
        self.bn1 = nn.BatchNorm2d(PICTURE_WIDTH)
        self.act1 = nn.Hardswish()


class MobileNet(nn.Sequential):
    """(batch, 3, height, width), normalised as for ImageNet, to (batch, PICTURE_WIDTH)."""

    def __init__(self) -> None:
        super().__init__()
        self.conv_stem = nn.Conv2d(3, _STEM_WIDTH, 3, 2, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(_STEM_WIDTH)
        self.act1 = nn.Hardswish()
        (first,) = _STAGES[0]
        self.blocks = nn.Sequential(nn.Sequential(_Separable(first)))
        width = first.out
        for number, shapes in enumerate(_STAGES[1:], 1):
            activation = nn.ReLU() if number < _RELU_STAGES else nn.Hardswish()
            self.blocks.append(stage := nn.Sequential())
            for shape in shapes:
                stage.append(_InvertedResidual(width, shape, activation))
                width = shape.out
        self.blocks.append(nn.Sequential(_Widening(width)))
        self.pool = nn.AdaptiveAvgPool2d(1)
        self.flatten = nn.Flatten()
