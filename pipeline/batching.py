"""Gather closed windows until they fill a batch, or the first has waited a second."""

from itertools import pairwise

import numpy as np

from model.arrays import Ints
from pipeline.windows import Windows

FULL_REPORTS, FULL_WINDOWS = 65_536, 4096
_OLD_S = 1.0


class Batch:
    def __init__(self) -> None:
        self._parts: list[Windows] = []
        self._reports = self._windows = 0
        self._since_s = 0.0

    def add(self, windows: Windows, now_s: float = 0.0) -> None:
        if windows.size:
            if not self._parts:
                self._since_s = now_s
            self._parts.append(windows)
            self._reports += len(windows.reports)
            self._windows += windows.size

    def is_due(self, now_s: float = 0.0) -> bool:
        old = bool(self._parts) and now_s - self._since_s >= _OLD_S
        return old or self._reports >= FULL_REPORTS or self._windows >= FULL_WINDOWS

    def take(self) -> list[Windows]:
        if not self._parts:
            return []
        windows = Windows.join(self._parts)
        self._parts, self._reports, self._windows = [], 0, 0
        return in_batches(windows)


def in_batches(windows: Windows) -> list[Windows]:
    return [windows.take(np.arange(*cut)) for cut in pairwise(batch_cuts(windows.lengths))]


def batch_cuts(lengths: Ints) -> list[int]:
    """Where to cut windows into batches of about equal size, each from full to twice full."""
    if not len(lengths):
        return [0]
    fill = np.maximum(lengths / FULL_REPORTS, 1 / FULL_WINDOWS)
    number = (fill.cumsum() - fill) * max(fill.sum() // 1, 1) // fill.sum()
    return [*np.unique(number, return_index=True)[1].tolist(), len(lengths)]
