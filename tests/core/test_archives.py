import io
import random
import struct
import zipfile

import pytest
import pyzipper

from vedette.core.archives import Allowance, Archive, is_litter
from vedette.core.errors import InputError
from vedette.core.limits import Limits


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_all(content, passwords=(), limits=None, **options):
    archive = Archive(content, Allowance(limits or Limits()), **options)
    return {member.filename: archive.read(member, passwords) for member in archive.members}


def test_files_come_in_order_without_folders():
    found = read_all(zipped({"b": b"1", "folder/": b"", "folder/a": b""}))
    assert list(found.items()) == [("b", b"1"), ("folder/a", b"")]


@pytest.mark.parametrize(
    ("limits", "option"),
    [
        (Limits(max_bytes=999), "--max-bytes"),
        (Limits(max_expanded_bytes=1500), "--max-expanded-bytes"),
    ],
)
def test_a_limit_names_its_option(limits, option):
    with pytest.raises(InputError, match=option):
        read_all(zipped({"a": bytes(1000), "b": bytes(1000)}), limits=limits)


def test_a_member_that_understates_its_size_is_damaged():
    content = zipped({"a": bytes(77_777)})
    with pytest.raises(InputError, match="damaged"):
        read_all(content.replace(struct.pack("<I", 77_777), struct.pack("<I", 10)))


def test_a_method_without_a_bound_is_refused():
    with pytest.raises(InputError, match="rare method"):
        read_all(zipped({"a": b"1"}, zipfile.ZIP_BZIP2))


def test_an_encrypted_member_opens_only_with_its_password():
    buffer = io.BytesIO()
    with pyzipper.AESZipFile(buffer, "w", encryption=pyzipper.WZ_AES) as archive:
        archive.setpassword(b"right")
        archive.writestr("a", b"secret")
    fork = {"opener": pyzipper.AESZipFile, "bad_file": pyzipper.BadZipFile}
    assert read_all(buffer.getvalue(), ("wrong", "right"), **fork) == {"a": b"secret"}
    for passwords, options in ((("wrong",), fork), ((), {})):
        with pytest.raises(InputError, match="encrypted"):
            read_all(buffer.getvalue(), passwords, **options)


def test_damage_is_an_input_error_and_never_other_content():
    content, rng, refused = zipped({"a": b"words " * 50}), random.Random(0), 0
    for _ in range(500):
        damaged = bytearray(content)
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        try:
            assert set(read_all(bytes(damaged)).values()) <= {b"words " * 50}
        except InputError:
            refused += 1
    assert refused > 100


def test_litter_is_told_from_work():
    assert all(map(is_litter, ("__MACOSX/a/._b.docx", "a/.DS_Store", "a\\~$say.docx")))
    assert not any(map(is_litter, ("a/essay.docx", ".hidden.txt", "../a.txt")))
