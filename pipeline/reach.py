"""Whether two fixes can be one vessel's. The limits are generous, to spare good reports."""

import numpy as np

from model.kernels import kernel
from model.paths import short_way
from pipeline.reports import AIRBORNE

SILENCE_S = 30 * 60

_KNOT_M_PER_S = 1852 / 3600
_SHIP_KNOTS, _AIRCRAFT_KNOTS = 100, 1000
_FAST_SOG = 600  # tenths of a knot
_SLACK_M = 400  # coarse fixes and poor GPS
_SLACK_S = 4  # stations stamp a report some time after its fix
_METRES_A_DEGREE = 111_195


@kernel
def distance_m(lon: float, lat: float, other_lon: float, other_lat: float) -> float:
    """Haversine, or its flat limit for fixes close together."""
    dx, dy = np.radians(short_way(lon - other_lon)), np.radians(lat - other_lat)
    if abs(dx) + abs(dy) < 0.01:
        angle = np.sqrt((dx * np.cos(np.radians(lat))) ** 2 + dy * dy)
    else:
        across = np.cos(np.radians(lat)) * np.cos(np.radians(other_lat)) * np.sin(dx / 2) ** 2
        angle = 2 * np.arcsin(min(np.sqrt(np.sin(dy / 2) ** 2 + across), 1.0))
    return float(np.degrees(angle) * _METRES_A_DEGREE)


@kernel
def reach_m(seconds: int, mmsi: int, sog: int, kind: int) -> float:
    """How far a vessel can get. Rescue aircraft have MMSIs 111MIDxxx (ITU-R M.585)."""
    flies = kind == AIRBORNE or mmsi // 1_000_000 == 111 or sog >= _FAST_SOG
    knots = _AIRCRAFT_KNOTS if flies else _SHIP_KNOTS
    return _SLACK_M + knots * _KNOT_M_PER_S * (abs(seconds) + _SLACK_S)
