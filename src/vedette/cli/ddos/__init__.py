"""The `vedette ddos` commands."""
