"""The stages from records to closed windows, for all the partitions that this worker holds.

Each step yields the batches that fall due. They must all be stored before the next commit.
"""

import math
import time
from collections.abc import Callable, Iterator

from pipeline.batching import Batch
from pipeline.reports import Tally
from pipeline.stream import Stream, offsets_needed, partitions_ahead
from pipeline.times import Times
from pipeline.vessels import News, Vessels
from pipeline.windows import Windows
from worker import metrics
from worker.kafka.delivery import Delivery

_LONGEST_IDLE_S = 2  # a longer time between deliveries was the worker's pause, not the feed's


class Partitions:
    def __init__(
        self,
        max_window_s: int,
        memory_bytes: int,
        times: Times | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._times = times
        self._max_window_s, self._memory_bytes, self._clock = max_window_s, memory_bytes, clock
        self._streams: list[Stream] = []
        self._caught_up: frozenset[int] = frozenset()
        self._taken_at_s = 0.0
        self._vessels = Vessels()
        self._batch = Batch()
        self._unstored_t = math.inf
        metrics.UNSTORED_AGE.set_function(lambda: max(time.time() - self._unstored_t, 0))

    @property
    def ahead(self) -> set[int]:
        return partitions_ahead(self._streams)

    def take(self, delivery: Delivery) -> Iterator[Windows]:
        if delivery.assignment:
            # The log may no longer have what is open, and storing it is always harmless.
            yield from self.close_all()
            limits = self._max_window_s, self._memory_bytes
            self._streams = delivery.assignment.streams(*limits, self._times)
            self._caught_up = frozenset()
            metrics.PARTITIONS.set(len(delivery.assignment.resume_at))
        tally, now_s = Tally(), self._clock()
        idle_s, self._taken_at_s = min(now_s - self._taken_at_s, _LONGEST_IDLE_S), now_s
        for stream in self._streams:
            if (records := delivery.share_of(stream)) is not None:
                with metrics.timed("decode"):
                    reports, particulars = stream.decode(records, tally, delivery.caught_up)
                    self._vessels.described(particulars)
                yield from self._due(stream.add(reports, tally))
            if stream.partitions <= self._caught_up & delivery.caught_up:
                yield from self._due(stream.wait(idle_s, tally))
        self._caught_up = delivery.caught_up
        self._count(tally)
        all_read = all(stream.partitions <= delivery.caught_up for stream in self._streams)
        if all_read or self._batch.is_due(self._clock()):
            yield from self.waiting()

    def close_all(self) -> Iterator[Windows]:
        tally = Tally()
        for stream in self._streams:
            yield from self._due(stream.flush(tally))
        self._count(tally)

    def waiting(self) -> Iterator[Windows]:
        for windows in self._batch.take():
            metrics.count_batch(windows)
            yield windows

    def news(self) -> News:
        for stream in self._streams:
            self._vessels.moved(stream.windows.latest())
        return self._vessels.take()

    def ship_types(self, mmsis: list[int]) -> dict[int, int]:
        return self._vessels.ship_types(mmsis)

    def sample(self, reports: int) -> Windows:
        share = reports // max(len(self._streams), 1)
        return Windows.join([stream.windows.sample(share) for stream in self._streams])

    def survey(self) -> None:
        """The gauges that take a pass over all open windows, once what was waiting is stored."""
        held = [stream.windows for stream in self._streams]
        self._unstored_t = min((windows.oldest_t for windows in held), default=math.inf)
        metrics.VESSELS.set(sum(windows.vessels for windows in held))

    def needed_offsets(self) -> dict[int, int]:
        """What may be committed, once what is waiting and the news have been stored."""
        return offsets_needed(self._streams)

    def _due(self, closing: Iterator[Windows]) -> Iterator[Windows]:
        while True:
            with metrics.timed("windows"):
                windows = next(closing, None)
            if windows is None:
                return
            self._batch.add(windows, self._clock())
            self._vessels.moved(windows.lasts)
            metrics.count_closed(windows)
            self._unstored_t = windows.firsts["t"].astype(float).min(initial=self._unstored_t)
            if self._batch.is_due(self._clock()):
                yield from self.waiting()

    def _count(self, tally: Tally) -> None:
        metrics.count_lines(tally)
        metrics.OPEN_WINDOWS.set(sum(stream.windows.count for stream in self._streams))
        metrics.OPEN_REPORTS.set(sum(stream.windows.reports for stream in self._streams))
