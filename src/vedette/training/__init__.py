"""The training kit. Needs the `[train]` extra."""
