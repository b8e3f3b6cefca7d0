"""The files that the manual's examples name. All are small and synthetic."""

import re
import shutil
from pathlib import Path

from tests.cli.running import BAD, CASES, GOOD
from tests.ddos import captures
from tests.ddos.test_tables import nfdump_csv, zeek_text
from tests.essay import documents as essays
from tests.malware.programs import program, zipped

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
MAIL = CASES / "carriers" / "mail_inline_image.eml"


def links():
    honest = [f"https://www.shop{number}.example/about,0" for number in range(20)]
    return "\n".join(["url,label", *honest, *(f"{BAD}{number},1" for number in range(20))])


# A name's content is text, bytes, a file or folder to copy, a dict for a folder, or a function that
# returns one of these.
SAMPLES = {
    "examples": EXAMPLES,
    "poster.jpg": EXAMPLES / "poster.jpg",
    "mail.eml": MAIL,
    "inbox": {"1.eml": MAIL},
    "reported-mail": {"1.eml": MAIL},
    "archive": {"1.eml": MAIL},
    "links.txt": f"{GOOD}\n{BAD}\n",
    "blocklist.txt": f"{BAD}\n",
    "links.csv": links,
    "held-out.csv": links,
    "edge.pcap": lambda: captures.pcap(captures.syn_flood()),
    "conn.log": zeek_text,
    "flows": {"today.csv": nfdump_csv},
    "suspect.bin": program,
    "quarantine": {"a.exe": program},
    "samples": {"a.exe": program},
    "samples.zip": lambda: zipped({"a.exe": program()}),
    "essay.txt": EXAMPLES / "essays" / "plain.txt",
    "ada.docx": essays.docx,
    "late": {"ben.docx": essays.docx},
    "10b.zip": lambda: essays.zipped({"ada.docx": essays.docx()}),
    "answers.csv": lambda: essays.table([["name", "essay"], ["Ada", " ".join(essays.PLAIN)]]),
    "monday.mp4": EXAMPLES / "yard-normal.mp4",
    "tuesday.mp4": EXAMPLES / "yard-normal.mp4",
    "today.mp4": EXAMPLES / "yard.mp4",
    "new.mp4": EXAMPLES / "yard.mp4",
}


def stock(folder, code):
    """Add what the code names and does not write itself. `my-bundle` is a shipped bundle's copy."""
    samples = dict(SAMPLES)
    if detector := re.search(r"\b(qr|ddos|malware|essay)\b", code):
        samples["my-bundle"] = ROOT / "src" / "vedette" / "models" / detector[1]
    for name, content in samples.items():
        named = re.search(rf"(?<![\w./-])(--out |-o )?{re.escape(name)}(?![\w.-])", code)
        if named and not named[1] and not (folder / name).exists():
            _write(folder / name, content)


def _write(path, content):
    content = content() if callable(content) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        for name, inner in content.items():
            _write(path / name, inner)
    elif isinstance(content, Path):
        (shutil.copytree if content.is_dir() else shutil.copy)(content, path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
