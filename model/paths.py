"""A batch of windows as the methods see it, and what a method makes of it."""

from typing import NamedTuple

import numpy as np

from model.arrays import Flags, Floats, Ints, ranges, starts_of
from model.kernels import inner, kernel

_EQUATOR_M_PER_DEGREE = 6378137.0 * np.pi / 180
_ECCENTRICITY_SQUARED = 0.00669437999014


class Paths(NamedTuple):
    """Windows end to end; window `w` is the reports `starts[w]` to `starts[w + 1] - 1`.

    Time rises strictly within a window. Lines are straight in `x` and `y`, which are degrees
    unless projected; `x` runs on past 180°. `east` and `north` are the metres in one unit of each
    at the report, so a distance is always measured at the report that it concerns.
    """

    starts: Ints
    t: Floats
    x: Floats
    y: Floats
    east: Floats
    north: Floats

    @classmethod
    def from_degrees(cls, starts: Ints, t: Ints, lon: Floats, lat: Floats) -> "Paths":
        y = np.array(lat, np.float64)
        x = unwrapped(starts, np.array(lon, np.float64))
        return cls(starts, np.array(t, np.float64), x, y, *_scales(y))

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def rows_of(self, windows: Ints) -> Ints:
        return ranges(self.starts[windows], self.lengths[windows])

    def take(self, windows: Ints) -> "Paths":
        rows = self.rows_of(windows)
        return Paths(starts_of(self.lengths[windows]), *(column[rows] for column in self[1:]))

    def ends(self) -> Flags:
        """Each window's first and last report."""
        flags = np.zeros(len(self.t), np.bool_)
        flags[self.starts[:-1]] = flags[self.starts[1:] - 1] = True
        return flags


class Choice(NamedTuple):
    """For every report: whether it has a point, and where that point stands."""

    kept: Flags
    x: Floats
    y: Floats

    @classmethod
    def of_fixes(cls, paths: Paths, kept: Flags) -> "Choice":
        return cls(kept, paths.x.copy(), paths.y.copy())


@kernel
def metres_per_degree(lat: float) -> tuple[float, float]:
    """The length of a degree of longitude and of latitude on WGS84."""
    cosine = np.cos(np.radians(lat))
    w = 1 - _ECCENTRICITY_SQUARED * (1 - cosine * cosine)
    normal = _EQUATOR_M_PER_DEGREE / np.sqrt(w)
    return normal * max(cosine, 1e-9), normal * (1 - _ECCENTRICITY_SQUARED) / w


@kernel
def short_way(degrees: float) -> float:
    """A difference of longitude, brought within ±180°."""
    return degrees if abs(degrees) <= 180 else float(degrees - 360 * np.rint(degrees / 360))


@kernel
def unwrapped(starts: Ints, lon: Floats) -> Floats:
    """Add whole turns in place, so that no step within a window is over 180°."""
    for w in range(len(starts) - 1):
        for i in range(starts[w] + 1, starts[w + 1]):
            if abs(lon[i] - lon[i - 1]) > 180:
                lon[i] -= 360 * np.rint((lon[i] - lon[i - 1]) / 360)
    return lon


@kernel
def _scales(lat: Floats) -> tuple[Floats, Floats]:
    east, north = np.empty(len(lat)), np.empty(len(lat))
    for i in range(len(lat)):
        east[i], north[i] = metres_per_degree(lat[i])
    return east, north


@inner
def off_chord_m(paths: Paths, a: int, i: int, b: int, timed: bool) -> float:
    """How far report `i` lies from the leg between reports `a` and `b`.

    `timed` measures to where the leg is at the report's time, the synchronous Euclidean distance
    (SED); otherwise to the leg's nearest point.
    """
    _, t, x, y, east, north = paths
    px, py = (x[i] - x[a]) * east[i], (y[i] - y[a]) * north[i]
    dx, dy = (x[b] - x[a]) * east[i], (y[b] - y[a]) * north[i]
    if not timed:
        return off_segment(px, py, dx, dy)
    share = (t[i] - t[a]) / (t[b] - t[a])
    return float(np.sqrt((px - share * dx) ** 2 + (py - share * dy) ** 2))


@inner
def off_segment(x: float, y: float, dx: float, dy: float) -> float:
    """From (x, y) to the nearest point of the segment from the origin to (dx, dy)."""
    share = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-12), 0.0), 1.0)
    return float(np.sqrt((x - share * dx) ** 2 + (y - share * dy) ** 2))


@inner
def farthest(paths: Paths, a: int, b: int, timed: bool) -> tuple[int, float]:
    """The report strictly between `a` and `b` that lies farthest from their leg, and how far."""
    worst, worst_m = a, -1.0
    for i in range(a + 1, b):
        off_m = off_chord_m(paths, a, i, b, timed)
        if off_m > worst_m:
            worst, worst_m = i, off_m
    return worst, worst_m
