"""Which window a report joins, and when a window closes. Nothing here depends on batching.

A report joins the nearest window of its MMSI that it can have come from, or else opens another.
So a twin gets a window of its own, and so does a jump; the jump's stays tiny beside the window that
it contradicts, and is rejected when it closes.

Closed windows are returned as rows of their last node, their length and their Closing, or JUMP.
"""

import numpy as np

from model.arrays import Flags, Ints, Rows
from model.kernels import inner, int64, kernel
from pipeline.pool import (
    NONE,
    Pool,
    bucket_of,
    detach,
    insert,
    neighbours,
    open_slot,
)
from pipeline.reach import SILENCE_S, distance_m, reach_m
from pipeline.reports import COARSE, Fate
from pipeline.tracks import GAP_S
from pipeline.windows import Closing

MOST_REPORTS = 100_000
"""In one window; it keeps a document far below MongoDB's 16 MB."""

_MOST_WINDOWS = 16  # open for one MMSI
CREDIBLE = 3  # reports that agree
_LATE_S = 30  # how long a window past its age waits for stragglers
_SWEEP_S = 60
_MOORED = 5
_UNDER_WAY_SOG, _STOPPED_SOG = 20, 5  # tenths of a knot
JUMP = -1  # in place of a Closing

SWEEP = np.dtype([("t", np.int64), ("reports_since", np.int64)])
_Closed = list[tuple[int, int, int]]  # last node, count, Closing


@kernel
def add(
    pool: Pool, reports: Rows, clock_t: Ints, idle_s: float, max_window_s: int, sweep: np.void
) -> tuple[Ints, Ints]:
    closed = [(0, 0, 0)][:0]
    fates = np.zeros(len(reports), np.int8)
    for k, report in enumerate(reports):
        index, before, after = _nearest_window(pool, report)
        if index == NONE:
            _make_way(pool, report["mmsi"], max_window_s, closed)
            index = open_slot(pool, report["mmsi"])
        if before != NONE and pool.reports[before]["t"] == report["t"]:
            fates[k] = _settle_same_second(pool, before, report).value
            continue
        insert(pool, index, report, before, after)
        slot = pool.slots[index]
        slot["grew_t"], slot["grew_idle_s"], slot["unseen"] = clock_t[k], idle_s, True
        _outvote_rivals(pool, index, report["t"])
        if after == NONE and _arrives(slot, report):
            _close(pool, index, max_window_s, Closing.ARRIVAL.value, closed)
        elif slot["count"] >= MOST_REPORTS:
            _close_part(
                pool,
                index,
                pool.reports[pool.earlier[slot["tail"]]]["t"],
                Closing.SIZE.value,
                closed,
            )
        elif slot["last_t"] - slot["first_t"] >= _patience_s(max_window_s):
            _close_part(pool, index, slot["first_t"] + max_window_s - 1, Closing.AGE.value, closed)
        # A sweep visits every slot, so it waits for enough reports to pay for it.
        sweep["reports_since"] += 1
        paid_for = 8 * sweep["reports_since"] >= pool.counts[0]["slots"]
        if paid_for and abs(clock_t[k] - sweep["t"]) >= _SWEEP_S:
            sweep["t"], sweep["reports_since"] = clock_t[k], 0
            _close_silent(
                pool, float(clock_t[k]), idle_s, max_window_s, Closing.SILENCE.value, closed
            )
    return _table(closed), fates


@inner
def _patience_s(max_window_s: int) -> int:
    return max_window_s + min(_LATE_S, max_window_s)


@inner
def _meets(slot: np.void, mmsi: int, t: int) -> bool:
    """Whether a window is this MMSI's, and no silence parts it from the time."""
    return bool(
        slot["mmsi"] == mmsi and slot["first_t"] - SILENCE_S < t < slot["last_t"] + SILENCE_S
    )


@inner
def _nearest_window(pool: Pool, report: np.void) -> tuple[int, int, int]:
    """The window that a report belongs in, and its neighbours there; NONE for each if no window."""
    mmsi, t = report["mmsi"], report["t"]
    found, least_m = (NONE, NONE, NONE), np.inf
    index = int64(pool.buckets[bucket_of(mmsi)])
    while index != NONE:
        if _meets(pool.slots[index], mmsi, t):
            before, after = neighbours(pool, index, t)
            closer = before
            if before == NONE or (
                after != NONE and pool.reports[after]["t"] - t < t - pool.reports[before]["t"]
            ):
                closer = after
            other = pool.reports[closer]
            apart_m = distance_m(report["lon"], report["lat"], other["lon"], other["lat"])
            sog = max(report["sog"], other["sog"])
            if apart_m < least_m and apart_m <= reach_m(t - other["t"], mmsi, sog, report["kind"]):
                found, least_m = (index, before, after), apart_m
        index = pool.slots[index]["next"]
    return found


