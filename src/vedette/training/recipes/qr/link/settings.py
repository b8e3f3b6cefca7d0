"""The recipe's settings. The defaults train the shipped model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """What `--settings` may override."""

    seed: int = 0
    cnn_epochs: int = 5
    cnn_channels: int = 128
    gram_epochs: int = 5
    gram_bits: int = 20
    """The largest n-gram table has 2 to this power rows, 20 at most; the others shrink with it."""
    cnn_rate: float = 3e-3
    """The peak learning rate, as for the other two members."""
    cnn_decay: float = 0.05
    """AdamW's weight decay, as for the other two members."""
    linear_rate: float = 5e-2
    linear_decay: float = 0.002
    linear_dropout: float = 0.2
    """The share of a link's n-grams that are hidden in each step, as for the bag."""
    bag_rate: float = 2e-2
    bag_decay: float = 0.01
    bag_dropout: float = 0.6
    half_life_years: float = 2.0
    """Phishing this much older than the newest is drawn half as often."""
    synthetic_share: float = 0.08
    """Synthetic honest links in an epoch, as a share of the real honest ones."""
    honest_hosts_share: float = 1.0
    """The same for `--honest-hosts`."""
    catch_up: bool = True
    """End with a pass that adds the validation split's phishing, which is the newest."""
    popular_by_construction: tuple[str, ...] = ("crux_origin",)
    """Sources drawn from a popularity list, whose popularity must teach the model nothing."""

    def __post_init__(self) -> None:
        if max(self.linear_dropout, self.bag_dropout) >= 1:
            raise ValueError("a dropout must be less than 1.")
