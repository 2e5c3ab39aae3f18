"""A partition's event time: the median of its latest reports, which no wrong minority can move."""

import numpy as np

from model.arrays import Ints
from model.kernels import kernel

WITNESSES = 31


class EventClock:
    def __init__(self) -> None:
        self._latest: Ints = np.empty(0, np.int64)

    def after_each(self, times: Ints) -> Ints:
        """What the clock shows after each of these reports."""
        known = len(self._latest)
        times = np.concatenate((self._latest, times))
        self._latest = times[-WITNESSES:].copy()
        return running_median(times)[known:]


@kernel
def running_median(times: Ints) -> Ints:
    """Of each time and the WITNESSES - 1 before it."""
    medians = np.empty(len(times), np.int64)
    ordered = np.empty(WITNESSES, np.int64)
    for k, t in enumerate(times):
        count, hole = min(k + 1, WITNESSES), 0
        if k < WITNESSES:
            hole = k
        else:
            while ordered[hole] != times[k - WITNESSES]:
                hole += 1
        while hole > 0 and ordered[hole - 1] > t:
            ordered[hole] = ordered[hole - 1]
            hole -= 1
        while hole < count - 1 and ordered[hole + 1] < t:
            ordered[hole] = ordered[hole + 1]
            hole += 1
        ordered[hole] = t
        medians[k] = ordered[(count - 1) // 2]
    return medians
