"""Closed windows to tracks: choose the points, pack them, and verify the bound on those bytes."""

from dataclasses import dataclass

import numpy as np

from model.arrays import Floats, Ints
from model.kernels import kernel
from model.methods import Method
from model.paths import Choice, Paths, unwrapped
from pipeline.bound import ROUNDING_M, errors_m
from pipeline.packing import pack
from pipeline.tracks import GAP_S, Track, ends_of
from pipeline.unpacking import Points, unpack
from pipeline.windows import Closing, Windows

_PRINTING_M = 0.01  # left for exports, which round to seven decimals


@dataclass(frozen=True)
class Compressor:
    method: Method | None
    """None keeps every report."""
    max_error_m: float
    true_fixes: bool
    holds_bound: bool = True
    """If not, the method's choice stands, and a track that errs more states a wider bound."""

    def __call__(self, windows: Windows) -> tuple[list[Track], Floats]:
        """A track for each window, and each report's error in metres."""
        paths = windows.paths()
        limit_m = max(self.max_error_m - _PRINTING_M, ROUNDING_M)
        choice = self._choose(paths)
        while True:
            packed = pack(windows, choice)
            counts = np.add.reduceat(choice.kept, paths.starts[:-1], dtype=np.int64)
            points = unpack(packed, windows.firsts["t"], counts)
            error_m = errors_m(windows.reports, windows.starts, points, limit_m)
            if not self.holds_bound or not _split_at_worst(paths, choice, error_m, limit_m):
                return self._tracks(windows, packed, points, error_m, limit_m), error_m

    def _choose(self, paths: Paths) -> Choice:
        if self.method is None:
            return Choice.of_fixes(paths, np.ones(len(paths.t), np.bool_))
        return self.method(paths, search_radius_m(self.max_error_m))

    def _tracks(
        self, windows: Windows, packed: list[bytes], points: Points, error_m: Floats, limit_m: float
    ) -> list[Track]:
        firsts, cuts = windows.firsts, windows.starts[:-1]
        worst_m = np.maximum.reduceat(error_m, cuts)
        wider_m = np.ceil((worst_m + _PRINTING_M) * 100) / 100
        columns = (
            firsts["mmsi"].tolist(),
            firsts["t"].tolist(),
            windows.lasts["t"].tolist(),
            windows.lengths.tolist(),
            np.diff(points.starts).tolist(),
            _boxes(points),
            np.where(worst_m > limit_m, wider_m, self.max_error_m).tolist(),
            worst_m.round(2).tolist(),
            (np.add.reduceat(error_m, cuts) / windows.lengths).round(2).tolist(),
            [self.true_fixes] * windows.size,
            (windows.closings == Closing.ARRIVAL).tolist(),
            _gaps(windows),
            packed,
            ends_of(points),
        )
        return list(map(Track._make, zip(*columns, strict=True)))


def search_radius_m(max_error_m: float) -> float:
    """What is left of the bound for a method, once rounding is paid for."""
    return max(max_error_m - ROUNDING_M - _PRINTING_M, ROUNDING_M)


@kernel
def _split_at_worst(paths: Paths, choice: Choice, error_m: Floats, limit_m: float) -> bool:
    """Give each leg's worst report over the limit a true fix. Return whether there was one.

    A true fix is within any limit, so repeating this always ends with the bound held.
    """
    found, worst, worst_m = False, -1, limit_m
    for i in range(len(error_m)):
        off_m = np.inf if np.isnan(error_m[i]) else error_m[i]
        if off_m > worst_m:
            worst, worst_m = i, off_m
        if choice.kept[i] and worst >= 0:
            choice.kept[worst] = found = True
            choice.x[worst], choice.y[worst] = paths.x[worst], paths.y[worst]
            worst, worst_m = -1, limit_m
    return found


def _boxes(points: Points) -> list[tuple[float, float, float, float]]:
    lon, lat = unwrapped(points.starts, points.rows["lon"].copy()), points.rows["lat"]
    cuts = points.starts[:-1]
    west, east = np.minimum.reduceat(lon, cuts), np.maximum.reduceat(lon, cuts)
    all_round = east - west >= 360
    west = np.where(all_round, -180, west - 360 * np.rint(west / 360))
    east = np.where(all_round, 180, east - 360 * np.rint(east / 360))
    sides = west, np.minimum.reduceat(lat, cuts), east, np.maximum.reduceat(lat, cuts)
    return list(zip(*(side.tolist() for side in sides), strict=True))


def _gaps(windows: Windows) -> list[list[list[int]]]:
    t: Ints = windows.reports["t"]
    after = np.setdiff1d(np.flatnonzero(np.diff(t) > GAP_S) + 1, windows.starts, assume_unique=True)
    owners = windows.starts.searchsorted(after, "right") - 1
    spans = np.column_stack((t[after - 1], t[after])) - t[windows.starts[owners], None]
    gaps: list[list[list[int]]] = [[] for _ in range(windows.size)]
    for owner, span in zip(owners.tolist(), spans.tolist(), strict=True):
        gaps[owner].append(span)
    return gaps
