"""Which tracks, and which of their points, someone asked for."""

from dataclasses import dataclass

import numpy as np

from model.arrays import Flags
from model.kernels import kernel
from model.paths import short_way
from pipeline.reports import LAST_TIME
from pipeline.unpacking import Points

Box = tuple[float, float, float, float]
"""West, south, east, north. West is greater than east across 180°."""


@dataclass(frozen=True)
class Selection:
    mmsis: tuple[int, ...] = ()
    from_t: int = 0
    to_t: int = LAST_TIME
    box: Box | None = None

    def wanted(self, points: Points) -> Flags:
        """The points of the legs that share the time, in tracks that pass through the box then.

        A point just outside the time is wanted, since the line up to it is needed to place the
        vessel within the time.
        """
        return _wanted(points, self.from_t, self.to_t, self.box or (-180.0, -90.0, 180.0, 90.0))


@kernel
def _wanted(points: Points, from_t: int, to_t: int, box: Box) -> Flags:
    rows = points.rows
    wanted = np.zeros(len(rows), np.bool_)
    for k in range(len(points.starts) - 1):
        first, last = points.starts[k], points.starts[k + 1] - 1
        if rows[first]["t"] > to_t or rows[last]["t"] < from_t:
            continue
        while first < last and rows[first + 1]["t"] <= from_t:
            first += 1
        while last > first and rows[last - 1]["t"] >= to_t:
            last -= 1
        for i in range(first, max(last, first + 1)):
            if _passes_through(rows[i], rows[min(i + 1, last)], from_t, to_t, box):
                wanted[first : last + 1] = True
                break
    return wanted


@kernel
def _passes_through(a: np.void, b: np.void, from_t: int, to_t: int, box: Box) -> bool:
    """Clip the leg by time, latitude and longitude in turn (Liang and Barsky)."""
    west, south, east, north = box
    width = east - west if west <= east else east - west + 360
    low, high = _clip(float(a["t"]), float(b["t"] - a["t"]), from_t, to_t, 0.0, 1.0)
    low, high = _clip(a["lat"], b["lat"] - a["lat"], south, north, low, high)
    from_west, step = (a["lon"] - west) % 360, short_way(b["lon"] - a["lon"])
    for turn in (-360, 0, 360):
        enters, leaves = _clip(from_west, step, turn, turn + width, low, high)
        if enters <= leaves:
            return True
    return False


@kernel
def _clip(
    start: float, step: float, least: float, most: float, low: float, high: float
) -> tuple[float, float]:
    """Narrow the shares from `low` to `high` to those with `start + share * step` in range."""
    if step == 0:
        return (low, high) if least <= start <= most else (1.0, 0.0)
    one, other = (least - start) / step, (most - start) / step
    return max(low, min(one, other)), min(high, max(one, other))
