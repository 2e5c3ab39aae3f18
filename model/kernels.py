"""The decorators for compiled loops, and where they are cached."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching

int64 = cast(Callable[[Any], int], np.int64)
"""Widens a narrow or unsigned integer in a kernel, where `int` would leave its type as it is."""

_Function = TypeVar("_Function", bound=Callable[..., Any])


@cache
def _digest_of(*packages: str) -> str:
    root = Path(__file__).parents[1]
    sources = sorted(path for package in packages for path in (root / package).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


class _WholePackage:
    """Numba trusts a cached kernel until its own file changes, whatever those that it calls do."""

    def __init__(self, function: Callable[..., Any], path: str) -> None:
        super().__init__(function, path)  # type: ignore[call-arg]
        self._package = function.__module__.partition(".")[0]

    def get_source_stamp(self) -> str:
        return _digest_of("model", self._package)


class InCacheDir(_WholePackage, caching.UserProvidedCacheLocator): ...  # type: ignore[misc]


class InTree(_WholePackage, caching.InTreeCacheLocator): ...  # type: ignore[misc]


class InHome(_WholePackage, caching.UserWideCacheLocator): ...  # type: ignore[misc]


numba.config.CACHE_LOCATOR_CLASSES = ",".join(
    f"{__name__}.{locator.__name__}" for locator in (InCacheDir, InTree, InHome)
)


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. A kernel runs without the GIL."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inner(function: _Function) -> _Function:
    """A kernel that allocates no array, for the hot loops of others.

    It is inlined, and counts no references, which would cost more than its work.
    """
    compiled = numba.njit(cache=True, error_model="numpy", forceinline=True, _nrt=False)(function)
    return cast(_Function, compiled)
