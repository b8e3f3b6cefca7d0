import io

import pytest
from PIL import Image

from vedette.qr.reading.codes import Found, find_codes


@pytest.fixture(scope="module")
def results(shared_data):
    pytest.importorskip("pyarrow", reason="the photos are stored as Parquet")
    from benchmarks.photo_set import load_photos

    photos = load_photos(shared_data / "qr" / "qr_photos.parquet")
    return [
        (photo, find_codes(Image.open(io.BytesIO(photo.file)).convert("RGB")))
        for photo in photos
        if photo.split == "validation" or (photo.split == "train" and not photo.code_count)
    ]


def test_at_least_92_percent_of_photos_are_read(results):
    read = [bool(found.codes) for photo, found in results if photo.code_count]
    assert sum(read) >= 0.92 * len(read) > 0


def test_photos_without_a_code_give_none(results):
    assert {found for photo, found in results if not photo.code_count} == {Found((), ())}
