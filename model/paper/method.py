"""`--method paper`: the five phases. It has no error bound of its own."""

import numpy as np
import torch

from model.arrays import Flags, Floats, Ints
from model.errors import NotANumberError
from model.kernels import kernel
from model.paper.features import features
from model.paper.mercator import mercator
from model.paper.network import FEATURE_POINT, PointClassifier
from model.paper.reduction import reduce_error
from model.paths import Choice, Paths, farthest


class Paper:
    def __init__(self, network: PointClassifier) -> None:
        self._network = network

    def __call__(self, paths: Paths, tolerance_m: float) -> Choice:
        plane = mercator(paths)
        kept = self._split(plane, tolerance_m)
        reduce_error(plane, kept)
        return Choice.of_fixes(paths, kept)

    def classify(self, rows: Floats) -> Flags:
        """Which rows of features are those of feature points."""
        device = next(self._network.parameters()).device
        with torch.inference_mode():
            logits: Floats = self._network(torch.from_numpy(rows).to(device)).cpu().numpy()
        if np.isnan(logits).any():
            raise NotANumberError
        return np.asarray(logits.argmax(1) == FEATURE_POINT)

    def _split(self, plane: Paths, tolerance_m: float) -> Flags:
        """Phase 4, Algorithm 1, for all the sub-tracks of one depth in a call of the network.

        The threshold is the largest SED of a point classed redundant, and a sub-track is split at
        its farthest point if that is over the threshold. That holds just when the farthest point
        is classed as a feature point, so no other point's class is needed.
        """
        kept = plane.ends()
        a, b = plane.starts[:-1], plane.starts[1:] - 1
        while (inner := b - a > 1).any():
            a, b = a[inner], b[inner]
            split, sed_m = _farthest_of_each(plane, a, b)
            taken = self.classify(features(plane, split, sed_m, tolerance_m)) & (sed_m > 0)
            kept[split[taken]] = True
            a, b = np.append(a[taken], split[taken]), np.append(split[taken], b[taken])
        return kept


@kernel
def _farthest_of_each(plane: Paths, a: Ints, b: Ints) -> tuple[Ints, Floats]:
    split, sed_m = np.empty(len(a), np.int64), np.empty(len(a))
    for k in range(len(a)):
        split[k], sed_m[k] = farthest(plane, a[k], b[k], True)
    return split, sed_m
