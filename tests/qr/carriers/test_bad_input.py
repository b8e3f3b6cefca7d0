import gc
import gzip
import io
import itertools
import struct
import zipfile

import pytest
import pyzipper
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.qr.carriers.kinds import KINDS, RECTANGLES, ZIP, office, svg
from tests.qr.carriers.synthetic import (
    CASES,
    LINK,
    PNG,
    archive,
    compound_file,
    data_uri,
    gaps,
    mail,
    payloads,
)
from vedette.core.errors import InputError
from vedette.core.limits import Limits
from vedette.qr.carriers import scope
from vedette.qr.carriers.markup.webpage import WebPage
from vedette.qr.carriers.parts import Gap, Picture
from vedette.qr.carriers.unpack import unpack

RAR = b"Rar!\x1a\x07\x01\x00" + bytes(50)
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def limits_case(name):
    return (CASES / "limits" / name).read_bytes()


def locked_zip():
    stream = io.BytesIO()
    with pyzipper.AESZipFile(
        stream, "w", zipfile.ZIP_DEFLATED, encryption=pyzipper.WZ_AES
    ) as writer:
        writer.setpassword(b"letmein")
        writer.writestr("a.png", PNG)
    return stream.getvalue()


REFUSED = {
    "empty": (b"", "input.empty"),
    "cut-png": (limits_case("truncated_png.png"), "input.damaged"),
    "cut-jpeg": (KINDS["picture/JPEG"][:-500], "input.damaged"),
    "cut-webp": (KINDS["picture/WEBP"][:-500], "input.damaged"),
    "cut-heic": ((CASES / "carriers" / "photo_heic.heic").read_bytes()[:-500], "input.damaged"),
    "cut-svg": (KINDS["svg/view-box"][:-500], "input.damaged"),
    "cut-pdf": (b"%PDF-1.7\n1 0 obj\n<<", "input.damaged"),
    "pixels": (limits_case("pixels_30000.png"), "input.too_large"),
    "noise": (bytes(range(256)) * 4, "input.unknown_format"),
    "prose": (b"Dear Alex, lunch is at noon.\n", "input.unknown_format"),
    "font": (b"wOF2" + bytes(50), "input.unknown_format"),
    "postscript": (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "input.unsupported"),
    "rar": (RAR, "input.unsupported"),
    "old-word": (compound_file({"WordDocument": b"x"}), "input.unsupported"),
    "locked-word": (compound_file({"EncryptedPackage": b"x"}), "input.encrypted"),
    "locked-odt": (
        office("content.xml", "", {"META-INF/manifest.xml": "<manifest:encryption-data/>"}),
        "input.encrypted",
    ),
    "locked-pdf": (limits_case("password.pdf"), "input.encrypted"),
    "entities": (
        f'<!DOCTYPE svg [<!ENTITY e0 "a">{LAUGHS}]>'.encode() + svg("&e9;"),
        "input.damaged",
    ),
    "long-entity": (
        b'<!DOCTYPE svg [<!ENTITY a "%s">]>' % (b"x" * 9000) + svg("&a;" * 9000),
        "input.too_complex",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_unreadable_input_names_its_cause(name):
    content, code = REFUSED[name]
    with pytest.raises(InputError) as refusal:
        next(unpack(content))
    assert refusal.value.code == code


@pytest.mark.parametrize("name", sorted(REFUSED.keys() - {"empty", "prose", "font"}))
def test_an_unreadable_attachment_is_a_gap_and_the_rest_is_read(name):
    content, code = REFUSED[name]
    message = mail(attached=[("bad", content), ("good", PNG)])
    assert gaps(message) == [(("bad",), code)]
    assert payloads(message) == [LINK]


@pytest.mark.parametrize("limit", ["max_bytes", "max_pixels"])
def test_a_refusal_names_the_option_to_raise(limit):
    with pytest.raises(InputError, match=f"--{limit.replace('_', '-')}"):
        next(unpack(PNG, Limits(**{limit: 100})))


def test_the_name_of_a_file_does_not_decide_its_format():
    assert payloads(limits_case("wrong_extension.pdf")) == ["https://account-check.example/limits"]


def test_passwords_are_tried_in_turn():
    passwords = ("wrong", "letmein")
    assert payloads(limits_case("password.pdf"), passwords) == [
        "https://account-check.example/limits"
    ]
    assert payloads(locked_zip(), passwords) == [LINK]
    assert gaps(locked_zip(), ("wrong",)) == gaps(locked_zip()) == [(("a.png",), "input.encrypted")]


def test_depth_is_limited():
    assert [code for _, code in gaps(limits_case("nested_2000.eml"))] == ["input.too_deep"]
    nested = archive({"a.zip": archive({"a.png": PNG})})
    assert gaps(nested, max_depth=1) == [(("a.zip", "a.png"), "input.too_deep")]
    assert payloads(nested, max_depth=2) == [LINK]


def test_nested_lists_of_mail_parts_count_as_depth():
    levels = (b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(2000))
    assert ((), "input.too_deep") in gaps(b"".join(levels))


@pytest.mark.parametrize(
    "bomb",
    [
        archive({"zeros": bytes(5_000_000)}),
        gzip.compress(bytes(5_000_000)),
        archive({"zeros": bytes(5_000_000)})[:-30],
    ],
    ids=["zip", "gzip", "zip-without-directory"],
)
def test_expansion_stops_at_the_limit_and_earlier_codes_are_kept(bomb):
    message = mail(attached=[("a.png", PNG), ("bomb", bomb)])
    assert payloads(message, max_expanded_bytes=1_000_000) == [LINK]
    assert gaps(message, max_expanded_bytes=1_000_000) == [((), "input.too_large")]


def test_time_is_checked_between_parts(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(scope.time, "monotonic", lambda: now[0])
    parts = unpack(archive({"a.png": PNG, "b.png": PNG}), Limits(max_seconds=5))
    assert isinstance(next(parts), Picture)
    now[0] = 6
    assert [part.reason.code for part in parts] == ["input.too_slow"]


def test_a_method_that_inflates_without_bound_is_not_used():
    assert gaps(archive({"a": PNG}, zipfile.ZIP_BZIP2)) == [(("a",), "input.unsupported")]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_members_before_a_cut_are_salvaged(method):
    content = archive({"a.png": PNG, "b.png": PNG}, method)[:-300]
    assert payloads(content) == [LINK]
    assert gaps(content) == [(("b.png",), "input.damaged"), ((), "input.damaged")]


def test_a_lost_directory_matters_only_if_no_code_was_found():
    *_, gap = unpack(ZIP[: ZIP.index(b"PK\x01\x02")])
    assert gap.unless_code_found


def test_a_stored_archive_at_the_cut_does_not_pass_for_the_outer_one():
    content = archive({"a.png": PNG, "inner.zip": archive({"x": b"x"})}, zipfile.ZIP_STORED)
    assert payloads(content[: content.index(b"PK\x05\x06") + 22]) == [LINK]


def test_a_damaged_part_of_a_document_does_not_hide_its_pictures():
    content = office("word/document.xml", "<a:blip ><a:blip >", {"word/media/a.png": PNG})
    assert payloads(content) == [LINK]
    assert gaps(content) == [(("word/document.xml",), "input.damaged")]


@pytest.mark.parametrize(
    "kind",
    [
        "mail/attachment",
        "mail/msg",
        "mail/invitation",
        "mail/winmail",
        "document/rtf-picture",
        "document/emf",
        "pdf/attachment",
    ],
)
def test_a_file_cut_in_half_is_never_passed_in_silence(kind):
    assert gaps(archive({"cut": KINDS[kind][: len(KINDS[kind]) // 2 + 150]}))


def test_a_member_that_the_directory_places_past_the_end_is_a_gap():
    content = bytearray(archive({"a.png": PNG}))
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 42, len(content) - 5)
    assert gaps(bytes(content))


def test_the_machinery_of_a_document_is_no_gap():
    machinery = {
        "word/fonts/font1.odttf": bytes(range(256)),
        "word/vbaProject.bin": compound_file({"VBA": b"x"}),
        "docProps/thumbnail.emf": KINDS["document/emf"][:88],
    }
    assert list(unpack(office("word/document.xml", "", machinery))) == []


def test_a_vector_metafile_is_a_gap():
    assert gaps(KINDS["document/emf"][:88]) == [((), "input.unsupported")]


def test_tags_nested_too_deeply_are_a_gap():
    page = b"<div>" * 300 + KINDS["html/table"]
    assert gaps(page) == [((), "input.too_complex")]


COSTLY = {
    "open-blocks": b"<div>" * 20_000,
    "reopened-formatting": b"<p>"
    + b"".join(b"<b id=%d>" % n for n in range(3000))
    + b"<p>x" * 3000,
    "spanning-cells": b"<table>" + b"<tr><td colspan=200 rowspan=200></td>" * 200,
    "long-text": b"#" * 40_000_001,
}


@pytest.mark.parametrize("name", COSTLY)
def test_markup_that_costs_far_more_than_its_size_is_a_gap(name):
    assert gaps(archive({"a": COSTLY[name]}, zipfile.ZIP_STORED)) == [(("a",), "input.too_complex")]


def test_the_bodies_of_a_mail_are_not_all_held_as_trees():
    body = b"--a\nContent-Type: text/html\n\n<img src='%s'>\n" % data_uri().encode()
    parts = unpack(b"Content-Type: multipart/mixed; boundary=a\n\n" + body * 50 + b"--a--")
    assert len([picture.text for picture in itertools.islice(parts, 40)]) == 40
    gc.collect()
    assert sum(type(thing) is WebPage for thing in gc.get_objects()) == 1


def test_a_filter_that_would_take_hours_is_left_out():
    slow = "<filter id='f'><feMorphology radius='9'/></filter>"
    assert payloads(svg(f"{slow}<g transform='scale(4)' filter='url(#f)'>{RECTANGLES}</g>")) == [
        LINK
    ]


def test_a_name_cannot_carry_control_characters():
    ((place, _),) = gaps(archive({"a\x1b[2J\u202e\n.rar": RAR}))
    assert place == ("a [2J  .rar",)


def survives(content):
    try:
        parts = list(itertools.islice(unpack(content), 50))
    except InputError as error:
        return error.code.startswith("input.")
    return all(isinstance(part, Gap) or part.image.mode in ("L", "RGB") for part in parts)


SMALL = sorted(
    kind for kind, content in KINDS.items() if len(content) < 12_000 and "svg" not in kind
)


@settings(max_examples=400)
@given(
    st.sampled_from(SMALL), st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=4)), max_size=4)
)
def test_no_edit_of_a_file_raises_anything_but_input_error(kind, edits):
    content = bytearray(KINDS[kind])
    for share, replacement in edits:
        start = int(share * len(content))
        content[start : start + max(len(replacement), 1)] = replacement
    assert survives(bytes(content))


@given(st.sampled_from(SMALL), st.binary(max_size=200))
def test_no_bytes_after_a_signature_raise_anything_but_input_error(kind, tail):
    assert survives(KINDS[kind][:48] + tail)
