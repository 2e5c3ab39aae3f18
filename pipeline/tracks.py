"""A compressed window, as it is stored and exported."""

from typing import NamedTuple

import numpy as np

from pipeline.unpacking import Points, unpack

GAP_S = 10 * 60
"""A longer silence is listed, so that no one takes the line across it for a course."""


End = tuple[int, float, float, int]  # time, longitude, latitude and speed
Ends = tuple[End, End]


class Track(NamedTuple):
    mmsi: int
    start: int
    end: int
    reports: int
    points: int
    box: tuple[float, float, float, float]  # west, south, east, north; west > east across 180°
    bound_m: float
    max_error_m: float
    mean_error_m: float
    true_fixes: bool
    arrived: bool
    gaps: list[list[int]]  # pairs of seconds from the start
    data: bytes
    ends: Ends | None = None  # of a track that was just made; a stored one's are in its data


def ends_of(points: Points) -> list[Ends]:
    """Each track's first and last point."""
    rows, starts = points
    firsts, lasts = (
        rows.take(at)[["t", "lon", "lat", "sog"]] for at in (starts[:-1], starts[1:] - 1)
    )
    return list(zip(firsts.tolist(), lasts.tolist(), strict=True))


def points_of(tracks: list[Track]) -> Points:
    starts = np.array([track.start for track in tracks], np.int64)
    counts = np.array([track.points for track in tracks], np.int64)
    return unpack([track.data for track in tracks], starts, counts)
