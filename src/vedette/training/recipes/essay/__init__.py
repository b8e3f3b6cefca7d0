"""Trains the essay detector."""
