"""The decorators for compiled loops. Importing Numba takes a third of a second."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

int64 = cast(Callable[[Any], int], np.int64)
"""Widens a narrow or unsigned integer in a kernel, where `int` would leave its type as it is."""

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. A kernel runs without the GIL."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inner(function: _Function) -> _Function:
    """A kernel that allocates no array, for the hot loops of others.

    It is inlined, and counts no references, which would cost more than its work.
    """
    compiled = numba.njit(cache=True, error_model="numpy", forceinline=True, _nrt=False)(function)
    return cast(_Function, compiled)
