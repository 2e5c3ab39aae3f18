"""The error that the bound is about: from a report to the stored track at the report's own time."""

import numpy as np
import pyproj

from model.arrays import Floats, Ints, Rows
from model.kernels import kernel
from model.paths import metres_per_degree, short_way
from pipeline.unpacking import Points

ROUNDING_M = 0.135
"""The farthest that a position can be from the nearest one that AIS, and so a track, can state."""

_WGS84 = pyproj.Geod(ellps="WGS84")
_FLAT_LATITUDE = 85


def errors_m(reports: Rows, starts: Ints, points: Points, bound_m: float) -> Floats:
    """Measure each run of reports against its track. Times rise, and lie within the track's span.

    The tangent plane serves for errors well inside the bound. Near it, or near a pole, the
    distance is the WGS84 geodesic.
    """
    lon, lat, error_m = _interpolate(reports, starts, points)
    close = np.flatnonzero((error_m > 0.98 * bound_m) | (abs(lat) > _FLAT_LATITUDE))
    if len(close):
        error_m[close] = _WGS84.inv(
            reports["lon"][close], reports["lat"][close], lon[close], lat[close]
        )[2]
    return error_m


@kernel
def _interpolate(reports: Rows, starts: Ints, points: Points) -> tuple[Floats, Floats, Floats]:
    lon, lat, error_m = np.empty(len(reports)), np.empty(len(reports)), np.empty(len(reports))
    for k in range(len(starts) - 1):
        leg, last = points.starts[k], points.starts[k + 1] - 1
        for i in range(starts[k], starts[k + 1]):
            report = reports[i]
            while leg < last and points.rows[leg + 1]["t"] <= report["t"]:
                leg += 1
            a, b = points.rows[leg], points.rows[min(leg + 1, last)]
            share = (report["t"] - a["t"]) / max(b["t"] - a["t"], 1)
            lon[i] = a["lon"] + share * short_way(b["lon"] - a["lon"])
            lat[i] = a["lat"] + share * (b["lat"] - a["lat"])
            east, north = metres_per_degree(report["lat"])
            x, y = short_way(lon[i] - report["lon"]) * east, (lat[i] - report["lat"]) * north
            error_m[i] = np.sqrt(x * x + y * y)
    return lon, lat, error_m
