"""The context model's settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """What `--settings` may override."""

    seed: int = 0
    from_scratch: bool = False
    """Train a teacher and distil it, instead of going on from the base bundle's network."""
    scenes: int = 60_000
    """Synthetic pairs of words and link; from a base bundle, ten for each given row at most."""
    context_epochs: int = 2
    context_rate: float = 6e-3
    context_dropout: float = 0.5
    """The share of the words' n-grams that are hidden in each step."""
    context_bits: int = 18
    """From scratch, the table of n-grams has 2 to this power rows, 20 at most."""
    stickers: int = 8000
    """From scratch, more codes that are drawn to learn what one on top of another looks like."""
    sticker_epochs: int = 16

    def __post_init__(self) -> None:
        if self.context_dropout >= 1 or self.context_bits > 20:
            raise ValueError("context_dropout must be less than 1, and context_bits at most 20.")
