"""Where this worker stands in each partition of one assignment, and what it has missed."""

import asyncio
import logging
import time

from aiokafka import TopicPartition
from aiokafka.errors import CoordinatorLoadInProgressError, KafkaError

from worker import metrics
from worker.kafka.connection import Client
from worker.kafka.origins import Origin, origins_of
from worker.settings import Source

_PRIMING_RECORDS = 2000
_CHECK_S = 3
_ANSWER_S = 5

log = logging.getLogger(__name__)


class NewLogError(Exception):
    """These partitions no longer hold the log that was being read."""

    def __init__(self, partitions: set[int]) -> None:
        self.partitions = partitions


class Cursor:
    def __init__(self, consumer: Client) -> None:
        self._consumer = consumer
        self.partitions: list[TopicPartition] = sorted(consumer.assignment())
        self.resume_at: dict[int, int] = {}
        self.ends: dict[int, int] = {}  # when the assignment began
        self.next_offsets: dict[int, int] = {}
        self._origins: dict[int, Origin] = {}
        self._skips: list[tuple[int, int, int]] = []  # partition, from, to
        self._checked_at_s = time.monotonic()

    @property
    def is_at_ends(self) -> bool:
        return all(self.next_offsets[p] >= end for p, end in self.ends.items())

    async def rewind(self, admin: Client, source: Source, new_logs: set[int]) -> None:
        """Go to a little before each commit, so that the filter of echoes knows what it knew."""
        if not self.partitions:
            return
        consumer = self._consumer
        async with asyncio.timeout(_ANSWER_S):
            self._origins = await origins_of(consumer, self.partitions)
            ends = await consumer.end_offsets(self.partitions)
            commits = await admin.list_consumer_group_offsets(source.group, None, self.partitions)
        if len(commits) < len(self.partitions):
            raise CoordinatorLoadInProgressError
        for tp in self.partitions:
            p, origin, (offset, note) = tp.partition, self._origins[tp.partition], commits[tp]
            noted = Origin.noted(note)
            if offset > ends[tp] or (noted and not noted.could_become(origin)):
                new_logs = new_logs | {p}
            if offset < 0 or p in new_logs:
                offset = origin.offset
            self._skips.append((p, offset, origin.offset))
            self.resume_at[p], self.ends[p] = max(offset, origin.offset), ends[tp]
            self.next_offsets[p] = max(offset - _PRIMING_RECORDS, origin.offset)
            consumer.seek(tp, self.next_offsets[p])
        if new_logs:
            log.warning("The topic was made anew; reading %s from the start", sorted(new_logs))
        self._count_losses()

    def advance(self, partition: int, first: int, end: int, time_ms: int | None = None) -> None:
        """Note that the offsets from `first` up to `end` were read, the first having that time."""
        expected = self.next_offsets[partition]
        if first < expected:
            raise NewLogError({partition})
        if first > (needed := max(expected, self.resume_at[partition])):
            self._skips.append((partition, needed, first))
        if time_ms is not None and self._origins[partition] == Origin(first):
            self._origins[partition] = Origin(first, time_ms)
        self.next_offsets[partition] = end

    async def check(self, *, now: bool = False) -> None:
        """Every few seconds, see that the logs are still the same ones."""
        if not now and time.monotonic() - self._checked_at_s < _CHECK_S:
            return
        try:
            origins = await asyncio.wait_for(origins_of(self._consumer, self.partitions), _ANSWER_S)
        except (KafkaError, TimeoutError):
            return
        finally:
            self._checked_at_s = time.monotonic()
        if new := {p for p, origin in self._origins.items() if not origin.could_become(origins[p])}:
            raise NewLogError(new)
        self._origins = origins
        self._count_losses()

    def commits(self, offsets: dict[int, int]) -> dict[TopicPartition, tuple[int, str]]:
        notes = {p: origin.note for p, origin in self._origins.items()}
        return {tp: (offsets[tp.partition], notes[tp.partition]) for tp in self.partitions}

    def _count_losses(self) -> None:
        """Transactions and compaction leave holes too, but not before the log's beginning."""
        skips, self._skips = self._skips, []
        lost = sum(max(min(end, self._origins[p].offset) - first, 0) for p, first, end in skips)
        if lost:
            metrics.LOST_RECORDS.labels("retention").inc(lost)
            log.error(
                "Kafka's retention removed %d records that were not yet committed as stored. "
                "Raise the topic's retention.ms or retention.bytes.", lost,
            )  # fmt: skip
