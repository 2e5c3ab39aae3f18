"""Weights as safetensors bytes, which hold numbers alone and run no code when they load."""

from collections.abc import Mapping
from importlib import resources
from typing import TYPE_CHECKING, TypeVar

import safetensors.numpy

from model.arrays import Floats
from model.errors import ModelError

if TYPE_CHECKING:
    from torch import nn

_Network = TypeVar("_Network", bound="nn.Module")


def dump(network: "nn.Module") -> bytes:
    return safetensors.numpy.save(
        {name: w.cpu().numpy() for name, w in network.state_dict().items()}
    )


def read(
    method: str, weights: bytes | None, shapes: Mapping[str, tuple[int, ...]]
) -> dict[str, Floats]:
    """The given weights, or else those that ship."""
    if weights is None:
        weights = resources.files(__name__).joinpath(f"{method}.safetensors").read_bytes()
    try:
        found = safetensors.numpy.load(weights)
    except (safetensors.SafetensorError, KeyError, TypeError):  # or of a type that NumPy lacks
        found = {}
    if {name: one.shape for name, one in found.items()} != shapes:
        raise ModelError(
            f"--weights does not hold weights for --method {method}. "
            f"Pass a file made by `aiswake train --method {method}`."
        )
    return found


def load(network: _Network, method: str, weights: bytes | None) -> _Network:
    """Fill a torch module."""
    import torch

    found = read(
        method, weights, {name: tuple(w.shape) for name, w in network.state_dict().items()}
    )
    network.load_state_dict({name: torch.tensor(one) for name, one in found.items()})
    return network.eval()
