"""A track's points as bytes: quantised, differenced, variable-length. See docs/storage.md."""

import numpy as np

from model.arrays import Bytes, Ints, Rows
from model.kernels import int64, kernel
from model.paths import Choice, short_way
from pipeline.reports import UNAVAILABLE, UNITS_A_DEGREE
from pipeline.unpacking import FIELDS, LONGEST_NUMBER
from pipeline.windows import Windows


def pack(windows: Windows, choice: Choice) -> list[bytes]:
    data, starts = _pack(windows.reports, windows.starts, choice)
    whole, cuts = data.tobytes(), starts.tolist()
    return [whole[cuts[k] : cuts[k + 1]] for k in range(windows.size)]


@kernel
def _put(data: Bytes, at: int, value: int) -> int:
    """Zigzag, then seven bits a byte from the lowest, as Protocol Buffers writes a sint64."""
    value = value << 1 ^ value >> 63
    while value > 127:
        data[at] = value & 127 | 128
        value, at = value >> 7, at + 1
    data[at] = value
    return at + 1


@kernel
def _pack(reports: Rows, starts: Ints, choice: Choice) -> tuple[Bytes, Ints]:
    data = np.empty(LONGEST_NUMBER * (FIELDS * choice.kept.sum() + 2 * len(reports)), np.uint8)
    cuts = np.zeros(len(starts), np.int64)
    at = 0
    for w in range(len(starts) - 1):
        start_t = reports[starts[w]]["t"]
        previous = (start_t, 0, 0, 0, 0, 0)
        for i in range(starts[w], starts[w + 1]):
            if choice.kept[i]:
                lon = round(short_way(choice.x[i]) * UNITS_A_DEGREE)
                lat = round(min(max(choice.y[i], -90.0), 90.0) * UNITS_A_DEGREE)
                r = reports[i]
                if lon == -r["lon"] * UNITS_A_DEGREE and abs(r["lon"]) == 180:
                    lon = -lon  # the same meridian, as the report wrote it
                point = (
                    r["t"],
                    lon,
                    lat,
                    int64(r["sog"]),
                    int64(r["cog"]),
                    int64(r["heading"]),
                )
                for field in range(FIELDS):
                    at = _put(data, at, point[field] - previous[field])
                previous = point
        status, since_t = UNAVAILABLE, start_t
        for i in range(starts[w], starts[w + 1]):
            if reports[i]["status"] != status:
                status = int64(reports[i]["status"])
                at = _put(data, _put(data, at, reports[i]["t"] - since_t), status)
                since_t = reports[i]["t"]
        cuts[w + 1] = at
    return data[:at], cuts
