import httpx
import pytest

from tests.server.serving import real_server


@pytest.fixture(scope="package")
def program(tmp_path_factory):
    with real_server(tmp_path_factory.mktemp("server"), "--max-bytes", "3000000") as running:
        yield running
    assert running.process.returncode == 0, "Being told to stop is not a failure."


@pytest.fixture(scope="package")
def api(program):
    with httpx.Client(base_url=program.address, timeout=120, trust_env=False) as client:
        yield client
