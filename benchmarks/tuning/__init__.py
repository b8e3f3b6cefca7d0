"""The samplers beside random search, TPE and CMA-ES."""
