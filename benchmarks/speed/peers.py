"""What a user would run in Vedette's place.

Each function loads a peer, given the folder of its fitted model, and returns what judges a list of
files. Imports are inside, so that a peer's start-up is its own.
"""

import io
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

Judge = Callable[[Sequence[Path]], list]


def links_in(files: Sequence[Path]) -> list[str]:
    return [link for file in files for link in file.read_text(encoding="utf-8").splitlines()]


def _fitted(models: Path, name: str):
    return pickle.loads((models / f"{name}.pickle").read_bytes())


def fraudurl(_: Path) -> Judge:
    from fraudurl import cli

    cli._init_worker(enrich=False, base_rate=None)
    return lambda files: cli.score_rows(links_in(files))


def grams(models: Path) -> Judge:
    model = _fitted(models, "grams")
    return lambda files: model.predict_proba(links_in(files))[:, 1].tolist()


def poster_reader(threads: int | None) -> Callable[[bytes], str]:
    """zxing-cpp, then rapidocr. Without `threads` that takes every core."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import zxingcpp
    from PIL import Image
    from rapidocr import RapidOCR

    settings: dict[str, object] = {"Global.log_level": "error"}
    if threads:
        settings["EngineConfig.onnxruntime.intra_op_num_threads"] = threads
    engine = RapidOCR(params=settings)

    def read(file: bytes) -> str:
        image = Image.open(io.BytesIO(file)).convert("RGB")
        zxingcpp.read_barcodes(image)
        return "\n".join(getattr(engine(image), "txts", None) or ())

    return read


def rapidocr(_: Path) -> Judge:
    read = poster_reader(threads=1)
    return lambda files: [read(file.read_bytes()) for file in files]


def count_codes(content: bytes) -> int:
    """In a mail or a PDF, as the obvious script finds them."""
    import email

    import pypdfium2
    import zxingcpp
    from PIL import Image

    def count(image: Image.Image) -> int:
        return len(zxingcpp.read_barcodes(image, formats=zxingcpp.BarcodeFormats(zxingcpp.QRCode)))

    if content.startswith(b"%PDF"):
        pages = pypdfium2.PdfDocument(content)
        return sum(count(page.render(scale=200 / 72).to_pil()) for page in pages)
    n_codes = 0
    for part in email.message_from_bytes(content).walk():
        if part.get_content_type() == "application/pdf":
            n_codes += count_codes(part.get_payload(decode=True))
        elif part.get_content_maintype() == "image":
            n_codes += count(Image.open(io.BytesIO(part.get_payload(decode=True))))
    return n_codes


def script(_: Path) -> Judge:
    return lambda files: [count_codes(file.read_bytes()) for file in files]


def nfstream(_: Path) -> Judge:
    """Its flow statistics, with payload dissection off."""
    from nfstream import NFStreamer

    def flows(file: Path) -> int:
        meter = NFStreamer(str(file), statistical_analysis=True, n_dissections=0, n_meters=1)
        return sum(1 for _ in meter)

    return lambda files: list(map(flows, files))


def tree_inputs(content: bytes):
    """The histogram, 512 bytes of PE header, an 8x8 image and the size."""
    import numpy as np
    from PIL import Image

    values = np.frombuffer(content, np.uint8)
    header = values[int.from_bytes(content[0x3C:0x40], "little") :][:512]
    plot = Image.frombytes("L", (256, len(content) // 256), content)
    small = np.asarray(plot.resize((8, 8), Image.Resampling.BOX)).ravel()
    histogram = np.array(plot.histogram()) / len(content)
    return np.concatenate(
        [histogram, np.pad(header, (0, 512 - len(header))), small, [len(content)]]
    )


def trees(models: Path) -> Judge:
    model = _fitted(models, "trees")
    return lambda files: model.predict([tree_inputs(file.read_bytes()) for file in files]).tolist()


def flow(models: Path) -> Judge:
    import numpy as np

    from benchmarks.video import baseline

    usual = np.load(models / "flow.npy")
    return lambda files: [
        float(baseline.scores(baseline.cell_speeds(file, "medium"), usual, 10).max())
        for file in files
    ]


def tfidf(models: Path) -> Judge:
    model = _fitted(models, "tfidf")
    return lambda files: model.predict_proba([f.read_text("utf-8") for f in files])[:, 1].tolist()


def bert(_: Path) -> Judge:
    """BERT-base in fp32 with a head that is not trained, on a whole essay, 512 tokens at a time."""
    import torch
    import transformers

    name = "google-bert/bert-base-uncased"
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    spell = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.BertForSequenceClassification.from_pretrained(name, dtype=torch.float32)

    @torch.inference_mode()
    def score(file: Path) -> float:
        windows = spell(file.read_text("utf-8"), return_tensors="pt").input_ids.split(512, dim=1)
        return max(model(window).logits.softmax(1)[0, 1].item() for window in windows)

    return lambda files: list(map(score, files))


def files_of(job: Path) -> list[Path]:
    return sorted(job.iterdir()) if job.is_dir() else [job]


if __name__ == "__main__":
    name, models, job = sys.argv[1:]
    print(*globals()[name](Path(models))(files_of(Path(job))), sep="\n")
