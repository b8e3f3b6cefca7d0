import os
import shutil

import pytest

from tests.browser import chromium
from tests.web.hosting import Camera, Host, build
from tests.web.using import installed


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    if not shutil.which("npm"):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Building the phone app needs Node.js 20 or later, with npm")
    return build(tmp_path_factory.mktemp("phone"))


@pytest.fixture(scope="session")
def camera(tmp_path_factory):
    return Camera(tmp_path_factory.mktemp("camera"))


@pytest.fixture(scope="module")
def browser(camera):
    # Should the app ever try a scanned address, the attempt is recorded and goes nowhere.
    with chromium(*camera.flags, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1") as one:
        yield one


@pytest.fixture(scope="module")
def _installed(built, browser):
    with Host(built) as host, installed(browser, host) as app:
        yield app


@pytest.fixture
def app(_installed, camera):
    """The installed app at its scanner. Every test of it ends with a check for leaks and errors."""
    yield _installed
    camera.show(None)
    _installed.to_scanner()
    _installed.assert_quiet()
