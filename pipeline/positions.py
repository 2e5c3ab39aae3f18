"""Position messages to reports, in columns. A test holds this equal to pyais's own decoding."""

import numpy as np

from model.arrays import Bytes, Ints, Rows
from model.kernels import inner, int64, kernel
from pipeline.layouts import COG, HEADING, LAT, LAYOUTS, LON, MMSI, SOG, STATUS
from pipeline.reports import (
    AIRBORNE,
    COARSE,
    PRECISE,
    REPORT,
    UNAVAILABLE,
    UNITS_A_DEGREE,
    Fate,
    Tally,
    located,
)
from pipeline.scanning import digest
from pipeline.sentences import SIX_BITS, Sentences

_AIRCRAFT, _LONG_RANGE = 9, 27


def positions(messages: Sentences, tally: Tally) -> Rows:
    """The reports among whole messages. A message of another type is counted as OTHER."""
    reports, fates = _decode(messages.characters, messages.rows, LAYOUTS)
    tally.count(fates)
    return located(reports, tally)


def senders(messages: Sentences) -> Ints:
    """Each message's MMSI, or 0 if it is too short to have one."""
    return _senders(messages.characters, messages.rows, LAYOUTS)


@inner
def _field(text: Bytes, start: int, layouts: Ints, message_type: int, field: int) -> int:
    layout = layouts[np.uint64(message_type), field]
    first, width = layout[0], layout[1]
    if width == 0:
        return UNAVAILABLE
    value, i, end = 0, int64(np.uint32(first) // np.uint32(6)), first + width
    while 6 * i < end:
        value, i = value << 6 | int64(SIX_BITS[text[np.uint64(start + i)]]), i + 1
    value = value >> (6 * i - end) & (1 << width) - 1
    return int(value - (value >> (width - 1) & layout[2]) * (1 << width))


@inner
def _below(value: int, unavailable: int, scale: int) -> int:
    return value * scale if 0 <= value < unavailable else UNAVAILABLE


@kernel
def _decode(text: Bytes, messages: Rows, layouts: Ints) -> tuple[Rows, Ints]:
    reports = np.empty(len(messages), REPORT)
    fates = np.zeros(len(messages), np.int8)
    needed_bits = np.zeros(len(layouts), np.int64)
    for kind in range(len(layouts)):
        for field in range(STATUS + 1):
            ends_at = layouts[kind, field, 0] + layouts[kind, field, 1]
            needed_bits[kind] = max(needed_bits[kind], ends_at)
    count = 0
    for k, message in enumerate(messages):
        start, end = message["start"], message["end"]
        kind = SIX_BITS[text[start]] if end > start else 0
        if 6 * (end - start) - message["fill"] < needed_bits[kind]:
            fates[k] = Fate.CUT_PAYLOAD.value
        elif layouts[kind, LON, 1] == 0:
            fates[k] = Fate.OTHER.value
        else:
            report = reports[count]
            report["t"], report["offset"] = message["t"], message["offset"]
            # A repeater changes the repeat indicator, in the second character, and nothing else.
            report["digest"] = digest(text, start + 2, end) >> 16 | 1
            _fill_in(report, text, start, layouts, kind)
            count += 1
    return reports[:count], fates


@inner
def _fill_in(report: np.void, text: Bytes, start: int, layouts: Ints, kind: int) -> None:
    """Units and not-available values are those of ITU-R M.1371-5, annex 8."""
    sog, cog = _field(text, start, layouts, kind, SOG), _field(text, start, layouts, kind, COG)
    if kind == _LONG_RANGE:
        report["kind"], units = COARSE, 600
        report["sog"], report["cog"] = _below(sog, 63, 10), _below(cog, 360, 10)
    else:
        report["kind"], units = AIRBORNE if kind == _AIRCRAFT else PRECISE, UNITS_A_DEGREE
        report["sog"] = _below(sog, 1023, 10 if kind == _AIRCRAFT else 1)
        report["cog"] = _below(cog, 3600, 1)
    report["mmsi"] = _field(text, start, layouts, kind, MMSI)
    report["lon"] = _field(text, start, layouts, kind, LON) / units
    report["lat"] = _field(text, start, layouts, kind, LAT) / units
    report["heading"] = _below(_field(text, start, layouts, kind, HEADING), 360, 1)
    report["status"] = _below(_field(text, start, layouts, kind, STATUS), 15, 1)


@kernel
def _senders(text: Bytes, messages: Rows, layouts: Ints) -> Ints:
    mmsi = np.zeros(len(messages), np.int64)
    for k, message in enumerate(messages):
        if 6 * (message["end"] - message["start"]) >= layouts[0, MMSI, 0] + layouts[0, MMSI, 1]:
            mmsi[k] = _field(text, message["start"], layouts, 0, MMSI)
    return mmsi
