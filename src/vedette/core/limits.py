"""How much work one input may cause."""

from dataclasses import dataclass, fields


@dataclass(frozen=True, slots=True)
class Limits:
    """Bounds for one input. Each has a command-line option of the same name."""

    max_bytes: int = 200_000_000
    """Size of a file, or of one message in a mailbox."""
    max_pixels: int = 210_000_000
    """Pixels in one picture; phone cameras go up to 200 million. Square points of a PDF page."""
    max_pages: int = 2000
    """Pages of one document."""
    max_frames: int = 500
    """Frames of one animation or multi-page picture."""
    max_depth: int = 20
    """Containers inside containers."""
    max_expanded_bytes: int = 1_000_000_000
    """Everything unpacked from one input, added up."""
    max_seconds: float = 60.0
    """Time spent on one input."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if not getattr(self, field.name) > 0:
                raise ValueError(f"{field.name} must be above zero.")


DEFAULT_LIMITS = Limits()
