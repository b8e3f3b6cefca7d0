"""Synthetic posters, signs, letters and mail screenshots."""
