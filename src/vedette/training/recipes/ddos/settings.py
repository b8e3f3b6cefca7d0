"""What `ddos train --settings` may change."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The default preset."""

    seed: int = 0
    scenes: int = 6000
    """Mixtures of real and synthetic traffic that the window model learns from."""
    window_units: int = 48
    window_epochs: int = 20
    window_rate: float = 4e-3
    window_false_alarm_share: float = 0.005
    """Of the honest validation windows that pass the floors, most of them made to be hard."""
    flow_units: int = 64
    flow_members: int = 3
    flow_epochs: int = 20
    flow_rate: float = 6e-3
    flow_decay: float = 0.02
    flow_dropout: float = 0.05
    flow_missing_share: float = 0.15
    """Of the training rows, which lose some of their columns."""
    flow_false_alarm_share: float = 0.003
    """Of the honest validation rows, with each table counting alike."""
    flow_novelty_share: float = 0.001
    """Of the same rows, which may count as unusual where the tables hold no HTTP flood."""
    synthetic_flows: bool = True


@dataclass(frozen=True)
class PaperSettings:
    """The paper preset."""

    seed: int = 0
    epochs: int = 100
    published_features: bool = True
    """The paper's 37, in place of running its selection again."""
    scaling: str = "log"
    """`standard`, `range` or `log`."""
    leak_free: bool = False
    """Keep the data's own split, and oversample only its training rows."""

    def __post_init__(self) -> None:
        if self.scaling not in ("standard", "range", "log"):
            raise ValueError("scaling must be standard, range or log.")
