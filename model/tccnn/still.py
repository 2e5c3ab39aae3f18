"""Ships that go nowhere: they need no search, and their track must not move."""

import numpy as np

from model.arrays import Flags
from model.kernels import kernel
from model.paths import Choice, Paths

_DRIFT_M_PER_S = 0.1


@kernel
def hold_still(paths: Paths, choice: Choice, radius_m: float) -> Flags:
    """Find the windows that make no way and stay within the radius of their mean position.

    Both of their ends are moved to that position.
    """
    starts, t, x, y, east, north = paths
    still = np.zeros(len(starts) - 1, np.bool_)
    for w in range(len(still)):
        first, last = starts[w], starts[w + 1] - 1
        way_m = np.hypot((x[last] - x[first]) * east[last], (y[last] - y[first]) * north[last])
        if way_m > _DRIFT_M_PER_S * (t[last] - t[first]):
            continue
        mean_x, mean_y = x[first : last + 1].mean(), y[first : last + 1].mean()
        for i in range(first, last + 1):
            if ((x[i] - mean_x) * east[i]) ** 2 + ((y[i] - mean_y) * north[i]) ** 2 > radius_m**2:
                break
        else:
            still[w] = True
            choice.x[first] = choice.x[last] = mean_x
            choice.y[first] = choice.y[last] = mean_y
    return still
