"""Training of the link model."""
