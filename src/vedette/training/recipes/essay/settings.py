"""What `essay train --settings` may change."""

from dataclasses import dataclass

_LONGEST_WINDOW = 510
"""BERT reads 512 pieces, of which two frame the window."""
_SHORTEST_WINDOW = 16


@dataclass(frozen=True)
class Settings:
    """The default preset."""

    seed: int = 0
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A BERT's name on the Hugging Face hub, or its folder. It becomes the teacher."""
    layers: int = 5
    """The student keeps so many of the teacher's lowest."""
    window_pieces: int = 126
    batch_pieces: int = 2048
    epoch_pieces: int = 1_000_000
    """An encoder's epoch has this many, or as many as the essays have words."""
    teacher_epochs: int = 6
    student_epochs: int = 1
    polish_epochs: int = 5
    """In which a copy of the student learns from the labels alone, and most from hard essays."""
    long_polish_epochs: int = 30
    """Likewise, for a second copy. The mean of the two accuses fewer people than this one alone."""
    learning_rate: float = 1e-4
    weight_decay: float = 0.05
    phrase_weight: float = 4.0
    """A word's logit is the student's, and so many times that of the phrases."""
    noisy_share: float = 0.25
    """Of the windows, which get slips of spelling, grammar and punctuation."""
    mixed_share: float = 0.15
    """Of the windows, which join sentences from several essays."""
    human_weight: float = 2.0
    """How much more it costs to take a person's word for a machine's than the reverse."""
    stretch_words: int = 300
    stretch_share: float = 0.5
    switch_cost: float = 40.0
    false_alarm_share: float = 0.005
    """Of people like validation's, with 95% confidence, and of each source of learners there."""
    leave_out: tuple[str, ...] = ()
    """Sources and generators that neither train nor set the threshold."""

    def __post_init__(self) -> None:
        _check_window(self.window_pieces)
        if any(value > 1 for name, value in vars(self).items() if name.endswith("_share")):
            raise ValueError("a share must be from 0 to 1.")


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

    def __post_init__(self) -> None:
        _check_window(self.window_pieces)


def _check_window(pieces: int) -> None:
    if not _SHORTEST_WINDOW <= pieces <= _LONGEST_WINDOW:
        raise ValueError(f"window_pieces must be from {_SHORTEST_WINDOW} to {_LONGEST_WINDOW}.")
