"""The small steps of reading bytes in a kernel."""

import numpy as np

from model.arrays import Bytes
from model.kernels import inner, int64

_ZERO = ord("0")


@inner
def find(text: Bytes, at: int, end: int, character: int) -> int:
    while at < end and text[np.uint64(at)] != character:
        at += 1
    return at


@inner
def number(text: Bytes, at: int, end: int) -> int:
    """The digits from `at` to `end`, or -1 if there is anything else."""
    if not 0 < end - at <= 19:
        return -1
    value = 0
    for i in range(at, end):
        digit = int64(text[np.uint64(i)]) - _ZERO
        if not 0 <= digit <= 9:
            return -1
        value = value * 10 + digit
    return value


@inner
def digest(text: Bytes, at: int, end: int) -> int:
    """FNV-1a."""
    value = -0x340D631B7BDDDCDB
    for i in range(at, end):
        value = (value ^ int64(text[np.uint64(i)])) * 0x100000001B3
    return value


@inner
def sealed_up_to(text: Bytes, at: int, end: int, character: int) -> tuple[int, int]:
    """`find`, and the checksum of what it passed."""
    value = 0
    while at < end and text[np.uint64(at)] != character:
        value, at = value ^ int64(text[np.uint64(at)]), at + 1
    return at, value


@inner
def checksum(text: Bytes, at: int, end: int) -> int:
    value = 0
    for i in range(at, end):
        value ^= int64(text[np.uint64(i)])
    return value
