import json

import pytest

from vedette.core.bundle import open_bundle, write_bundle
from vedette.core.errors import BundleError


@pytest.fixture
def folder(tmp_path):
    write_bundle("qr", tmp_path, {"a.onnx": b"weights"}, {"labels": ["SAFE"]})
    return tmp_path


def test_a_written_bundle_opens(folder):
    bundle = open_bundle("qr", folder)
    assert (bundle.read("a.onnx"), bundle.manifest["labels"]) == (b"weights", ["SAFE"])


def test_a_changed_file_is_refused(folder):
    (folder / "a.onnx").write_bytes(b"others")
    with pytest.raises(BundleError, match="does not match"):
        open_bundle("qr", folder).read("a.onnx")


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "upgrade Vedette"), ({"detector": "ddos"}, "ddos detector")],
)
def test_a_foreign_bundle_is_refused(folder, change, message):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(BundleError, match=message):
        open_bundle("qr", folder)


@pytest.mark.parametrize("content", ["{", "[]", "{}"])
def test_a_damaged_manifest_is_refused(folder, content):
    (folder / "manifest.json").write_text(content)
    with pytest.raises(BundleError, match="damaged"):
        open_bundle("qr", folder)


def test_every_file_of_the_shipped_bundle_matches_its_manifest():
    bundle = open_bundle("qr")
    assert "CARD.md" in bundle.manifest["files"]
    assert all(bundle.read(name) for name in bundle.manifest["files"])
