"""How far a track's shape is from that of its reports, whatever the time. In metres."""

import numpy as np

from model.arrays import Floats, Ints, Rows
from model.kernels import inner, kernel
from model.paths import metres_per_degree, off_segment, short_way
from pipeline.unpacking import Points
from pipeline.windows import Windows


def shape_errors_m(windows: Windows, points: Points) -> tuple[float, float]:
    """The average compression error (ACE), and the largest Hausdorff distance of any window.

    ACE is the mean distance of a report from the leg that spans its time. The Hausdorff distance is
    the farthest that a report lies from the whole track, or a point from the line of the reports.
    """
    reports = windows.reports, windows.starts
    there, back = _off_own_leg_m(*reports, *points), _off_own_leg_m(*points, *reports)
    hausdorff_m = max(_farthest_m(*reports, *points, there), _farthest_m(*points, *reports, back))
    return float(there.mean()), hausdorff_m


@inner
def _off_leg_m(fix: np.void, east: float, north: float, a: np.void, b: np.void) -> float:
    x, y = short_way(fix["lon"] - a["lon"]) * east, (fix["lat"] - a["lat"]) * north
    return off_segment(x, y, short_way(b["lon"] - a["lon"]) * east, (b["lat"] - a["lat"]) * north)


@kernel
def _off_own_leg_m(fixes: Rows, starts: Ints, line: Rows, line_starts: Ints) -> Floats:
    off_m = np.empty(len(fixes))
    for w in range(len(starts) - 1):
        leg, last = line_starts[w], line_starts[w + 1] - 1
        for i in range(starts[w], starts[w + 1]):
            while leg + 1 < last and line[leg + 1]["t"] <= fixes[i]["t"]:
                leg += 1
            east, north = metres_per_degree(fixes[i]["lat"])
            off_m[i] = _off_leg_m(fixes[i], east, north, line[leg], line[min(leg + 1, last)])
    return off_m


@kernel
def _farthest_m(fixes: Rows, starts: Ints, line: Rows, line_starts: Ints, own_m: Floats) -> float:
    """No fix is farther from the line than from its own leg, so few need the other legs tried."""
    farthest_m = 0.0
    for i in np.argsort(-own_m):
        if own_m[i] <= farthest_m:
            break
        w, nearest_m = np.searchsorted(starts, i, "right") - 1, own_m[i]
        east, north = metres_per_degree(fixes[i]["lat"])
        for leg in range(line_starts[w], line_starts[w + 1] - 1):
            nearest_m = min(nearest_m, _off_leg_m(fixes[i], east, north, line[leg], line[leg + 1]))
            if nearest_m <= farthest_m:
                break
        farthest_m = max(farthest_m, nearest_m)
    return farthest_m
