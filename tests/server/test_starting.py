import json
import shutil
import socket
import weakref
from contextlib import closing

import pytest

from tests.cli.running import vedette
from tests.server.misbehaving import wait_for
from vedette.bulk.crew import Crew
from vedette.core.bundle import shipped_folder
from vedette.core.errors import BundleError, VedetteError
from vedette.core.inputs import Input
from vedette.server.service import Service
from vedette.server.settings import Scanning, Settings, by_detector


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        done = vedette("serve", "--port", port)
    assert done.returncode == 2
    assert f"port {port}: Address already in use" in done.stderr


def test_a_damaged_bundle_stops_the_start(tmp_path):
    bundle = shutil.copytree(shipped_folder("qr"), tmp_path / "bundle")
    (bundle / "link.onnx").write_bytes(b"damaged")
    done = vedette("serve", "--port", 0, "--workers", 1, "--model", bundle)
    assert done.returncode == 2
    assert "link.onnx does not match its manifest" in done.stderr


def test_a_bundle_goes_to_the_detector_that_it_names(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"detector": "ddos"}))
    folders = [tmp_path, shipped_folder("qr")]
    assert by_detector(folders) == {"ddos": tmp_path, "qr": shipped_folder("qr")}
    with pytest.raises(BundleError, match="not a bundle"):
        by_detector([tmp_path / "missing"])
    with pytest.raises(BundleError, match="no detector that is served"):
        Service(Settings(scanning=Scanning(models={"weather": tmp_path})))


def test_an_input_that_is_taken_back_is_not_held_until_its_turn():
    with closing(Crew(repr, Input("trial", b""), size=0, seconds=60)) as nobody:
        item = Input("left", b"")
        held, turn = weakref.ref(item), nobody.submit(item)
        del item
        assert held() is not None
        turn.cancel()
        assert held() is None


def test_nobody_waits_for_workers_that_cannot_start():
    # `int` refuses every input, the one that warms a worker up too.
    crew = Crew(int, Input("trial", b""), size=1, seconds=60)
    try:
        with pytest.raises(VedetteError, match="trial input"):
            crew.wait_until_ready()
        waiting = crew.submit(Input("next", b""))
        wait_for(waiting.done)
        with pytest.raises(VedetteError, match="No worker can start"):
            waiting.result()
    finally:
        crew.close()
