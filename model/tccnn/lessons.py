"""What the scoring network learns from: which of a beam's candidates were the best ones."""

import numpy as np

from model import lanes
from model.arrays import Floats, Ints
from model.kernels import inner, kernel
from model.paths import Paths
from model.tccnn.legs import reachable, walk
from model.tccnn.places import EVERY_PLACE, PLACES
from model.tccnn.search import arrivals_at, earliest_candidate, fill_levels, new_beam, walk_level

CANDIDATES = 12
_NEVER = 1e6


@kernel
def legs_to_go(paths: Paths, radius_m: float) -> Floats:
    """[report, place]: the fewest legs from each state to its window's end, exactly."""
    to_go = np.zeros((len(paths.t), PLACES), np.float32)
    least = np.zeros(len(paths.t))
    limits = new_beam(paths, 1).limits[0]
    for w in range(len(paths.starts) - 1):
        first, last = paths.starts[w], paths.starts[w + 1] - 1
        for i in range(last - 1, first - 1, -1):
            for place in range(PLACES):
                fewest = _NEVER
                for j in range(walk(paths, radius_m, i, place, last, limits), i, -1):
                    if least[j] < fewest:
                        places = reachable(paths, radius_m, i, place, j, limits)
                        fewest = min(fewest, _fewest(to_go, j, places))
                to_go[i, place] = fewest + 1
            least[i] = _fewest(to_go, i, EVERY_PLACE)
    return to_go


@inner
def _fewest(to_go: Floats, j: int, places: int) -> float:
    if not places:
        return _NEVER
    return -float(lanes.top(lanes.where(places, 0.0 - lanes.load(to_go, j, PLACES), -_NEVER)))


@kernel
def lessons(
    paths: Paths, scores: Floats, to_go: Floats, radius_m: float, width: int
) -> tuple[Ints, Ints]:
    """Search with the network's own scores, and note the choice that each level faced.

    Returns the candidate reports, [lesson, candidate], and how many legs each of their places
    loses against the best, [lesson, candidate, place], which is -1 where the beam cannot go.
    """
    reports = np.zeros((len(paths.t), CANDIDATES), np.int64)
    regret = np.empty((len(paths.t), CANDIDATES, PLACES), np.int8)
    offered = np.zeros(CANDIDATES, np.int64)
    beam, count = new_beam(paths, width), 0
    for w in range(len(paths.starts) - 1):
        first, last = paths.starts[w], paths.starts[w + 1] - 1
        for level in range(fill_levels(paths, scores, radius_m, EVERY_PLACE, first, last, beam)):
            offered[:], reports[count] = 0, first
            if level == 0:
                offered[0] = EVERY_PLACE
            else:
                nearest, furthest = walk_level(paths, radius_m, beam, level - 1, last)
                depth = furthest - earliest_candidate(nearest, furthest)
                for k in range(min(CANDIDATES, depth + 1)):  # thinning out toward the earliest
                    j = reports[count, k] = furthest - max(k, depth * k**2 // CANDIDATES**2)
                    offered[k] = arrivals_at(paths, radius_m, beam, level - 1, j, 0)
                reports[count, k + 1 :] = j
            count += _grade(to_go, reports[count], offered, regret[count])
    return reports[:count], regret[:count]


@inner
def _grade(to_go: Floats, reports: Ints, offered: Ints, regret: Ints) -> bool:
    """Fill in `regret`, and say whether the choice mattered."""
    fewest, worst = _NEVER, 0
    for k in range(CANDIDATES):
        fewest = min(fewest, _fewest(to_go, reports[k], offered[k]))
    for k in range(CANDIDATES):
        for p in range(PLACES):
            regret[k, p] = min(to_go[reports[k], p] - fewest, 9) if offered[k] >> p & 1 else -1
            worst = max(worst, regret[k, p])
    return worst > 0
