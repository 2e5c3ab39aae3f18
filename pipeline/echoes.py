"""Reject a payload that is heard again, as when several stations pick up one transmission."""

import numpy as np

from model.arrays import Ints, Rows
from model.kernels import int64, kernel
from pipeline.reports import Fate, Tally

_ECHO_S = 10
_SETS, _WAYS = 1 << 15, 8


class Echoes:
    """Remembers a partition's last 50,000 payloads, and most of four times as many, in 2 MB."""

    def __init__(self) -> None:
        self._heard = np.zeros((_SETS, _WAYS, 2), np.uint32)  # digest and time, newest first

    def first_heard(self, reports: Rows, tally: Tally) -> Rows:
        return tally.passed(reports, _fates(reports, self._heard))


@kernel
def _fates(reports: Rows, heard: Ints) -> Ints:
    fates = np.zeros(len(reports), np.int8)
    for k, report in enumerate(reports):
        digest, t = report["digest"], report["t"]
        if digest == 0:
            continue
        row = (int64(digest) >> 1 ^ report["mmsi"]) & (_SETS - 1)
        for way in range(_WAYS):
            if heard[row, way, 0] == digest and abs(int64(heard[row, way, 1]) - t) <= _ECHO_S:
                fates[k] = Fate.HEARD_AGAIN.value
                break
        else:
            for way in range(_WAYS - 1, 0, -1):
                heard[row, way, 0], heard[row, way, 1] = (
                    heard[row, way - 1, 0],
                    heard[row, way - 1, 1],
                )
            heard[row, 0, 0], heard[row, 0, 1] = digest, t
    return fates
