"""Write the real photos of QR codes as labelled pictures, for `qr train` and `qr evaluate`.

    python -m benchmarks.honest_photos DATA/qr/qr_photos.parquet runs/photos

None of them is known to be malicious, so all are labelled honest. Those from which no code can be
read are left out.
"""

import argparse
import csv
from pathlib import Path

from benchmarks.photo_set import load_photos
from vedette.core.inputs import Input
from vedette.training.recipes.qr import pictures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("photos", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    photos = {photo.name.replace("/", "-"): photo for photo in load_photos(arguments.photos)}
    arguments.out.mkdir(parents=True, exist_ok=True)
    rows, readings = [], []
    for name, digest, reading in pictures.read_all(Input(n, p.file) for n, p in photos.items()):
        if not isinstance(reading, str):
            photo = photos[name]
            (arguments.out / name).write_bytes(photo.file)
            rows.append((name, "honest", photo.split, photo.name.partition("/")[0], photo.group))
            readings.append(pictures.stored_reading(digest, reading))
    with (arguments.out / pictures.PICTURES_FILE).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("file", "label", "split", "source", "group"), *rows])
    (arguments.out / pictures.READINGS_FILE).write_text("".join(readings), encoding="ascii")
    print(f"{len(rows)} of {len(photos)} photos show a code that can be read.")


if __name__ == "__main__":
    main()
