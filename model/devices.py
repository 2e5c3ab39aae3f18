"""Where the networks run. torch is slow to load, so it is asked only if a GPU may be there."""

import ctypes
from typing import TYPE_CHECKING

from model.errors import ModelError

if TYPE_CHECKING:
    import torch


def device_named(name: str) -> str:
    """`cpu`, `cuda`, or `auto` for CUDA where there is one."""
    if name == "cpu" or (name == "auto" and not _has_nvidia_driver()):
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    if name == "cuda":
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise ModelError(
            f"--device cuda cannot be used: torch {torch.__version__} {cause}. "
            "Install the NVIDIA driver and a CUDA build of torch, or pass --device cpu."
        )
    return "cpu"


def torch_device(name: str) -> "torch.device":
    import torch

    # The networks are small: more threads gain nothing, and spin on the cores that read and search.
    torch.set_num_threads(1)
    return torch.device(device_named(name))


def _has_nvidia_driver() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True
