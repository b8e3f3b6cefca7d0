"""Raster and vector pictures."""
