"""What the network sees of each report, in units of the bound and in the ship's own frame.

Nothing crosses a window's ends: a report's features do not depend on its neighbours in the batch.
"""

import numpy as np

from model.arrays import Floats
from model.kernels import inner, kernel
from model.paths import Paths

_SPANS = (1, 4, 16, 64)
_REACH = max(_SPANS)
_VECTORS = 2 * len(_SPANS) + 1
FEATURES = 2 * _VECTORS + 4
COS, SIN, GOES_ON = range(FEATURES, FEATURES + 3)
_BACK_S, _ON_S, _DEFLECTION, _GAIN = range(2 * _VECTORS, FEATURES)
_HALF, _ONE, _TWO, _FOUR, _LOG_STEP, _TINY = np.array([0.5, 1, 2, 4, 1.5, 1e-6], np.float32)


@kernel
def features(paths: Paths, first_window: int, end_window: int, radius_m: float) -> Floats:
    """[feature, report], and below those the direction of travel and whether the window goes on.

    For each span s there is the SED vector at j over j ± s, and that at j + s, and then the
    displacement to j + 4: first all their parts along the course, then all those across it. Last
    come both time steps, the deflection and the change of speed.
    """
    starts = paths.starts[first_window : end_window + 1]
    seen = np.empty((GOES_ON + 1, starts[-1] - starts[0]), np.float32)
    way = np.empty((3, np.diff(starts).max() + 2 * _REACH), np.float32)
    for w in range(len(starts) - 1):
        at, count = starts[w] - starts[0], starts[w + 1] - starts[w]
        _lay_out(paths, starts[w], count, radius_m, way)
        for k, span in enumerate(_SPANS):
            for axis in range(2):
                row = axis * _VECTORS + 2 * k
                sed, later = seen[row, at : at + count], seen[row + 1, at : at + count]
                _off_chords(way[axis], way[2], span, sed)
                for i in range(count):
                    later[i] = sed[np.uint64(i + span)] if i + span < count else 0
        for i in range(count):
            _steps(way, _REACH + i, seen, at + i)
        seen[GOES_ON, at : at + count], seen[GOES_ON, at + count - 1] = 1, 0
    for k in range(_VECTORS):
        _squash_and_turn(seen[k], seen[_VECTORS + k], seen[COS], seen[SIN])
    return seen


@inner
def _lay_out(paths: Paths, first: int, count: int, radius_m: float, way: Floats) -> None:
    """(x, y, t) from the window's own origin, so that single precision is enough.

    Each end is repeated, so a span that reaches past it stops there.
    """
    _, t, x, y, east, north = paths
    way_x = way_y = 0.0
    for i in range(count):
        at, before, k = (
            np.uint64(first + i),
            np.uint64(first + max(i - 1, 0)),
            np.uint64(_REACH + i),
        )
        way_x += (x[at] - x[before]) * east[at] * (1 / radius_m)
        way_y += (y[at] - y[before]) * north[at] * (1 / radius_m)
        way[0, k], way[1, k], way[2, k] = way_x, way_y, t[at] - t[first]
    for axis in range(3):
        last = way[axis, _REACH + count - 1]
        for i in range(_REACH):
            way[axis, i], way[axis, np.uint64(_REACH + count + i)] = 0, last


@inner
def _off_chords(x: Floats, t: Floats, span: int, sed: Floats) -> None:
    for i in range(len(sed)):
        a, j, b = np.uint64(_REACH + i - span), np.uint64(_REACH + i), np.uint64(_REACH + i + span)
        sed[i] = x[j] - x[a] - (x[b] - x[a]) * ((t[j] - t[a]) / max(t[b] - t[a], _ONE))


@inner
def _steps(way: Floats, here: int, seen: Floats, column: int) -> None:
    j, at = np.uint64(here), np.uint64(column)
    x, y, t = way[0], way[1], way[2]
    a, b, ahead = j - np.uint64(1), j + np.uint64(1), j + np.uint64(_SPANS[1])
    back_x, back_y, on_x, on_y = x[j] - x[a], y[j] - y[a], x[b] - x[j], y[b] - y[j]
    back_m, on_m = _length(back_x, back_y), _length(on_x, on_y)
    back_s, on_s = max(t[j] - t[a], _ONE), max(t[b] - t[j], _ONE)
    gained = (on_m / on_s - back_m / back_s) * min(back_s, on_s)
    seen[_VECTORS - 1, at], seen[2 * _VECTORS - 1, at] = x[ahead] - x[j], y[ahead] - y[j]
    seen[_BACK_S, at] = _HALF * np.log(back_s) - _LOG_STEP
    seen[_ON_S, at] = _HALF * np.log(on_s) - _LOG_STEP
    seen[_DEFLECTION, at] = (back_x * on_y - back_y * on_x) / (back_m * on_m + np.float32(1e-4))
    seen[_GAIN, at] = gained / (abs(gained) + _TWO)
    east, north = back_x + on_x + _TINY, back_y + on_y  # east, where the ship did not move
    scale = _ONE / max(_length(east, north), np.float32(1e-9))
    seen[COS, at], seen[SIN, at] = east * scale, north * scale


@inner
def _squash_and_turn(x: Floats, y: Floats, cos: Floats, sin: Floats) -> None:
    """v / √(1 + |v|² / 4), in place, from east and north to along and across."""
    for i in range(len(x)):
        east, north = x[i], y[i]
        scale = _TWO / np.sqrt(east * east + north * north + _FOUR)
        x[i], y[i] = (
            (east * cos[i] + north * sin[i]) * scale,
            (north * cos[i] - east * sin[i]) * scale,
        )


@inner
def _length(x: float, y: float) -> float:
    length: float = np.sqrt(x * x + y * y)
    return length
