"""What `essay train --settings` may change."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The default preset."""

    seed: int = 0
    encoder: str = "intfloat/e5-small-v2"
    """A BERT-like model's name on the Hugging Face hub, or its folder."""
    layers: int = 6
    window_pieces: int = 190
    batch_pieces: int = 12288
    teacher_epochs: int = 3
    epochs: int = 3
    learning_rate: float = 1.5e-4
    weight_decay: float = 0.05
    noisy_share: float = 0.4
    """Of the windows, which get slips of spelling, grammar and punctuation."""
    mixed_share: float = 0.25
    """Of the windows, which join sentences from several essays."""
    hidden_share: float = 0.0
    smoothing_share: float = 0.02
    frozen: bool = False
    phrase_epochs: int = 2
    phrase_share: float = 0.3
    stretch_words: int = 200
    stretch_share: float = 0.5
    switch_cost: float = 60.0
    false_alarm_share: float = 0.003
    """Of each kind of human writer in the validation split."""
    margin: float = 0.0
    """Added to the threshold, in logits, for kinds of writer that validation does not have."""
    leave_out: tuple[str, ...] = ()
    """Sources and generators that neither train nor set the threshold."""


@dataclass(frozen=True)
class PaperSettings:
    """The paper preset, with the values that the paper's search chose."""

    seed: int = 0
    encoder: str = "google-bert/bert-base-uncased"
    window_pieces: int = 510
    """Training reads no further into an essay."""
    learning_rate: float = 3.47e-6
    batch_size: int = 47
    epochs: int = 3
