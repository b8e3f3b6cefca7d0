import pytest
from playwright.sync_api import expect

from tests.server.serving import client_for, real_server

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def program(tmp_path_factory):
    with real_server(tmp_path_factory.mktemp("server"), "--max-bytes", "3000000") as running:
        yield running
    assert running.process.returncode == 0, "Being told to stop is not a failure."


@pytest.fixture(scope="package")
def api(program):
    with client_for(program.address) as client:
        yield client
