"""`--keep`: a given number of true fixes, shared out over all the windows."""

from collections.abc import Callable

import numpy as np

from model import baselines
from model.arrays import Flags, Floats, Ints
from model.kernels import kernel
from model.methods import Method
from model.paths import Paths, off_chord_m

_CANDIDATES_A_POINT = 3
_LONGEST_SKIP = 24  # candidates that one leg may pass
_SHIFTS = (3, 5, 8, 16)  # in each round, a point may move by one part in so many of its leg
_MOST_TRIALS = 24


def by_tolerance(method: Method, paths: Paths, count: int) -> Flags:
    """What a method keeps at the tolerance that gives `count` points."""
    return _exactly(count, lambda tolerance_m: method(paths, tolerance_m).kept)


def least_error(paths: Paths, count: int) -> Flags:
    """`count` points, or at least the ends, with a low average compression error (ACE).

    They are a shortest path with a price on each point: first through Douglas-Peucker's
    candidates, then through the points of the round before and reports around them.
    """
    if count <= paths.ends().sum():
        return paths.ends()
    judged_m = baselines.dp(paths, 0.0)
    wanted = min(_CANDIDATES_A_POINT * count, len(judged_m))
    kept = _best_of(paths, np.sort(np.argpartition(-judged_m, wanted - 1)[:wanted]), count)
    for parts in _SHIFTS:
        points = np.flatnonzero(kept)
        legs = np.diff(points)
        shifts = np.maximum(legs // parts, 1)
        for around in (points[:-1] + legs // 2, points[:-1] + shifts, points[1:] - shifts):
            kept[around] = True
        kept = _best_of(paths, np.flatnonzero(kept), count)
    return kept


def _best_of(paths: Paths, candidates: Ints, count: int) -> Flags:
    costs_m = _leg_costs_m(paths, candidates, np.searchsorted(candidates, paths.starts))

    def at_price(price_m: float) -> Flags:
        kept = np.zeros(len(paths.t), np.bool_)
        kept[candidates[_cheapest_path(costs_m, price_m)]] = True
        return kept

    return _exactly(count, at_price)


def _exactly(count: int, keep: Callable[[float], Flags]) -> Flags:
    """Find the threshold in metres that keeps `count` points; a higher one keeps fewer.

    The logarithms of the two are nearly proportional, so each trial is interpolated. What no
    threshold gives, as on a line with no bends, evenly spaced reports fill up.
    """
    low, high = np.log([1e-4, 1e9])
    kept = keep(float(np.exp(high)))
    too_many = 0
    for trials in range(_MOST_TRIALS):
        if kept.sum() >= 0.9999 * count:
            break
        share = 0.5
        if too_many and trials % 3:
            share = np.clip(np.log(too_many / count) / np.log(too_many / kept.sum()), 0.02, 0.98)
        middle = low + share * (high - low)
        trial = keep(float(np.exp(middle)))
        if trial.sum() > count:
            low, too_many = middle, int(trial.sum())
        else:
            high, kept = middle, trial
    rest = np.flatnonzero(~kept)
    missing = min(max(count - int(kept.sum()), 0), len(rest))
    kept[rest[np.linspace(0, len(rest), missing, endpoint=False).astype(np.int64)]] = True
    return kept


@kernel
def _leg_costs_m(paths: Paths, candidates: Ints, starts: Ints) -> Floats:
    """`[b, k]`: the summed distances to the leg from candidate `b - k - 1` to candidate `b`.

    From one window to the next there is a single leg, which is free.
    """
    costs_m = np.full((len(candidates), _LONGEST_SKIP), np.inf, np.float32)
    for w in range(len(starts) - 1):
        costs_m[starts[w], 0] = 0
        for b in range(starts[w] + 1, starts[w + 1]):
            for k in range(min(_LONGEST_SKIP, b - starts[w])):
                start, end, total_m = candidates[b - k - 1], candidates[b], 0.0
                for i in range(start + 1, end):
                    total_m += off_chord_m(paths, start, i, end, False)
                costs_m[b, k] = total_m
    return costs_m


@kernel
def _cheapest_path(costs_m: Floats, price_m: float) -> Flags:
    total_m = np.full(len(costs_m), np.inf)
    previous = np.full(len(costs_m), -1)
    total_m[0] = 0
    for b in range(1, len(costs_m)):
        for k in range(min(_LONGEST_SKIP, b)):
            through_m = total_m[b - k - 1] + costs_m[b, k] + price_m
            if through_m < total_m[b]:
                total_m[b], previous[b] = through_m, b - k - 1
    taken = np.zeros(len(costs_m), np.bool_)
    b = len(costs_m) - 1
    while b >= 0:
        taken[b] = True
        b = previous[b]
    return taken
