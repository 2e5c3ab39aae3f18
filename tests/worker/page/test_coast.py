import math
import re

import pytest
from matplotlib.path import Path

from worker.page.coast import tile


def is_land(lon, lat, z):
    x = (lon / 360 + 0.5) * 2**z
    y = (0.5 - math.asinh(math.tan(math.radians(lat))) / math.tau) * 2**z
    land = False
    for look, path in re.findall(r'class="(land|water)" d="(.*?)"', tile(z, int(x), int(y))):
        for ring in path.split("M")[1:]:
            numbers = list(map(int, ring.split()))
            corners = list(zip(numbers[::2], numbers[1::2], strict=True))
            if Path(corners).contains_point((x % 1 * 1024, y % 1 * 1024)):
                land = look == "land"
    return land


@pytest.mark.parametrize("z", [3, 6, 12, 18])
def test_land_and_water_are_where_they_belong_at_every_zoom(z):
    paris, chukotka, antarctica = (2.35, 48.86), (-178.0, 67.5), (0.0, -80.0)
    north_sea, lake_superior = (3.0, 56.0), (-87.5, 47.7)
    assert all(is_land(*place, z) for place in (paris, chukotka, antarctica))
    assert not any(is_land(*place, z) for place in (north_sea, lake_superior))
