"""What `video train --settings` may change."""

from dataclasses import dataclass

MODALITIES = ("picture", "flow", "energy")
BLOCKS = ("self", "cross", "global")


@dataclass(frozen=True)
class Settings:
    """The default preset: a narrow teacher, and a student that also sees the frames between."""

    seed: int = 0
    encoder: str = "google/vit-base-patch16-224"
    """A folder, or a name on the Hugging Face hub."""
    detector: str = ""
    """An ONNX object detector, in place of moving regions."""
    people_only: bool = False
    """Of the detector's objects."""
    boxes: int = 4
    """The most in a frame; those with the most motion are kept."""
    sample_seconds: float = 1.0
    """Between the frames that go through the ViT."""
    student_samples: int = 5
    """Frames that the student learns from, for each that goes through the ViT."""
    validation_share: float = 0.25
    modalities: tuple[str, ...] = MODALITIES
    blocks: tuple[str, ...] = BLOCKS
    width: int = 96
    heads: int = 4
    pooling: str = "max"
    dropout: float = 0.3
    epochs: int = 100
    batch: int = 32
    rate: float = 5e-4
    decay: float = 0.05
    patience: int = 12
    """Epochs without a better validation before the teacher stops."""
    student_width: int = 32
    student_epochs: int = 30
    student_rate: float = 3e-3
    augment: bool = True
    """Mirror the student's crops and vary their light."""
    false_alarm_share: float = 0.01
    """Of the normal validation frames, which may lie above the threshold."""
    require_gain: bool = True
    """Scans run the student only if it adds to the default detector on the validation clips."""

    def __post_init__(self) -> None:
        if not self.modalities or not set(self.modalities) <= set(MODALITIES):
            raise ValueError(f"modalities must be one or more of {', '.join(MODALITIES)}.")
        if not set(self.blocks) <= set(BLOCKS):
            raise ValueError(f"blocks must be among {', '.join(BLOCKS)}.")
        if self.pooling not in ("mean", "max"):
            raise ValueError("pooling must be mean or max.")
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads.")
        if max(self.dropout, self.validation_share, self.false_alarm_share) >= 1:
            raise ValueError("dropout and shares must be below 1.")


@dataclass(frozen=True)
class PaperSettings(Settings):
    """The paper preset: attention at the ViT's own width, and a student of the same frames."""

    people_only: bool = True
    student_samples: int = 1
    width: int = 768
    heads: int = 12
    pooling: str = "mean"
    dropout: float = 0.1
    rate: float = 1e-4
    decay: float = 0.0
    student_epochs: int = 60
    augment: bool = False
