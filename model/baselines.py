"""The classical methods that the paper compares with and learns from.

Each gives every report the distance in metres at which it was judged: the report is kept if that
is over the tolerance. A window's ends get infinity.
"""

import numpy as np

from model.arrays import Floats
from model.kernels import kernel
from model.paths import Paths, farthest, off_chord_m

_ATC_STEP = 0.9


def dp(paths: Paths, tolerance_m: float) -> Floats:
    """Douglas-Peucker: split at the report farthest from the line, whatever its time."""
    return _top_down(paths, tolerance_m, False)


def tdtr(paths: Paths, tolerance_m: float) -> Floats:
    """Top-down time ratio: Douglas-Peucker by the synchronous distance."""
    return _top_down(paths, tolerance_m, True)


@kernel
def _top_down(paths: Paths, tolerance_m: float, timed: bool) -> Floats:
    judged_m = np.full(len(paths.t), np.inf)
    for w in range(len(paths.starts) - 1):
        spans = [(paths.starts[w], paths.starts[w + 1] - 1)]
        while spans:
            a, b = spans.pop()
            split, off_m = farthest(paths, a, b, timed)
            if off_m > tolerance_m:
                judged_m[split] = off_m
                spans.append((a, split))
                spans.append((split, b))
            else:
                for i in range(a + 1, b):
                    judged_m[i] = off_chord_m(paths, a, i, b, timed)
    return judged_m


@kernel
def spm(paths: Paths, tolerance_m: float) -> Floats:
    """Scan, pick and move: the first report off the line to the window's end starts the next."""
    judged_m = np.full(len(paths.t), np.inf)
    for w in range(len(paths.starts) - 1):
        a, b = paths.starts[w], paths.starts[w + 1] - 1
        for i in range(a + 1, b):
            judged_m[i] = off_chord_m(paths, a, i, b, True)
            if judged_m[i] > tolerance_m:
                a = i
    return judged_m


@kernel
def atc(paths: Paths, tolerance_m: float) -> Floats:
    """Adaptive threshold, as section 2.1 of the paper gives it.

    The threshold starts at the window's largest SED and falls by a tenth at a time, down to the
    tolerance. A span is split at its first report over the threshold.
    """
    judged_m = np.full(len(paths.t), np.inf)
    for w in range(len(paths.starts) - 1):
        a, b = paths.starts[w], paths.starts[w + 1] - 1
        spans = [(a, b, farthest(paths, a, b, True)[1])]
        while spans:
            a, b, threshold_m = spans.pop()
            worst_m = farthest(paths, a, b, True)[1]
            while threshold_m >= worst_m > tolerance_m:
                threshold_m *= _ATC_STEP
            for i in range(a + 1, b):
                judged_m[i] = off_chord_m(paths, a, i, b, True)
                if judged_m[i] > max(threshold_m, tolerance_m):
                    spans.append((a, i, threshold_m))
                    spans.append((i, b, threshold_m))
                    break
    return judged_m
