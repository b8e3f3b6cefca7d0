"""The context network to a bundle's file, and back again so that training can go on."""

import onnx
import torch
from onnx import numpy_helper

from vedette.core.errors import BundleError
from vedette.qr.checker import arrays
from vedette.qr.judging.context.features import tensors, view_of
from vedette.training.export import to_onnx
from vedette.training.recipes.qr.context.network import ContextNetwork, Eye, Fusion, Shape

_FREE_AXES = {
    "words": ("batch", "words_length"),
    "link": ("batch", "link_length"),
    "picture": ("batch",),
    "facts": ("batch",),
}


def exported(network: ContextNetwork) -> bytes:
    """With 8-bit tables, which hold nineteen in twenty of its weights."""
    view = view_of("words enough for several tokens", "a.example", b"", set())
    sample = {name: torch.tensor(value) for name, value in arrays(tensors([view, view])).items()}
    return to_onnx(network, sample, _FREE_AXES)


def imported(content: bytes, shape: Shape, dropout: float) -> ContextNetwork:
    """The network that `exported` wrote."""
    stored = {
        tensor.name: torch.tensor(numpy_helper.to_array(tensor)).float()
        for tensor in onnx.load_from_string(content).graph.initializer
    }
    network = ContextNetwork(Eye().settle(), Fusion(shape, dropout))
    try:
        network.load_state_dict(
            {
                name: stored[name]
                if name in stored
                else (stored[f"{name}_quantized"] - stored[f"{name}_zero_point"])
                * stored[f"{name}_scale"]
                for name in network.state_dict()
            }
        )
    except (KeyError, RuntimeError) as error:
        message = "Training cannot go on from this bundle's context network; set from_scratch."
        raise BundleError(message) from error
    return network
