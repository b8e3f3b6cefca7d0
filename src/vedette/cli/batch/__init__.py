"""The one way in which every detector's `scan` runs over its inputs."""

from vedette.cli.batch.command import Batch, batch_command, batch_command_over

__all__ = ["Batch", "batch_command", "batch_command_over"]
