import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def _session_home(tmp_path_factory):
    """Fixtures that outlive a test stay out of the user's folders too."""
    os.environ["VEDETTE_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test, and each program that it starts, has feeds, lists and a cache of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("VEDETTE_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data, which is not part of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data sets are not distributed with Vedette; none at ../shared/data")
    return SHARED_DATA
