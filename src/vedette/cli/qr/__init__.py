"""The `vedette qr` commands, and the ways in which their reports are shown."""
