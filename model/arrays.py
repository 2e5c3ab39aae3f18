"""The array types, and runs that lie end to end in one array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Rows = NDArray[Any]
"""A structured array: named columns of one length."""


def starts_of(lengths: Ints) -> Ints:
    """Where each of several runs begins when they lie end to end, and then where the last ends."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def owners_of(lengths: Ints) -> Ints:
    """The run that each index belongs to."""
    return np.repeat(np.arange(len(lengths)), lengths)


def ranges(firsts: Ints, lengths: Ints) -> Ints:
    """The indices `first` to `first + length - 1` of each run, end to end."""
    starts = starts_of(lengths)
    return np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], lengths)
