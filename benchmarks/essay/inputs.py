"""How often essays are not judged, and whether one gets the same score in every format.

python -m benchmarks.essay.inputs TABLE.parquet [--essays N]

The second part needs LibreOffice's `soffice` on PATH, which writes the documents.
"""

import argparse
import random
import subprocess
import tempfile
import textwrap
import time
from collections import defaultdict
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow.parquet as pq

from vedette import essay
from vedette.core.inputs import read_file
from vedette.core.limits import DEFAULT_LIMITS
from vedette.essay.model import EssayModel
from vedette.essay.prose import prose_of
from vedette.essay.reading import files
from vedette.essay.suitability import abstention

TITLE_BLOCK = ["Ada Example", "Mr. Sample", "English 101", "On the Matter at Hand"]
SOURCES = [
    "Works Cited",
    "Example, A. (2020). Sleep and the school day: what we know about it, and what we only think "
    "that we know. Journal of Examples, 12(3), 45-67.",
]
SPACES = " ".join(
    f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for short, name in (
        *(("office", "office"), ("text", "text")),
        *(("style", "style"), ("fo", "xsl-fo-compatible")),
    )
)
LAYOUTS = ('fo:margin-bottom="8pt"', 'fo:line-height="200%" fo:text-indent="0.5in"')
# A flat OpenDocument file, with a running head.
DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<office:document {spaces} office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles><style:style style:name="Body" style:family="paragraph">
<style:paragraph-properties {layout}/><style:text-properties fo:font-size="12pt" fo:language="en"
fo:country="US" fo:hyphenate="{hyphenate}"/></style:style></office:styles>
<office:automatic-styles><style:page-layout style:name="Page"><style:page-layout-properties
fo:margin="1in" fo:margin-top="0.5in"/><style:header-style><style:header-footer-properties
fo:min-height="0.5in"/></style:header-style></style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="Page">
<style:header><text:p>Example <text:page-number/></text:p></style:header></style:master-page>
</office:master-styles><office:body><office:text>{body}</office:text></office:body>
</office:document>"""


def share(count: int, total: int) -> str:
    """With Wilson's 95% interval."""
    centre = (count + 1.92) / (total + 3.84)
    half = 1.96 * (count * (total - count) / total + 0.96) ** 0.5 / (total + 3.84)
    low, high = max(centre - half, 0), min(centre + half, 1)
    return f"{count} of {total}, {count / total:.1%} ({low:.1%} to {high:.1%})"


def abstentions(rows: list[dict], min_words: int) -> None:
    """By source: the essays that are not judged, and the words that are left out."""
    groups = defaultdict(list)
    started = time.process_time()
    for row in rows:
        prose = prose_of(row["text"])
        refused = abstention(row["text"], prose, min_words) is not None
        outcome = (refused, len(prose.words), sum(part.words for part in prose.left_out))
        for group in (row["source"], "all", *["learners"] * bool(row["learner"])):
            groups[group].append(outcome)
    seconds = time.process_time() - started
    for group, outcomes in sorted(groups.items()):
        refused, kept, left_out = map(sum, zip(*outcomes, strict=True))
        print(
            f"{group:10} not judged: {share(refused, len(outcomes))}; "
            f"words left out: {left_out / (kept + left_out):.1%}"
        )
    print(f"{seconds / sum(kept for _, kept, _ in groups['all']) * 5e5:.2f} ms for 500 words")


def write_documents(texts: list[str], folder: Path) -> None:
    """Half are double-spaced, and a quarter hyphenated."""
    for number, text in enumerate(texts):
        paragraphs = [*TITLE_BLOCK, *filter(None, map(str.strip, text.splitlines())), *SOURCES]
        body = "".join(f'<text:p text:style-name="Body">{escape(p)}</text:p>' for p in paragraphs)
        hyphenate = "true" if number % 8 < 2 else "false"
        wrapped = (textwrap.fill(p, 72, break_long_words=False) for p in paragraphs)
        for ending, content in {
            "txt": "\n".join(paragraphs),
            "wrapped": "\n\n".join(wrapped),
            "fodt": DOCUMENT.format(
                spaces=SPACES, layout=LAYOUTS[number % 2], hyphenate=hyphenate, body=body
            ),
        }.items():
            (folder / f"{number}.{ending}").write_text(content, encoding="utf-8")
    office = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    for ending in ("docx", "odt", "pdf"):
        command = [*office, "--convert-to", ending, *sorted(folder.glob("*.fodt"))]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)


def formats(count: int, folder: Path) -> None:
    """Each format against plain text."""
    plain = [essay.scan(folder / f"{number}.txt") for number in range(count)]
    for ending in ("wrapped", "docx", "odt", "pdf"):
        paths = [folder / f"{number}.{ending}" for number in range(count)]
        pairs = list(zip(plain, map(essay.scan, paths), strict=True))
        gaps = [abs((a.score or 0) - (b.score or 0)) for a, b in pairs]
        started = time.process_time()
        for path in paths:
            files.read(read_file(path, DEFAULT_LIMITS.max_bytes), DEFAULT_LIMITS)
        print(
            f"{ending:8} same score: {share(gaps.count(0), count)}; largest difference "
            f"{max(gaps):.3f}; other label: {sum(a.label != b.label for a, b in pairs)}; "
            f"{(time.process_time() - started) / count * 1e3:.1f} ms to read"
        )


def main() -> None:
    """Print both tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--essays", type=int, default=100)
    options = parser.parse_args()
    rows = pq.read_table(options.table).to_pylist()
    abstentions(rows, EssayModel.load().min_words)
    # A word processor would show Markdown's marks as they are.
    texts = [r["text"] for r in rows if "essay" in r["domain"] and not {"*", "#"} & set(r["text"])]
    with tempfile.TemporaryDirectory() as folder:
        write_documents(random.Random(0).sample(texts, options.essays), Path(folder))
        formats(options.essays, Path(folder))


if __name__ == "__main__":
    main()
