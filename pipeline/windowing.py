"""The open windows of one stream: its clock, and its cap on memory.

Whatever closes windows yields them a batch at a time, and must be run to its end. Until then they
stay in the pool, so closing all of them takes no more memory than holding them.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from model.arrays import Ints, Rows, starts_of
from model.kernels import kernel
from pipeline import sorting
from pipeline.batching import FULL_REPORTS, FULL_WINDOWS, batch_cuts
from pipeline.clock import EventClock
from pipeline.pool import REPORT_BYTES, SLOT, Pool, take_out
from pipeline.reports import Fate, Tally
from pipeline.windows import Closing, Windows

MEMORY_BYTES = 1_200_000_000
_SHARE_FOR_SLOTS = 0.1
_REPORTS_A_STEP = 16_384
_MOST_DRAWN = 64  # a sample of many short windows would cost more than its reports suggest


class OpenWindows:
    def __init__(self, max_window_s: int, memory_bytes: int = MEMORY_BYTES) -> None:
        self._max_window_s = max_window_s
        self._most_reports = int(memory_bytes * (1 - _SHARE_FOR_SLOTS)) // REPORT_BYTES
        self._most_windows = int(memory_bytes * _SHARE_FOR_SLOTS) // SLOT.itemsize
        self._pool = Pool.empty()
        self._clock = EventClock()
        self._sweep = np.zeros(1, sorting.SWEEP)
        self._now_t = 0.0
        self._idle_s = 0.0

    @property
    def count(self) -> int:
        return int(self._pool.counts["open"][0])

    @property
    def reports(self) -> int:
        return int(self._pool.counts["held"][0])

    @property
    def oldest_offset(self) -> int | None:
        slots = self._pool.used_slots
        return int(slots["offset"][slots["count"] > 0].min()) if self.count else None

    @property
    def oldest_t(self) -> float:
        slots = self._pool.used_slots
        return float(slots["first_t"][slots["count"] > 0].min()) if self.count else np.inf

    @property
    def vessels(self) -> int:
        slots = self._pool.used_slots
        mmsis = np.sort(slots["mmsi"][slots["count"] > 0])
        return int(np.count_nonzero(np.diff(mmsis, prepend=-1)))

    def sample(self, reports: int) -> Windows:
        """Copies of windows drawn at random, until they hold that many reports. They stay open."""
        slots, dice = self._pool.used_slots, np.random.default_rng(0)
        drawn = dice.choice(np.flatnonzero(slots["count"]), min(self.count, _MOST_DRAWN), False)
        drawn = drawn[: slots["count"][drawn].cumsum().searchsorted(reports) + 1]
        starts = starts_of(slots["count"][drawn])
        nodes = _nodes(self._pool.earlier, slots["tail"][drawn], starts)
        return Windows(self._pool.reports[nodes], starts, np.full(len(drawn), Closing.STOP.value))

    def add(self, reports: Rows, tally: Tally) -> Iterator[Windows]:
        """Take reports in the order that they were heard."""
        for first in range(0, len(reports), _REPORTS_A_STEP):
            some = reports[first : first + _REPORTS_A_STEP]
            self._pool.make_room_for(len(some))
            clock_t = self._clock.after_each(some["t"])
            self._now_t = float(clock_t[-1])
            closed, fates = sorting.add(
                self._pool, some, clock_t, self._idle_s, self._max_window_s, self._sweep[0]
            )
            tally.count(fates)
            yield from self._taken_out(closed, tally)
            if self.reports > self._most_reports or self.count > self._most_windows:
                closed = sorting.close_early(self._pool, self._oldest(), self._max_window_s)
                yield from self._taken_out(closed, tally)

    def wait(self, idle_s: float, tally: Tally) -> Iterator[Windows]:
        """Let wall time pass while nothing waits to be read."""
        self._idle_s += idle_s
        self._now_t += idle_s
        yield from self._swept(self._now_t, Closing.SILENCE, tally)

    def flush(self, tally: Tally) -> Iterator[Windows]:
        yield from self._swept(np.inf, Closing.STOP, tally)

    def latest(self) -> Rows:
        """The last report of each believable window that grew since the last call."""
        slots = self._pool.used_slots
        doubted = slots["outvoted"] & (slots["heard"] < sorting.CREDIBLE)
        grown = slots["unseen"] & (slots["count"] > 0) & ~doubted
        slots["unseen"] = False
        tails: Ints = slots["tail"][grown]
        return self._pool.reports[tails]

    def _oldest(self) -> Ints:
        """Enough windows to get under the cap, and some more, so that this is not needed often."""
        slots = self._pool.used_slots
        used = np.flatnonzero(slots["count"])
        order = used[np.lexsort((slots["first_t"][used], slots["offset"][used]))]
        reports = self.reports - self._most_reports + min(self._most_reports // 16, FULL_REPORTS)
        windows = self.count - self._most_windows + min(self._most_windows // 16, 8 * FULL_WINDOWS)
        return order[: max(int(slots["count"][order].cumsum().searchsorted(reports)) + 1, windows)]

    def _swept(self, now_t: float, closing: Closing, tally: Tally) -> Iterator[Windows]:
        settings = self._idle_s, self._max_window_s, closing.value
        return self._taken_out(sorting.close_silent(self._pool, now_t, *settings), tally)

    def _taken_out(self, closed: Ints, tally: Tally) -> Iterator[Windows]:
        if not len(closed):
            return
        for first, end in pairwise(batch_cuts(closed[:, 1])):
            tails, lengths, closings = closed[first:end].T.copy()
            starts = starts_of(lengths)
            windows = Windows(take_out(self._pool, tails, starts), starts, closings)
            jumps = np.repeat(closings == sorting.JUMP, lengths)
            coarse = sorting.coarse_among_precise(windows.reports, starts) & ~jumps
            tally.fates[Fate.JUMP] += int(jumps.sum())
            tally.fates[Fate.COARSE] += int(coarse.sum())
            yield windows.without(jumps | coarse)


@kernel
def _nodes(earlier: Ints, tails: Ints, starts: Ints) -> Ints:
    """The nodes of the lists that end at `tails`, end to end."""
    nodes = np.empty(starts[-1], np.int64)
    for w, node in enumerate(tails):
        for i in range(starts[w + 1] - 1, starts[w] - 1, -1):
            nodes[i], node = node, earlier[node]
    return nodes
