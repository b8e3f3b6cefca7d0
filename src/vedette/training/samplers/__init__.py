"""Two population samplers for any Optuna study. They need only Optuna, and the numpy it brings."""

from vedette.core.extras import needs_extra

with needs_extra("train"):
    from vedette.training.samplers.fox import PolarFoxSampler
    from vedette.training.samplers.swarm import ParticleSwarmSampler

__all__ = ["ParticleSwarmSampler", "PolarFoxSampler"]
