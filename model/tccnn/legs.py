"""Which states one leg can join. A state is a report and a place around it.

A leg is a constant velocity, and each report that it passes confines that velocity to a 16-gon.
Their intersection is 16 upper limits, one a direction. Lengths are in units of `radius_m`, in the
frame of the leg's first report.
"""

import numpy as np

from model import lanes
from model.arrays import Floats
from model.kernels import inner
from model.paths import Paths
from model.tccnn.places import (
    APOTHEM,
    DIRECTIONS,
    EVERY_PLACE,
    NORMALS,
    PLACE_X,
    PLACE_Y,
    PLACES_WITHIN,
    STEPS,
)

_FASTER = 1.25
_CREEP_M_PER_S = 0.5


@inner
def longest_leg_m(chord_m: float, duration_s: float) -> float:
    """The longest that moving its ends may make a leg whose true fixes are `chord_m` apart."""
    return _FASTER * chord_m + _CREEP_M_PER_S * duration_s


@inner
def _along(x: float, y: float) -> lanes.Lanes:
    """How far a vector goes in each direction."""
    return lanes.load(NORMALS, 0, DIRECTIONS) * x + lanes.load(NORMALS, 1, DIRECTIONS) * y


@inner
def walk(paths: Paths, radius_m: float, i: int, place: int, last: int, limits: Floats) -> int:
    """The furthest report, up to `last`, that a leg from the state might reach.

    `limits[j - i - 1]` receives the velocities that the reports strictly between i and j allow.
    """
    _, t, x, y, east, north = paths
    scale_x, scale_y = east[i] * (1 / radius_m), north[i] * (1 / radius_m)
    x0, y0, t0, east0 = x[i], y[i], t[i], east[i]
    start = _along(PLACE_X[place], PLACE_Y[place])
    limit = start + np.inf
    lanes.store(limits, 0, limit)
    for j in range(i + 1, last):
        at = np.uint64(j)
        side = APOTHEM * min(1.0, east0 / east[at])
        report = _along((x[at] - x0) * scale_x, (y[at] - y0) * scale_y)
        limit = lanes.least(limit, (report - start + side) * (1 / (t[at] - t0)))
        lanes.store(limits, j - i, limit)
        if lanes.at_most(limit + lanes.opposite(limit), 0.0):
            return j
    return last


@inner
def reachable(paths: Paths, radius_m: float, i: int, place: int, j: int, limits: Floats) -> int:
    """The set of places of report `j` that a leg from the state reaches, after its `walk`.

    The next report's same place is always among them, so that a search never strands.
    """
    _, t, x, y, east, north = paths
    a, b, per_m = np.uint64(i), np.uint64(j), 1 / radius_m
    duration_s = t[b] - t[a]
    dx_m, dy_m = (x[b] - x[a]) * east[a], (y[b] - y[a]) * north[a]
    longest = APOTHEM * longest_leg_m(np.sqrt(dx_m * dx_m + dy_m * dy_m), duration_s) * per_m
    skew = abs(1 - east[a] / east[b])  # the places of j are laid out in a frame of their own
    room = lanes.least(lanes.load(limits, j - i - 1, DIRECTIONS) * duration_s, longest)
    room = room - _along(dx_m * per_m - PLACE_X[place], dy_m * per_m - PLACE_Y[place])
    steps = lanes.least(lanes.greatest(room + (1 - skew), 0.0), 2.0) * float(STEPS)
    places = EVERY_PLACE
    for d in range(DIRECTIONS):
        places &= PLACES_WITHIN[d, lanes.whole(steps, d)]
    return places | (1 << place) if j == i + 1 else places
