"""What `--settings` may change. The defaults are the published ones."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """An encoder is a folder, or else a name on the Hugging Face hub."""

    text_encoder: str = "distilbert/distilbert-base-multilingual-cased"
    picture_encoder: str = "timm/mobilenetv3_small_100.lamb_in1k"
    teacher_epochs: int = 50
    student_epochs: int = 5
    batch_size: int = 32
    learning_rate: float = 1e-4
    weight_decay: float = 1e-5
    seed: int = 0

    def __post_init__(self) -> None:
        if self.batch_size < 2:
            raise ValueError("batch_size must be at least 2, for batch norm.")
