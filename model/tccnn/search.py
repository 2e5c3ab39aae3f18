"""A beam search for the fewest legs that keep every report within the radius.

Level k of the beam holds states that k legs reach. The network only ranks the states that compete
for the next level, so poor scores cost points and never the bound.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from model import lanes
from model.arrays import Floats, Ints
from model.kernels import inner, kernel
from model.paths import Choice, Paths
from model.tccnn.legs import reachable, walk
from model.tccnn.places import CROWDING, DIRECTIONS, PLACE_X, PLACE_Y, PLACES, SCORE_TERMS

_LOOK_BACK = 16


class Beam(NamedTuple):
    """The levels of one window's search, and the room that it works in."""

    size: Ints  # [level]
    report: Ints  # [level, state]
    place: Ints
    parent: Ints
    reach: Ints  # [state] of the level last walked
    limits: Floats  # [state, step, direction]
    arrivals: Ints  # [candidate report, state]: the places that each state reaches there
    merit: Floats  # [candidate report, place]
    best: Floats  # [candidate report]
    progress: Floats  # [report]: the sum of g so far
    ceiling: Floats  # [report]: no state up to here scores more


@kernel
def new_beam(paths: Paths, width: int) -> Beam:
    n = 1
    for w in range(len(paths.starts) - 1):
        n = max(n, paths.starts[w + 1] - paths.starts[w])
    return Beam(
        np.empty(n, np.int64),
        np.empty((n, width), np.int64),
        np.empty((n, width), np.int64),
        np.empty((n, width), np.int64),
        np.empty(width, np.int64),
        np.empty((width, n, DIRECTIONS), np.float32),
        np.empty((n, width), np.int64),
        np.empty((n, PLACES), np.float32),
        np.empty(n, np.float32),
        np.empty(len(paths.t)),
        np.empty(len(paths.t)),
    )


@kernel
def search(paths: Paths, scores: Floats, radius_m: float, allowed: int, width: int) -> Choice:
    """Choose the points among the `allowed` places. `scores` is [(a, u, c, g), report]."""
    choice = Choice(np.zeros(len(paths.t), np.bool_), paths.x.copy(), paths.y.copy())
    beam = new_beam(paths, width)
    for w in range(len(paths.starts) - 1):
        first, last = paths.starts[w], paths.starts[w + 1] - 1
        state = 0
        for level in range(
            fill_levels(paths, scores, radius_m, allowed, first, last, beam), -1, -1
        ):
            j, place = beam.report[level, state], beam.place[level, state]
            choice.kept[j] = True
            choice.x[j] += PLACE_X[place] * radius_m / paths.east[j]
            choice.y[j] += PLACE_Y[place] * radius_m / paths.north[j]
            state = beam.parent[level, state]
    return choice


@inner
def fill_levels(
    paths: Paths, scores: Floats, radius_m: float, allowed: int, first: int, last: int, beam: Beam
) -> int:
    """Search one window. Return its number of legs: that level's first state is at `last`."""
    _sum_progress(scores, first, last, beam)
    beam.arrivals[0, 0] = allowed
    _rate(scores, first, allowed, 0.0, beam, 0)
    level = beam.size[0] = 0
    while beam.size[0] < beam.report.shape[1] and beam.best[0] > -np.inf:
        _admit(beam, 0, first, 0)
    if first == last:
        beam.place[0, 0] = 0
        return 0
    while True:
        nearest, furthest = walk_level(paths, radius_m, beam, level, last)
        level += 1
        beam.size[level] = 0
        places = arrivals_at(paths, radius_m, beam, level - 1, furthest, 0) & allowed
        if furthest == last and places:
            nearness = 0.0 - lanes.load(SCORE_TERMS, 3, PLACES)
            _note(beam, 0, lanes.where(places, nearness, -np.inf))
            _admit(beam, level, last, 0)
            return level
        _select(paths, scores, radius_m, allowed, beam, level, nearest, min(furthest, last - 1))


@inner
def walk_level(paths: Paths, radius_m: float, beam: Beam, level: int, last: int) -> tuple[int, int]:
    """Walk from each of a level's states. Return the first and last report that may come next."""
    nearest, furthest = last, 0
    for s in range(beam.size[level]):
        i = beam.report[level, s]
        beam.reach[s] = walk(paths, radius_m, i, beam.place[level, s], last, beam.limits[s])
        nearest, furthest = min(nearest, i + 1), max(furthest, beam.reach[s])
    return nearest, furthest


