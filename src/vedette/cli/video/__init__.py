"""The `vedette video` commands."""
