"""Trains, tunes and measures the DDoS detector."""
