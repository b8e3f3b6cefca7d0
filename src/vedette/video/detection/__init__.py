"""Frames in, scores and events out. Nothing here decodes, waits or prints."""