@inner
def _settle_same_second(pool: Pool, node: int, report: np.void) -> Fate:
    """The first report of a second stands, unless it is coarse and the second is not."""
    if pool.reports[node]["kind"] != COARSE or report["kind"] == COARSE:
        return Fate.SAME_SECOND
    pool.reports[node] = report
    return Fate.COARSE


@inner
def _outvote_rivals(pool: Pool, index: int, t: int) -> None:
    """Of two windows of one MMSI at one time, mark each whose rival is credible."""
    slot = pool.slots[index]
    other = int64(pool.buckets[bucket_of(slot["mmsi"])])
    while other != NONE:
        rival = pool.slots[other]
        if other != index and _meets(rival, slot["mmsi"], t):
            rival["outvoted"] |= slot["heard"] >= CREDIBLE
            slot["outvoted"] |= rival["heard"] >= CREDIBLE
        other = rival["next"]


@inner
def _arrives(slot: np.void, report: np.void) -> bool:
    """Under way, then moored. Crews forget the status, so the speed must agree with it."""
    if report["status"] != _MOORED:
        slot["under_way"] |= report["sog"] >= _UNDER_WAY_SOG
        return False
    return bool(slot["under_way"] and report["sog"] <= _STOPPED_SOG)


@kernel
def _make_way(pool: Pool, mmsi: int, max_window_s: int, closed: _Closed) -> None:
    """If an MMSI has all the windows that it may, close the one that has heard least."""
    count, least = 0, NONE
    index = int64(pool.buckets[bucket_of(mmsi)])
    while index != NONE:
        if pool.slots[index]["mmsi"] == mmsi:
            count += 1
            if least == NONE or pool.slots[index]["heard"] <= pool.slots[least]["heard"]:
                least = index
        index = pool.slots[index]["next"]
    if count >= _MOST_WINDOWS:
        _close(pool, least, max_window_s, Closing.SIZE.value, closed)


@kernel
def _close_part(pool: Pool, index: int, until_t: int, closing: int, closed: _Closed) -> None:
    slot = pool.slots[index]
    jump = slot["outvoted"] and slot["heard"] < CREDIBLE
    tail, count = detach(pool, index, until_t)
    closed.append((tail, count, JUMP if jump else closing))


@kernel
def _close(pool: Pool, index: int, max_window_s: int, closing: int, closed: _Closed) -> None:
    slot = pool.slots[index]
    while slot["last_t"] - slot["first_t"] >= max_window_s:
        _close_part(pool, index, slot["first_t"] + max_window_s - 1, Closing.AGE.value, closed)
    _close_part(pool, index, slot["last_t"], closing, closed)


@kernel
def _close_silent(
    pool: Pool, now_t: float, idle_s: float, max_window_s: int, closing: int, closed: _Closed
) -> None:
    """A window from the future is never left behind by the clock, so idle time closes it too."""
    # The clock is a median of reports that may be late, so a quiet window waits twice as long.
    patience_s = 2 * _patience_s(max_window_s) - max_window_s
    for index in range(pool.counts[0]["slots"]):
        slot = pool.slots[index]
        silence_s = max(now_t - max(slot["last_t"], slot["grew_t"]), idle_s - slot["grew_idle_s"])
        if slot["count"] and silence_s >= SILENCE_S:
            _close(pool, index, max_window_s, closing, closed)
        elif slot["count"] and slot["last_t"] - slot["first_t"] + silence_s >= patience_s:
            _close(pool, index, max_window_s, Closing.AGE.value, closed)


@kernel
def close_silent(pool: Pool, now_t: float, idle_s: float, max_window_s: int, closing: int) -> Ints:
    closed = [(0, 0, 0)][:0]
    _close_silent(pool, now_t, idle_s, max_window_s, closing, closed)
    return _table(closed)


@kernel
def close_early(pool: Pool, indices: Ints, max_window_s: int) -> Ints:
    closed = [(0, 0, 0)][:0]
    for index in indices:
        _close(pool, index, max_window_s, Closing.MEMORY.value, closed)
    return _table(closed)


@kernel
def _table(closed: _Closed) -> Ints:
    table = np.empty((len(closed), 3), np.int64)
    for k, row in enumerate(closed):
        table[k, 0], table[k, 1], table[k, 2] = row
    return table


@kernel
def coarse_among_precise(reports: Rows, starts: Ints) -> Flags:
    """Type 27 is rounded to 185 m: it may fill a gap, but must not bend a precise track."""
    needless = np.zeros(len(reports), np.bool_)
    for w in range(len(starts) - 1):
        first, last = starts[w], starts[w + 1] - 1
        for begin, end, step in ((first, last + 1, 1), (last, first - 1, -1)):
            precise_t = -GAP_S - 1
            for i in range(begin, end, step):
                if reports[i]["kind"] != COARSE:
                    precise_t = reports[i]["t"]
                elif abs(reports[i]["t"] - precise_t) <= GAP_S:
                    needless[i] = True
    return needless
