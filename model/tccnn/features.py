"""What the network sees of each report, in units of the bound and in the ship's own frame.

Looking along a window is a shifted view times a mask, never a gather, and nothing crosses a
window's ends: a report's features do not depend on its neighbours in the batch.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from model.arrays import Floats
from model.kernels import kernel
from model.paths import Paths

_SPANS = (1, 4, 16, 64)
_REACH = max(_SPANS)
FEATURES = 4 * len(_SPANS) + 6


@kernel
def laid_flat(paths: Paths, radius_m: float) -> Floats:
    """[side, (x, y, t, reports), report]: the way since the window's start, and to its end.

    Windows lie end to end. Each has its own origin, so single precision is enough.
    """
    starts, t, x, y, east, north = paths
    flat = np.empty((2, 4, len(t)), np.float32)
    for w in range(len(starts) - 1):
        first, last, way_x, way_y = starts[w], starts[w + 1] - 1, 0.0, 0.0
        for i in range(first, last + 1):
            at, before = np.uint64(i), np.uint64(max(i - 1, first))
            way_x += (x[at] - x[before]) * east[at] * (1 / radius_m)
            way_y += (y[at] - y[before]) * north[at] * (1 / radius_m)
            flat[0, 0, at], flat[0, 1, at] = way_x, way_y
            flat[0, 2, at], flat[0, 3, at] = t[at] - t[first], i - first
        for k in range(4):
            whole = flat[0, k, last]
            for i in range(first, last + 1):
                flat[1, k, np.uint64(i)] = whole - flat[0, k, np.uint64(i)]
    return flat


def goes_on(flat: Tensor, span: int) -> Tensor:
    """1 where the report `span` later is in the same window, and else 0."""
    return (flat[1, 3] - (span - 1)).clamp_(0, 1)


@torch.no_grad()
def features(flat: Tensor) -> tuple[Tensor, Tensor]:
    """Return [feature, report], and each report's direction of travel as [(cos, sin), report].

    For each span s there is the SED vector at j over j ± s, and that at j + s. Then come the
    displacement to j + 4, both time steps, the deflection and the change of speed.
    """
    count = flat.shape[2]
    vectors = flat.new_zeros(2, 2 * len(_SPANS) + 1, count)
    since, until = flat[:, :3]
    before, after = pad(flat[:, :3], (_REACH, _REACH))
    for k, span in enumerate(_SPANS):
        came, goes = (flat[:, 3] - (span - 1)).clamp_(0, 1)
        back = torch.addcmul(since, before.narrow(1, _REACH - span, count), came, value=-1)
        on = torch.addcmul(until, after.narrow(1, _REACH + span, count), goes, value=-1)
        chord = back + on
        share = back[2] / chord[2].clamp_(min=1)
        sed = torch.addcmul(back[:2], chord[:2], share, value=-1, out=vectors[:, 2 * k])
        torch.mul(sed[:, span:], goes[:-span], out=vectors[:, 2 * k + 1, :-span])
        if k == 0:
            steps, heading = _steps(back, on), _direction(chord[:2])
        if k == 1:
            vectors[:, -1] = on[:2]
    x, y = vectors
    vectors.mul_((x * x).addcmul_(y, y).add_(4).rsqrt_())
    cos, sin = 2 * heading
    seen = flat.new_empty(FEATURES, count)
    along, across, rest = torch.split(seen, [len(x), len(x), len(steps)])
    torch.mul(x, cos, out=along).addcmul_(y, sin)
    torch.mul(y, cos, out=across).addcmul_(x, sin, value=-1)
    torch.stack(steps, out=rest)
    return seen, heading


def _length(vector: Tensor) -> Tensor:
    return torch.addcmul(vector[0] * vector[0], vector[1], vector[1]).sqrt_()


def _direction(vector: Tensor) -> Tensor:
    """A unit vector; east where the ship did not move."""
    vector[0] += 1e-6
    return vector / _length(vector).clamp_(min=1e-9)


def _steps(back: Tensor, on: Tensor) -> list[Tensor]:
    back_m, on_m = _length(back), _length(on)
    back_s, on_s = back[2].clamp(min=1), on[2].clamp(min=1)
    sine = torch.addcmul(back[0] * on[1], back[1], on[0], value=-1) / (back_m * on_m).add_(1e-4)
    gained = (on_m / on_s - back_m / back_s).mul_(torch.minimum(back_s, on_s))
    gained.div_(gained.abs().add_(2))
    return [back_s.log_().mul_(0.5).sub_(1.5), on_s.log_().mul_(0.5).sub_(1.5), sine, gained]
