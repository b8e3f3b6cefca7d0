"""The one way in which every detector's `scan` runs over its inputs."""

from vedette.cli.batch.command import Batch, batch_command

__all__ = ["Batch", "batch_command"]
