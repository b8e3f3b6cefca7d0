"""The published network: four encoders, three cross-attentions, fusion and a head."""

import torch
from torch import Tensor, nn

from vedette.training.recipes.qr.paper.inputs import LINK_SYMBOLS, REPUTATION_VALUES
from vedette.training.recipes.qr.paper.mobilenet import PICTURE_WIDTH, MobileNet
from vedette.training.recipes.qr.paper.text import STUDENT_WIDTH, FrozenText, StudentText

_WIDTH = 256
_LINK_EMBEDDING, _LINK_FILTERS, _LINK_KERNELS = 16, 64, (3, 4, 5)
_HEADS = 8
_PAIRS = (("picture", "words"), ("picture", "reputation"), ("words", "reputation"))
_IMAGENET_MEAN, _IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def _dense(width: int, out: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Linear(width, out), nn.BatchNorm1d(out), nn.ReLU(), nn.Dropout(dropout))


class _LinkEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Embedding(LINK_SYMBOLS, _LINK_EMBEDDING, padding_idx=0)
        self.filters = nn.ModuleList(
            nn.Conv1d(_LINK_EMBEDDING, _LINK_FILTERS, kernel) for kernel in _LINK_KERNELS
        )

    def forward(self, link: Tensor) -> Tensor:
        letters = self.table(link).transpose(1, 2)
        return torch.cat([bank(letters).amax(2).relu() for bank in self.filters], 1)


class Shield(nn.Module):
    """Teacher and student differ only in `words`, an encoder with `words_width` outputs."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, words: nn.Module, words_width: int) -> None:
        super().__init__()
        for name, values in (("mean", _IMAGENET_MEAN), ("deviation", _IMAGENET_DEVIATION)):
            self.register_buffer(name, 255 * torch.tensor(values)[:, None, None], persistent=False)
        self.picture = MobileNet()
        self.words = words
        self.link = _LinkEncoder()
        self.reputation = nn.Sequential(
            nn.Linear(len(REPUTATION_VALUES), 128), nn.ReLU(), nn.Linear(128, _WIDTH), nn.ReLU()
        )
        widths = {
            "picture": PICTURE_WIDTH,
            "words": words_width,
            "link": _LINK_FILTERS * len(_LINK_KERNELS),
            "reputation": _WIDTH,
        }
        self.projections = nn.ModuleDict({k: _dense(w, _WIDTH, 0.3) for k, w in widths.items()})
        self.attentions = nn.ModuleList(nn.MultiheadAttention(_WIDTH, _HEADS) for _ in _PAIRS)
        self.fusion = nn.Sequential(
            nn.Linear((len(widths) + len(_PAIRS)) * _WIDTH, 512), nn.LayerNorm(512), nn.Dropout(0.5)
        )
        self.head = nn.Sequential(_dense(512, 256, 0.5), _dense(256, 128, 0.5), nn.Linear(128, 2))

    def forward(
        self, picture: Tensor, words: Tensor, mask: Tensor, link: Tensor, reputation: Tensor
    ) -> Tensor:
        """Logits (batch, 2) for honest and phishing. `picture` is (batch, side, side, 3) bytes."""
        pixels = (picture.permute(0, 3, 1, 2).float() - self.mean) / self.deviation
        # On a CPU these narrow convolutions are slower in bfloat16.
        with torch.autocast("cpu", enabled=False):
            seen = self.picture(pixels)
        encoded = {
            "picture": seen,
            "words": self.words(words, mask),
            "link": self.link(link),
            "reputation": self.reputation(reputation),
        }
        # Each input is a sequence of one vector, as published.
        vectors = {name: self.projections[name](value)[None] for name, value in encoded.items()}
        attended = [
            attention(vectors[asking], vectors[asked], vectors[asked])[0]
            for attention, (asking, asked) in zip(self.attentions, _PAIRS, strict=True)
        ]
        logits: Tensor = self.head(self.fusion(torch.cat([*vectors.values(), *attended], 2)[0]))
        return logits


def student_of(teacher: Shield, frozen: FrozenText) -> Shield:
    """A student that starts from all of the teacher's weights but those for the words."""
    words = StudentText(frozen.embeddings.word_embeddings.num_embeddings)
    words.inherit(frozen)
    student = Shield(words, STUDENT_WIDTH)
    shared = {k: v for k, v in teacher.state_dict().items() if "words" not in k.split(".")}
    student.load_state_dict(student.state_dict() | shared)
    return student


def count_parameters(*modules: nn.Module) -> int:
    """Frozen ones count too."""
    return sum(weights.numel() for module in modules for weights in module.parameters())
