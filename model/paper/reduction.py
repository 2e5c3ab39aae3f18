"""Phase 5, Algorithm 2: swap feature points with redundant ones where that lowers the error."""

import numpy as np

from model.arrays import Flags
from model.kernels import kernel
from model.paths import Paths, off_chord_m

_MOST_TRIALS = 64  # of a longer interval, evenly spaced reports are tried, to keep time linear


@kernel
def reduce_error(paths: Paths, kept: Flags) -> None:
    """Move each point to the report between its neighbours that gives the least ACE.

    A swap may not raise the interval's Hausdorff distance. The number of points stays.
    """
    for w in range(len(paths.starts) - 1):
        first = paths.starts[w]
        points = first + np.flatnonzero(kept[first : paths.starts[w + 1]])
        for k in range(1, len(points) - 1):
            a, b = points[k - 1], points[k + 1]
            least_m, hausdorff_m = _errors_m(paths, a, points[k], b)
            kept[points[k]] = False
            for trial in range(a + 1, b, 1 + (b - a) // _MOST_TRIALS):
                total_m, worst_m = _errors_m(paths, a, trial, b)
                if total_m < least_m and worst_m <= hausdorff_m:
                    points[k], least_m = trial, total_m
            kept[points[k]] = True


@kernel
def _errors_m(paths: Paths, a: int, middle: int, b: int) -> tuple[float, float]:
    total_m = worst_m = 0.0
    for start, end in ((a, middle), (middle, b)):
        for i in range(start + 1, end):
            off_m = off_chord_m(paths, start, i, end, False)
            total_m, worst_m = total_m + off_m, max(worst_m, off_m)
    return total_m, worst_m
