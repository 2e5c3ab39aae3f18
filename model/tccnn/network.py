"""The network that scores each report as a feature point, and says where near it the point goes.

It is written once, for NumPy and torch alike. The CPU runs it in NumPy, since torch takes seconds
to load; torch trains it, and runs it on a GPU.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

from model.arrays import Floats
from model.tccnn.features import COS, FEATURES, GOES_ON, SIN

_CHANNELS = 16
LAYERS = {
    "widen": (_CHANNELS, FEATURES, 1),
    "block": (_CHANNELS, _CHANNELS, 3),
    "head": (5, _CHANNELS, 1),
}
"""Each convolution's outputs, inputs and kernel."""
SHAPES = {f"{name}.weight": shape for name, shape in LAYERS.items()} | {
    f"{name}.bias": shape[:1] for name, shape in LAYERS.items()
}
_MOST_LOG_GAIN = 6

Array = Any
"""NumPy's or torch's."""


def forward(weights: Mapping[str, Array], seen: Array, library: ModuleType) -> Array:
    """From what `features` gives to [(a, u east, u north, c, g), report].

    1x1 to 16 channels, a residual convolution of kernel 3, and 1x1 to (a, u, c, log g). Place p of
    report j scores the sum of g up to j, plus a + u·p + c|p|².
    """

    def convolved(layer: str, values: Array) -> Array:
        """Each window stands alone between zeros, so the outer taps are masked at its ends."""
        taps = weights[f"{layer}.weight"]
        mixed = taps[:, :, taps.shape[2] // 2] @ values
        mixed += weights[f"{layer}.bias"][:, None]
        if taps.shape[2] == 3:
            mixed[:, 1:] += taps[:, :, 0] @ values[:, :-1] * seen[GOES_ON, :-1]
            mixed[:, :-1] += taps[:, :, 2] @ values[:, 1:] * seen[GOES_ON, :-1]
        return mixed

    hidden = convolved("widen", seen[:FEATURES]).clip(min=0)
    a, along, across, c, gain = convolved("head", hidden + convolved("block", hidden).clip(min=0))
    east, north = along * seen[COS] - across * seen[SIN], along * seen[SIN] + across * seen[COS]
    return library.stack([a, east, north, c, library.exp(gain.clip(max=_MOST_LOG_GAIN))])


class OnCpu:
    most_reports = 8192  # what fits the cache

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        # In this order of memory, each tap is a matrix that BLAS takes as it is.
        self._weights = {name: np.asfortranarray(one, np.float32) for name, one in weights.items()}

    def scores(self, seen: Floats) -> Floats:
        with np.errstate(all="ignore"):  # the caller looks for NaN
            scores: Floats = forward(self._weights, seen, np)
        return scores
