"""Where a vessel was at evenly spaced times. A time within a gap gets no position."""

import numpy as np
import pyproj

from model.arrays import owners_of, ranges
from pipeline.reports import UNAVAILABLE
from pipeline.routes import Routes

_WGS84 = pyproj.Geod(ellps="WGS84")
_TENTHS_OF_A_KNOT = 36_000 / 1852  # in a metre a second


def sampled(routes: Routes, every_s: int, from_t: int, to_t: int) -> Routes:
    """At the multiples of `every_s` since 1970, so that all vessels share the same times.

    A sample at a stored point is that point. Any other has its leg's speed and course, which agree
    with the positions, and no heading.
    """
    routes = routes.broken_at_gaps()
    here = routes.rows
    there = here.take(np.arange(len(here)) + routes.linked)
    first = -(-np.maximum(here["t"], from_t) // every_s)
    counts = np.maximum(np.minimum(there["t"] - routes.linked, to_t) // every_s - first + 1, 0)
    legs = owners_of(counts)
    rows = routes.on_legs(legs, every_s * ranges(first, counts))

    course, _, metres = _WGS84.inv(here["lon"], here["lat"], there["lon"], there["lat"])
    sog = np.rint(metres / np.maximum(there["t"] - here["t"], 1) * _TENTHS_OF_A_KNOT)
    rows["sog"] = np.where(routes.linked & (sog < 10_230), sog, UNAVAILABLE)[legs]
    rows["cog"] = np.where(sog > 0, np.rint(np.multiply(course, 10)) % 3600, UNAVAILABLE)[legs]
    at_point = (rows["t"] == here["t"][legs]) & ~routes.added[legs]
    rows[at_point] = here[legs[at_point]]

    tracks, lines = routes.tracks.copy(), routes.line_starts.searchsorted(legs, "right")
    tracks["fixes"] = False
    linked = np.diff(lines, append=-1) == 0
    return routes._replace(
        tracks=tracks,
        rows=rows,
        owners=routes.owners[legs],
        linked=linked,
        added=np.zeros_like(linked),
    )
