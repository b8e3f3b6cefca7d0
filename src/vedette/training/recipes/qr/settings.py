"""What `qr train --settings` may override: the link model's settings and the context model's."""

from dataclasses import dataclass

from vedette.training.recipes.qr.context.settings import Settings as ContextSettings
from vedette.training.recipes.qr.link.settings import Settings as LinkSettings


@dataclass(frozen=True)
class Settings(ContextSettings, LinkSettings):
    """One flat set of names."""

    keep_link_model: bool = False
    """Use the links only to pair them with texts."""

    def __post_init__(self) -> None:
        ContextSettings.__post_init__(self)
        LinkSettings.__post_init__(self)
