"""Phase 2: the four features of a report, normalised."""

import numpy as np

from model.arrays import Floats, Ints
from model.kernels import kernel
from model.paths import Paths

FEATURES = 4


@kernel
def features(paths: Paths, reports: Ints, sed_m: Floats, tolerance_m: float) -> Floats:
    """[report, (SED, deflection, time step, speed step)] for reports inside their windows.

    The paper does not give its normalisation. Here the SED is in units of the tolerance, which
    lets one network serve every `--max-error`, and the unbounded features are logarithms.
    """
    _, t, x, y, east, north = paths
    rows = np.empty((len(reports), FEATURES), np.float32)
    for k, i in enumerate(reports):
        back = complex((x[i] - x[i - 1]) * east[i], (y[i] - y[i - 1]) * north[i])
        on = complex((x[i + 1] - x[i]) * east[i], (y[i + 1] - y[i]) * north[i])
        turn = on * back.conjugate()
        speed_step = abs(on) / (t[i + 1] - t[i]) - abs(back) / (t[i] - t[i - 1])
        rows[k, 0] = np.log1p(min(sed_m[k] / tolerance_m, 20.0))
        rows[k, 1] = abs(np.arctan2(turn.imag, turn.real)) / np.pi if abs(turn) > 0 else 0.0
        rows[k, 2] = np.log1p(t[i + 1] - t[i - 1]) / 8
        rows[k, 3] = np.log1p(abs(speed_step))
    return rows
