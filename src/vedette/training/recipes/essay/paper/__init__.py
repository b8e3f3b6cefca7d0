"""BERT tuned by a particle swarm, as published by Prasetyo, Chandra and others (2025)."""
