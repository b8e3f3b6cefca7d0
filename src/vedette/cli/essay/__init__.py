"""The `vedette essay` commands."""
