import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data, which is not part of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data sets are not distributed with Vedette; none at ../shared/data")
    return SHARED_DATA
