"""Optuna's own suite for samplers, with each strategy on and off."""

from functools import partial

import pytest
from optuna.testing import pytest_samplers

from vedette.training.samplers import ParticleSwarmSampler, PolarFoxSampler


class TestContract(
    pytest_samplers.BasicSamplerTestCase,
    pytest_samplers.RelativeSamplerTestCase,
    pytest_samplers.SingleOnlySamplerTestCase,
):
    @pytest.fixture(
        params=[
            pytest.param(ParticleSwarmSampler, id="swarm"),
            pytest.param(PolarFoxSampler, id="fox"),
            # So small that the suite's short studies get past the start.
            pytest.param(
                partial(ParticleSwarmSampler, population_size=2, sine_start=True),
                id="two-particles",
            ),
            pytest.param(
                partial(PolarFoxSampler, population_size=2, sine_start=True, cauchy_mutation=False),
                id="two-foxes",
            ),
        ]
    )
    def sampler(self, request):
        return partial(request.param, seed=0)
