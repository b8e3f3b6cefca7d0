"""Storage that fails in the midst of an object, which a real server cannot be made to do."""

import io
import random
import zipfile
from types import SimpleNamespace

import pytest

from vedette.bulk import objects
from vedette.core.errors import VedetteError
from vedette.malware.scanner import Scanner


def scan_while_failing(monkeypatch, message):
    class Failing(io.BytesIO):
        def size(self):
            return len(self.getvalue())

        def readinto(self, buffer):
            if 600_000 < self.tell() < 800_000:
                raise OSError(message)
            return super().readinto(memoryview(buffer)[:50_000])

    with zipfile.ZipFile(stored := Failing(), "w") as archive:
        archive.writestr("sample", random.Random(0).randbytes(1_000_000))
    system = SimpleNamespace(open_input_file=lambda _: stored)
    monkeypatch.setattr(objects, "_system", lambda _: system)
    monkeypatch.setattr(objects, "_CHUNK_BYTES", 50_000)
    with objects.Store(None, None, ())._open("s3://bucket/samples.zip") as stream:
        return list(Scanner().scan_each(stream))


def test_an_outage_ends_the_run(monkeypatch):
    with pytest.raises(VedetteError, match="Cannot fetch s3://bucket/samples"):
        scan_while_failing(monkeypatch, "AWS Error NETWORK_CONNECTION during GetObject")


def test_a_refused_read_is_not_taken_for_damage(monkeypatch):
    [report] = scan_while_failing(monkeypatch, "AWS Error ACCESS_DENIED during GetObject")
    assert [reason.code for reason in report.reasons] == ["input.cannot_open"]
