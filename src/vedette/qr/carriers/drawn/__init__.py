"""Codes that a carrier builds from characters, cells or slices."""
