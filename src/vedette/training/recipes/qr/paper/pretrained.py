"""Fetches the pretrained encoders, and builds the untrained teacher from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file
from transformers import DistilBertConfig, DistilBertModel

from vedette.core.errors import DataError
from vedette.training.progress import Tell
from vedette.training.recipes.qr.paper.inputs import TOKENIZER_FILE
from vedette.training.recipes.qr.paper.network import Shield
from vedette.training.recipes.qr.paper.settings import Settings
from vedette.training.recipes.qr.paper.text import FrozenText, TeacherText

_WEIGHTS_FILE, _CONFIG_FILE = "model.safetensors", "config.json"


@dataclass(frozen=True)
class Pretrained:
    """`frozen` turns tokens into what `teacher` takes as its words."""

    tokenizer: bytes
    frozen: FrozenText
    teacher: Shield


def load_pretrained(settings: Settings, tell: Tell) -> Pretrained:
    """Every weight of both encoders must be in their files; only their classifiers are dropped."""
    config, words, tokenizer = _fetch(
        settings.text_encoder, (_CONFIG_FILE, _WEIGHTS_FILE, TOKENIZER_FILE), tell
    )
    (picture,) = _fetch(settings.picture_encoder, (_WEIGHTS_FILE,), tell)
    torch.manual_seed(settings.seed)
    encoder = DistilBertModel(DistilBertConfig.from_json_file(config))
    _load(encoder, words, "DistilBERT")
    frozen = FrozenText(encoder)
    teacher = Shield(TeacherText(encoder), frozen.width)
    _load(teacher.picture, picture, "timm's MobileNetV3-small")
    return Pretrained(tokenizer.read_bytes(), frozen, teacher)


def _load(encoder: torch.nn.Module, path: Path, kind: str) -> None:
    try:
        weights = {name.removeprefix("distilbert."): w for name, w in load_file(path).items()}
        heads = ("vocab_", "conv_head.", "classifier.")
        encoder.load_state_dict({k: w for k, w in weights.items() if not k.startswith(heads)})
    except (SafetensorError, RuntimeError) as error:
        raise DataError(f"{path} does not hold the weights of {kind}.") from error


def _fetch(encoder: str, names: Sequence[str], tell: Tell) -> list[Path]:
    if Path(encoder).is_dir():
        if missing := [name for name in names if not Path(encoder, name).is_file()]:
            raise DataError(f"{encoder} lacks {', '.join(missing)}.")
        return [Path(encoder, name) for name in names]
    paths = []
    try:
        for name in names:
            # What is in the cache is used without asking the hub anything.
            if not isinstance(path := try_to_load_from_cache(encoder, name), str):
                tell(f"Downloading {name} of {encoder} from the Hugging Face hub")
                path = hf_hub_download(encoder, name)
            paths.append(Path(path))
    except (OSError, ValueError) as error:
        raise DataError(f"{encoder} is no folder, and cannot be downloaded: {error}") from error
    return paths
