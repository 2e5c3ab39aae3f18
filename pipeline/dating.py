"""The time of a sentence that has none in a tag block. The first of these that there is:

1. that of the `$PGHP` sentence, or the lone tag block, just before it;
2. one written before or after it on its line;
3. that of the last GPS sentence, as in a boat's own log;
4. its record's.
"""

import numpy as np

from model.arrays import Bytes, Ints, Rows
from model.kernels import inner, int64, kernel
from pipeline.reports import LAST_TIME, NO_TIME
from pipeline.scanning import digest, find, number
from pipeline.stamps import time_in
from pipeline.times import Times

_COMMA, _DOT, _VOID, _P = b",.VP"
_PGHP, _RMC, _ZDA, _GGA = (int.from_bytes(name) for name in (b"GHP", b"RMC", b"ZDA", b"GGA"))
_GPS_LASTS_LINES = 1000
_DAY_S = 86_400

_CLOCKS = np.dtype(
    [
        ("next_t", np.int64),  # for the next message alone
        ("next_station", np.int64),
        ("gps_t", np.int64),
        ("gps_lines", np.int64),  # how many more it may date
        ("by_record", np.bool_),
        ("trusts_gps", np.bool_),
    ],
    align=True,
)


class Dating:
    def __init__(
        self, times: Times | None = None, *, one_log: bool = False, live: bool = False
    ) -> None:
        """Records stand alone unless they are `one_log`. A `live` one takes no time from GPS."""
        self.times = times or Times()
        self.clocks = np.array([(NO_TIME, 0, NO_TIME, 0, not one_log, not live)], _CLOCKS)

    def read_stamps(self, text: bytes, rows: Rows, stamps: Ints) -> None:
        """Each stamp is a row, and where the text before and after its sentence begins and ends."""
        if not len(stamps):
            return
        spelt: dict[str, int] = {}
        which, last, index = [], b"", 0
        for a, b, c, d in stamps[:, 1:].tolist():
            if (around := text[a:b] + b" ~ " + text[c:d]) != last:
                last, index = (
                    around,
                    spelt.setdefault(time_in(around.decode("latin-1")), len(spelt)),
                )
            which.append(index)
        t = self.times(list(spelt), np.array(which))
        dated = stamps[t != NO_TIME, 0]
        rows["t"][dated], rows["dated"][dated] = t[t != NO_TIME], True


@inner
def begin_record(clocks: np.void) -> None:
    if clocks["by_record"]:
        clocks["next_t"], clocks["gps_lines"] = NO_TIME, 0


@inner
def date(row: np.void, record_t: int, clocks: np.void) -> bool:
    """Give a sentence its time. Return whether a time on its line would be a better one."""
    if row["t"] == NO_TIME and clocks["next_t"] != NO_TIME:
        row["t"], row["station"] = clocks["next_t"], row["station"] or clocks["next_station"]
    if row["part"] == row["parts"]:
        clocks["next_t"] = NO_TIME
    row["dated"] = row["t"] != NO_TIME
    if row["dated"]:
        return False
    clocks["gps_lines"] -= 1
    row["dated"] = clocks["trusts_gps"] and clocks["gps_lines"] >= 0
    row["t"] = clocks["gps_t"] if row["dated"] else record_t
    return True


@kernel
def note(text: Bytes, at: int, end: int, clocks: np.void) -> None:
    """Set the clocks by a sound sentence that is not AIS, from any talker."""
    name = find(text, at, end, _COMMA)
    if name - at != (5 if text[at + 1] == _P else 6):  # $PGRMC is no RMC
        return
    kind = int64(text[name - 3]) << 16 | int64(text[name - 2]) << 8 | int64(text[name - 1])
    if kind == _PGHP and _whole(text, at, end, 1) == 1:  # Gatehouse: year to second, then station
        year, month, day = (
            _whole(text, at, end, 2),
            _whole(text, at, end, 3),
            _whole(text, at, end, 4),
        )
        hour, minute = _whole(text, at, end, 5), _whole(text, at, end, 6)
        of_day = hour * 10_000 + minute * 100 + _whole(text, at, end, 7)
        clocks["next_t"] = _seconds(year, month, day, of_day)
        clocks["next_station"] = digest(text, *_field(text, at, end, 11))
    elif kind in (_RMC, _ZDA, _GGA):
        clocks["gps_t"] = _gps_time(
            text, at, end, kind, clocks["gps_t"] if clocks["gps_lines"] > 0 else NO_TIME
        )
        clocks["gps_lines"] = _GPS_LASTS_LINES * (clocks["gps_t"] != NO_TIME)


@kernel
def _gps_time(text: Bytes, at: int, end: int, kind: int, last_t: int) -> int:
    of_day = _whole(text, at, end, 1)
    if kind == _ZDA:
        year, month, day = (
            _whole(text, at, end, 4),
            _whole(text, at, end, 3),
            _whole(text, at, end, 2),
        )
        return _seconds(year, month, day, of_day)
    if kind == _RMC and text[_field(text, at, end, 2)[0]] != _VOID:
        ddmmyy = _whole(text, at, end, 9)
        return _seconds(2000 + ddmmyy % 100, ddmmyy // 100 % 100, ddmmyy // 10_000, of_day)
    # GGA has no date, and one with no fix may be years out: the day is the one nearest the last.
    t = _seconds(1970, 1, 2, of_day)
    if t == NO_TIME or last_t == NO_TIME:
        return NO_TIME
    return min(last_t + (t - last_t + _DAY_S // 2) % _DAY_S - _DAY_S // 2, LAST_TIME)


@kernel
def _field(text: Bytes, at: int, end: int, index: int) -> tuple[int, int]:
    for _ in range(index):
        at = min(find(text, at, end, _COMMA) + 1, end)
    return at, find(text, at, end, _COMMA)


@kernel
def _whole(text: Bytes, at: int, end: int, index: int) -> int:
    at, end = _field(text, at, end, index)
    return number(text, at, find(text, at, min(end, at + 9), _DOT))


@kernel
def _seconds(year: int, month: int, day: int, hhmmss: int) -> int:
    hour, minute, second = hhmmss // 10_000, hhmmss // 100 % 100, hhmmss % 100
    sound = 1970 <= year <= 2105 and 1 <= month <= 12 and 1 <= day <= 31
    if not (sound and 0 <= hour < 24 and minute < 60 and second <= 60):
        return NO_TIME
    year, month = year - (month < 3), (month + 9) % 12  # from March, so a leap day comes last
    days = (
        365 * year + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + day - 719_469
    )
    return ((days * 24 + hour) * 60 + minute) * 60 + second
