"""Searches any recipe's settings in a stored Optuna study."""