@inner
def arrivals_at(paths: Paths, radius_m: float, beam: Beam, level: int, j: int, row: int) -> int:
    """The places of report `j` that the walked level reaches; `row` notes from which states."""
    every = 0
    for s in range(beam.size[level]):
        i, places = beam.report[level, s], 0
        if i < j <= beam.reach[s]:
            places = reachable(paths, radius_m, i, beam.place[level, s], j, beam.limits[s])
        beam.arrivals[row, s] = places
        every |= places
    return every


@inner
def earliest_candidate(nearest: int, furthest: int) -> int:
    """A level gives up at most half of its walk, so time is linear whatever the scores."""
    return max(nearest, furthest - max(_LOOK_BACK, (furthest - nearest) // 2))


@inner
def _room(width: int, walked: int) -> int:
    """A sixth of the width where legs pass no report, and all of it where they pass 40.

    Short legs leave little to choose, and their levels come often.
    """
    return max(min(width, width * (walked + 8) // 48), 1)


@inner
def _select(
    paths: Paths,
    scores: Floats,
    radius_m: float,
    allowed: int,
    beam: Beam,
    level: int,
    nearest: int,
    furthest: int,
) -> None:
    """Fill a level with the best states, rating reports backwards only while one could win."""
    earliest, origin = earliest_candidate(nearest, furthest), beam.progress[furthest]
    rated, room = 0, _room(beam.report.shape[1], furthest - nearest)
    while beam.size[level] < room:
        top, top_merit = -1, -np.inf
        for row in range(rated):
            if beam.best[row] > top_merit:
                top, top_merit = row, beam.best[row]
        j = furthest - rated
        while (j >= earliest or (top < 0 and beam.size[level] == 0)) and (
            beam.ceiling[j] - origin > top_merit
        ):
            places = arrivals_at(paths, radius_m, beam, level - 1, j, rated) & allowed
            _rate(scores, j, places, beam.progress[j] - origin, beam, rated)
            if beam.best[rated] > top_merit:
                top, top_merit = rated, beam.best[rated]
            rated, j = rated + 1, j - 1
        if top < 0:
            return
        _admit(beam, level, furthest - top, top)


@inner
def _sum_progress(scores: Floats, first: int, last: int, beam: Beam) -> None:
    progress, ceiling = 0.0, -np.inf
    for j in range(first, last + 1):
        progress += scores[4, j]
        slope = np.sqrt(scores[1, j] ** 2 + scores[2, j] ** 2)
        ceiling = max(ceiling, progress + scores[0, j] + slope + max(scores[3, j], 0.0))
        beam.progress[j], beam.ceiling[j] = progress, ceiling


@inner
def _rate(scores: Floats, j: int, places: int, progress: float, beam: Beam, row: int) -> None:
    beam.best[row] = -np.inf
    if places:
        merit = lanes.load(SCORE_TERMS, 1, PLACES) * scores[1, j] + (progress + scores[0, j])
        merit = lanes.load(SCORE_TERMS, 2, PLACES) * scores[2, j] + merit
        merit = lanes.load(SCORE_TERMS, 3, PLACES) * scores[3, j] + merit
        _note(beam, row, lanes.where(places, merit, -np.inf))


@inner
def _note(beam: Beam, row: int, merit: lanes.Lanes) -> None:
    lanes.store(beam.merit, row, merit)
    beam.best[row] = lanes.top(merit)


@inner
def _admit(beam: Beam, level: int, j: int, row: int) -> None:
    """Move the best place of a rated report into the level, and mark its neighbours down."""
    merit = lanes.load(beam.merit, row, PLACES)
    place, parent = trailing_zeros(lanes.at_most(beam.best[row], merit)), 0
    while not beam.arrivals[row, parent] >> place & 1:
        parent += 1
    s = beam.size[level]
    beam.report[level, s], beam.place[level, s], beam.parent[level, s] = j, place, parent
    beam.size[level] = s + 1
    _note(beam, row, merit - lanes.load(CROWDING, place, PLACES))
