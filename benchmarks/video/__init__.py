"""Benchmarks of the video detector."""
