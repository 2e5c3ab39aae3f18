"""Fetch the records that are there, and turn them into columns."""

import asyncio
import logging
import time
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
from aiokafka import TopicPartition
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.errors import CorruptRecordException

from pipeline.framing import Records
from pipeline.reports import LAST_TIME, NO_TIME
from worker import metrics
from worker.kafka.connection import Client
from worker.kafka.cursor import Cursor

TICK_S = 0.5
_GATHERING_S = 0.8  # a delivery costs as much as a thousand lines
_RECORDS_A_CALL = 1000
_FULL_BYTES = 1 << 22
_KEYS_A_CALL = 4

log = logging.getLogger(__name__)

# aiokafka copies each compiled record into a dataclass, which takes a third of a worker's time. The
# compiled one has the four fields that are read here. If this hook goes, the copy just comes back.
PartitionRecords._consumer_record = staticmethod(lambda _, record: record)


class Fetch:
    """The records of one delivery."""

    def __init__(self, consumer: Client, cursor: Cursor) -> None:
        self._consumer, self._cursor = consumer, cursor
        self._columns: defaultdict[int, tuple[list[bytes], list[int], list[int]]]
        self._columns = defaultdict(lambda: ([], [], []))
        self._bytes = self._count = 0
        self._until_s = time.monotonic() + _GATHERING_S
        self.keyed_texts: list[tuple[bytes | None, bytes]] = []  # a sample

    async def fill(self, *, draining: bool) -> dict[int, Records]:
        try:
            while self._bytes < _FULL_BYTES:
                left_s = max(self._until_s - time.monotonic(), 0)
                room = (_FULL_BYTES - self._bytes) * self._count // (self._bytes + 1) + 16
                found = await self._take(
                    timeout_ms=left_s * 1000, max_records=min(room, _RECORDS_A_CALL)
                )
                if not (left_s or found) or time.monotonic() > self._until_s + TICK_S:
                    break
                if draining and self._count and self._cursor.is_at_ends:
                    break
        except CorruptRecordException:
            await self._step_over_damage()
        with suppress(TimeoutError):  # it has no position while it looks for a log's beginning
            await asyncio.wait_for(self._note_positions(), TICK_S)
        return {p: _records(*columns) for p, columns in self._columns.items()}

    async def _take(self, *partitions: TopicPartition, **limits: float) -> bool:
        fetched: dict[TopicPartition, list[Any]] = await self._consumer.getmany(
            *partitions, **limits
        )
        for tp, records in fetched.items():
            if tp not in self._cursor.partitions:  # of the next assignment, which will rewind
                continue
            first, last = records[0], records[-1]
            self._cursor.advance(tp.partition, first.offset, last.offset + 1, first.timestamp)
            texts, times_ms, offsets = self._columns[tp.partition]
            texts += (values := [record.value or b"" for record in records])
            times_ms += [record.timestamp or 0 for record in records]
            offsets += [record.offset for record in records]
            self._bytes += sum(map(len, values)) + len(values)
            self._count += len(values)
            sample = records[:: len(records) // _KEYS_A_CALL + 1]
            self.keyed_texts += [(record.key, record.value or b"") for record in sample]
        await asyncio.sleep(0)  # getmany does not yield while it has records
        return bool(fetched)

    async def _note_positions(self) -> None:
        """The consumer also moves with no record to show: past markers, and past what is gone."""
        for tp in self._cursor.partitions:
            position = await self._consumer.position(tp)
            self._cursor.advance(tp.partition, position, position)

    async def _step_over_damage(self) -> None:
        """aiokafka drops the sound records of a call that meets a damaged one, so go one by one."""
        offsets = self._cursor.next_offsets
        for tp in self._cursor.partitions:
            self._consumer.seek(tp, offsets[tp.partition])
        for tp in set(self._cursor.partitions) - self._consumer.paused():
            until_s = time.monotonic() + 4 * TICK_S
            while time.monotonic() < until_s and offsets[tp.partition] < (
                self._consumer.highwater(tp) or 0
            ):
                try:
                    await self._take(tp, timeout_ms=1000 * TICK_S, max_records=1)
                except CorruptRecordException:
                    metrics.LOST_RECORDS.labels("damage").inc()
                    log.error(
                        "Skipping offset %d of partition %d, which fails Kafka's checksum. "
                        "Check the broker's disk.", offsets[tp.partition], tp.partition,
                    )  # fmt: skip
                    offsets[tp.partition] += 1
                    self._consumer.seek(tp, offsets[tp.partition])


def _records(texts: list[bytes], times_ms: list[int], offsets: list[int]) -> Records:
    t = np.array(times_ms, np.int64) // 1000
    t = np.where((t > 0) & (t <= LAST_TIME), t, NO_TIME)
    return Records(texts, t, np.array(offsets, np.int64))
