"""ViT features of images, kept on disk by the content of the encoder and of each image."""

import hashlib
import sqlite3
from contextlib import closing
from functools import cached_property
from logging import ERROR
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from safetensors import SafetensorError
from transformers import ViTConfig, ViTModel
from transformers.utils import logging

from vedette.core.errors import DataError
from vedette.core.folders import user_folders
from vedette.training.loop import mixed_precision
from vedette.training.progress import Tell

Images = NDArray[np.uint8]
"""(images, side, side, 3), in RGB."""
Features = NDArray[np.float16]

_CONFIG_FILE, _WEIGHTS_FILE = "config.json", "model.safetensors"
_BATCH = {"cpu": 3, "cuda": 192}
_LOCK_SECONDS = 60


class Encoder:
    """A frozen ViT, from a folder or the Hugging Face hub. It runs on a GPU if there is one."""

    def __init__(self, name: str, tell: Tell) -> None:
        self._folder = _fetch(name, tell)
        try:
            config = ViTConfig.from_json_file(self._folder / _CONFIG_FILE)
            with (self._folder / _WEIGHTS_FILE).open("rb") as weights:
                self.digest = hashlib.file_digest(weights, "sha256").digest()
        except (OSError, ValueError) as error:
            raise DataError(f"{name} needs a ViT's {_CONFIG_FILE} and {_WEIGHTS_FILE}.") from error
        if not isinstance(config.image_size, int):
            raise DataError(f"{name} must give its image_size as one number.")
        self.side = config.image_size
        self.width: int = config.hidden_size
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")

    def encode(self, images: Images) -> Features:
        """The class token of each image."""
        model = self._model
        tokens = []
        with torch.inference_mode():
            for batch in torch.split(torch.from_numpy(images), _BATCH[self._device.type]):
                pixels = batch.to(self._device).permute(0, 3, 1, 2) / 127.5 - 1
                tokens.append(model(pixel_values=pixels.to(model.dtype)).last_hidden_state[:, 0])
        return torch.cat(tokens).half().cpu().numpy()

    @cached_property
    def _model(self) -> ViTModel:
        # The report of the unused classifier would only puzzle.
        logging.set_verbosity(ERROR)
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]  # not annotated
        with mixed_precision(self._device):
            dtype = torch.bfloat16 if torch.is_autocast_enabled(self._device.type) else torch.float
        refusal = DataError(f"{self._folder / _WEIGHTS_FILE} does not hold the weights of a ViT.")
        try:
            loaded: Any = ViTModel.from_pretrained(
                self._folder, add_pooling_layer=False, dtype=dtype, output_loading_info=True
            )
        except (SafetensorError, RuntimeError) as error:
            raise refusal from error
        model, loading = loaded
        if loading["missing_keys"]:
            raise refusal
        ready: ViTModel = model.to(self._device).eval()
        return ready


def cached_features(encoder: Encoder, images: Images) -> Features:
    """Encode the images that the cache lacks, and store them before returning."""
    keys = [hashlib.sha256(encoder.digest + image.tobytes()).digest() for image in images]
    path = user_folders().cache / "video-features.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS)) as cache, cache:
            cache.execute(
                "CREATE TABLE IF NOT EXISTS features_1 (key BLOB PRIMARY KEY, value BLOB)"
            )
            query = "SELECT key, value FROM features_1 WHERE key = ?"
            known = dict(row for key in keys for row in cache.execute(query, [key]))
            if missing := {key: n for n, key in enumerate(keys) if key not in known}:
                encoded = encoder.encode(images[list(missing.values())])
                new = {key: row.tobytes() for key, row in zip(missing, encoded, strict=True)}
                cache.executemany("INSERT OR IGNORE INTO features_1 VALUES (?, ?)", new.items())
                known |= new
    except (OSError, sqlite3.Error) as error:
        raise DataError(
            f"Cannot use the feature cache {path} ({error}); delete it, or set VEDETTE_HOME."
        ) from error
    values = b"".join(known[key] for key in keys)
    return np.frombuffer(values, np.float16).reshape(len(keys), encoder.width)


def _fetch(name: str, tell: Tell) -> Path:
    if Path(name).is_dir():
        return Path(name)
    try:
        for file in (_CONFIG_FILE, _WEIGHTS_FILE):
            # What is in the hub's cache is used without asking the hub anything.
            if not isinstance(path := try_to_load_from_cache(name, file), str):
                tell(f"Downloading {file} of {name} from the Hugging Face hub")
                path = hf_hub_download(name, file)
    except (OSError, ValueError) as error:
        raise DataError(f"{name} is no folder, and cannot be downloaded: {error}") from error
    return Path(str(path)).parent
