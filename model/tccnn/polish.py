"""Least squares within the bound: the search leaves points at the rim, and this draws them in."""

import numpy as np

from model.arrays import Rows
from model.kernels import inner, kernel
from model.paths import Choice, Paths
from model.tccnn.legs import longest_leg_m

_SWEEPS = 3


@kernel
def polish(paths: Paths, choice: Choice, radius_m: float) -> None:
    """Move each point in turn toward where its two legs' squared error is least."""
    points: Rows = np.flatnonzero(choice.kept)
    for _ in range(_SWEEPS):
        w = 0
        for k, j in enumerate(points):
            if j >= paths.starts[w + 1]:
                w += 1
            before = points[k - 1] if j > paths.starts[w] else j
            after = points[k + 1] if j < paths.starts[w + 1] - 1 else j
            dx, dy = _ideal_move(paths, choice, before, j, after)
            share = _room(paths, choice, radius_m, before, j, after, dx, dy)
            choice.x[j] += share * dx
            choice.y[j] += share * dy


@inner
def _residual(
    paths: Paths, choice: Choice, j: int, other: int, i: int
) -> tuple[float, float, float]:
    """The weight of point `j` at report `i` of its leg to `other`, and the track's miss there."""
    weight = 1.0 if i == j else (paths.t[i] - paths.t[other]) / (paths.t[j] - paths.t[other])
    x = choice.x[other] + weight * (choice.x[j] - choice.x[other])
    y = choice.y[other] + weight * (choice.y[j] - choice.y[other])
    return weight, x - paths.x[i], y - paths.y[i]


@inner
def _ideal_move(
    paths: Paths, choice: Choice, before: int, j: int, after: int
) -> tuple[float, float]:
    sum_x = sum_y = total = 0.0
    for i in range(min(before + 1, j), max(after, j + 1)):
        weight, x, y = _residual(paths, choice, j, before if i < j else after, i)
        sum_x, sum_y, total = sum_x + weight * x, sum_y + weight * y, total + weight * weight
    return -sum_x / total, -sum_y / total


@inner
def _room(
    paths: Paths,
    choice: Choice,
    radius_m: float,
    before: int,
    j: int,
    after: int,
    dx: float,
    dy: float,
) -> float:
    """The share of the move that keeps every report within the radius, and both legs slow."""
    share = 1.0
    for i in range(min(before + 1, j), max(after, j + 1)):
        weight, x, y = _residual(paths, choice, j, before if i < j else after, i)
        east, north = paths.east[i], paths.north[i]
        step_x, step_y = weight * dx * east, weight * dy * north
        share = _within(x * east, y * north, step_x, step_y, radius_m, share)
    east, north = paths.east[j], paths.north[j]
    for other in (before, after):
        if other != j:
            chord_x, chord_y = paths.x[j] - paths.x[other], paths.y[j] - paths.y[other]
            chord_m = np.sqrt((chord_x * east) ** 2 + (chord_y * north) ** 2)
            longest_m = longest_leg_m(chord_m, abs(paths.t[j] - paths.t[other]))
            x, y = choice.x[j] - choice.x[other], choice.y[j] - choice.y[other]
            share = _within(x * east, y * north, dx * east, dy * north, longest_m, share)
    return share


@inner
def _within(x: float, y: float, dx: float, dy: float, radius: float, share: float) -> float:
    """The most of a step, up to `share`, that leaves (x, y) in the disc, or no further outside."""
    if (x + share * dx) ** 2 + (y + share * dy) ** 2 <= radius * radius:
        return share
    along, length = x * dx + y * dy, max(dx * dx + dy * dy, 1e-18)
    slack = max(radius * radius - x * x - y * y, 0.0)
    return float(min(share, (np.sqrt(along * along + length * slack) - along) / length))
