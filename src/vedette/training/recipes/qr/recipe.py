"""The default preset, from labelled material to a bundle. Each of its two models has a recipe."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vedette import __version__
from vedette.core.bundle import CARD_FILE, Bundle, open_bundle, write_bundle
from vedette.core.errors import DataError
from vedette.qr.judging.judge import BUILT_IN, CONTEXT_NETWORK, LINK_NETWORK, Judge
from vedette.qr.results import DETECTOR
from vedette.training.checkpoints import checkpoint_folder
from vedette.training.progress import Tell
from vedette.training.recipes.qr.card import write_card
from vedette.training.recipes.qr.context.recipe import Work, check_context, train_context
from vedette.training.recipes.qr.link.recipe import split_links, train_link
from vedette.training.recipes.qr.lists import Lists, read_lists
from vedette.training.recipes.qr.material import Material, with_splits
from vedette.training.recipes.qr.settings import Settings
from vedette.training.recipes.qr.table import LabelledLink
from vedette.training.recipes.qr.trained import Trained

_LINK_KEYS, _CONTEXT_KEYS = ("calibration", "abused_suffixes", "suffixes"), ("context",)


def train(
    material: Material,
    out: Path,
    *,
    settings: Settings,
    base: Path | None = None,
    lists: Path | None = None,
    honest_hosts: Sequence[str] = (),
    notes: str = "",
    tell: Tell = lambda _: None,
) -> Bundle:
    """Train into `out` the link model on links, and the context model on texts and pictures.

    A model that `material` has nothing for is that of `base`, or else the shipped one.
    """
    earlier = open_bundle(DETECTOR, base)
    known = read_lists(lists, earlier)
    # Refuses a bundle that was made for other code.
    Judge(earlier.manifest, known.knowledge)
    link = _part(earlier, "link", LINK_NETWORK, _LINK_KEYS)
    context = _part(earlier, "context", CONTEXT_NETWORK, _CONTEXT_KEYS)
    new_link = bool(material.links) and not settings.keep_link_model
    new_context = bool(material.texts or material.seen)
    if not (new_link or new_context):
        raise DataError("There is nothing to train: give links, texts or pictures.")
    if new_link:
        material = replace(material, links=split_links(material.links, known.knowledge))
    material = with_splits(material, known.knowledge)
    if not material.links:
        material = replace(material, links=list(_links_in(material)))
    if new_context:
        check_context(material, known)

    inputs = (material, settings, honest_hosts, earlier.manifest["files"], known.files)
    checkpoints = checkpoint_folder(out, inputs)
    if new_link:
        link = train_link(
            material.links, known.knowledge, settings, honest_hosts, checkpoints, tell
        )
        link = replace(link, provenance={**link.provenance, "notes": notes})
    if new_context:
        context = train_context(material, link, context, known, settings, Work(checkpoints, tell))
        context = replace(context, provenance={**context.provenance, "notes": notes})
    bundle = assemble(out, link, context, known)
    shutil.rmtree(checkpoints)
    return bundle


def assemble(out: Path, link: Trained, context: Trained, lists: Lists) -> Bundle:
    """Write the two models, the lists and a card as one bundle."""
    provenance = {
        "vedette": __version__,
        "link": {**link.provenance, "curves": list(link.curves)},
        "context": {**context.provenance, "curves": list(context.curves)},
        "lists": lists.sources,
        "curves": {**link.curves, **context.curves},
    }
    files = {LINK_NETWORK: link.onnx, CONTEXT_NETWORK: context.onnx, **lists.files}
    files[CARD_FILE] = write_card(provenance).encode()
    manifest = {**BUILT_IN, **link.manifest, **context.manifest, "provenance": provenance}
    return write_bundle(DETECTOR, out, files, manifest)


def _part(bundle: Bundle, name: str, network: str, keys: Sequence[str]) -> Trained:
    provenance = bundle.manifest["provenance"]
    curves = {curve: provenance["curves"][curve] for curve in provenance[name]["curves"]}
    manifest = {key: bundle.manifest[key] for key in keys}
    return Trained(bundle.read(network), manifest, provenance[name], curves)


def _links_in(material: Material) -> Iterator[LabelledLink]:
    """Those that came with the texts and pictures. They are only paired with other words, and may
    be few, so each serves both splits."""
    found = [(text.url, text.phishing, text.split) for text in material.texts if text.url]
    found += [(row.sighting.payload, row.phishing, row.split) for row in material.seen]
    for url, phishing, split in found:
        if split != "test":
            yield from (LabelledLink(url, phishing, name) for name in ("train", "val"))
