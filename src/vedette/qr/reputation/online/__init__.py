"""Opt-in look-ups: the only part of a scan that tells anyone what was scanned."""
