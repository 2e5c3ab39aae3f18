"""`--method tccnn`: one call of the network for a batch of windows, then the search."""

from typing import Protocol

import numpy as np

from model.arrays import Floats
from model.errors import NotANumberError
from model.paths import Choice, Paths
from model.tccnn.features import features
from model.tccnn.places import CENTRE_ONLY, EVERY_PLACE
from model.tccnn.polish import polish
from model.tccnn.search import search
from model.tccnn.still import hold_still

BEAM_WIDTH = 24
_SCORE_LIMIT = 1e3
_PLAIN_SCORES = np.array([[0], [0], [0], [0], [2]], np.float32)


class Network(Protocol):
    most_reports: int

    def scores(self, seen: Floats) -> Floats: ...


class Tccnn:
    """With no network, the search prefers the furthest reports."""

    def __init__(
        self, network: Network | None, *, true_fixes: bool = False, width: int = BEAM_WIDTH
    ) -> None:
        self._network, self._true_fixes, self._width = network, true_fixes, width

    def __call__(self, paths: Paths, radius_m: float) -> Choice:
        choice = Choice.of_fixes(paths, paths.ends())
        settled = paths.lengths <= 2
        if not self._true_fixes:
            settled |= hold_still(paths, choice, radius_m)
        if not settled.all():
            moving = np.flatnonzero(~settled)
            rows = paths.rows_of(moving)
            for column, found in zip(
                choice, self._search(paths.take(moving), radius_m), strict=True
            ):
                column[rows] = found
        return choice

    def scores(self, paths: Paths, radius_m: float) -> Floats:
        """[(a, u east, u north, c, g), report]."""
        if self._network is None:
            return _PLAIN_SCORES.repeat(len(paths.t), axis=1)
        scores = np.hstack(_in_halves(self._network, paths, 0, len(paths.starts) - 1, radius_m))
        scores.clip(-_SCORE_LIMIT, _SCORE_LIMIT, out=scores)
        if np.isnan(scores.sum()):
            raise NotANumberError
        return scores

    def _search(self, paths: Paths, radius_m: float) -> Choice:
        allowed = CENTRE_ONLY if self._true_fixes else EVERY_PLACE
        choice = search(paths, self.scores(paths, radius_m), radius_m, allowed, self._width)
        if not self._true_fixes:
            polish(paths, choice, radius_m)
        return choice


def _in_halves(
    network: Network, paths: Paths, first: int, end: int, radius_m: float
) -> list[Floats]:
    """Windows that do not fit a GPU's memory, or a CPU's cache, go in halves of whole windows."""
    divisible = end - first > 1
    if not divisible or paths.starts[end] - paths.starts[first] <= network.most_reports:
        try:
            return [network.scores(features(paths, first, end, radius_m))]
        except MemoryError:
            if not divisible:
                raise
    middle = (first + end + 1) // 2
    halves = (first, middle), (middle, end)
    return [part for half in halves for part in _in_halves(network, paths, *half, radius_m)]
