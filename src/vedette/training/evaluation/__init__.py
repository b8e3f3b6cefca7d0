"""Measures any detector from what it said about labelled rows. Only the plots need an extra."""
