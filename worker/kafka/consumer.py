"""Read the topic as a member of its group, a delivery ahead of the work."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, errors
from aiokafka.errors import KafkaError

from pipeline.keys import Keys
from worker.kafka.assignor import Assignor
from worker.kafka.connection import Client, connected
from worker.kafka.cursor import Cursor, NewLogError
from worker.kafka.delivery import Assignment, Delivery
from worker.kafka.fetching import TICK_S, Fetch
from worker.settings import Source

_SESSION_S = 10
_COMMIT_S = 3
_ANSWERED_S = 3
_REFUSALS = (  # no retry would help
    errors.TopicAuthorizationFailedError,
    errors.GroupAuthorizationFailedError,
    errors.InconsistentGroupProtocolError,
    errors.InvalidSessionTimeoutError,
)

log = logging.getLogger(__name__)


class _Rebalances(ConsumerRebalanceListener):  # type: ignore[misc]
    """Only takes note: aiokafka swallows a listener's errors, and runs it beside the main loop."""

    def __init__(self) -> None:
        self.count = 0
        self.assigned_at_s: float | None = None

    def on_partitions_revoked(self, revoked: object) -> None:
        self.count, self.assigned_at_s = self.count + 1, None

    def on_partitions_assigned(self, assigned: object) -> None:
        self.count, self.assigned_at_s = self.count + 1, time.monotonic()


class Topic:
    def __init__(self, consumer: Client, admin: Client, assignor: Assignor, source: Source) -> None:
        self._consumer, self._admin, self._assignor = consumer, admin, assignor
        self._source = source
        self._rebalances, self._keys = _Rebalances(), Keys()
        self._cursor: Cursor | None = None  # the reader's
        self._cursor_since = 0  # how many rebalances
        self._delivered: Cursor | None = None  # that of the delivery being worked on
        self._new_logs: set[int] = set()
        self._drained = False
        self._reading: asyncio.Task[Delivery] | None = None
        self.lag = 0

    async def deliveries(self, stopping: asyncio.Event) -> AsyncIterator[Delivery]:
        """One at least every 2 s, empty if need be, until told to stop or drained."""
        self._join()
        self._reading = asyncio.create_task(self._read())
        while not stopping.is_set():
            if not (await asyncio.wait([self._reading], timeout=4 * TICK_S))[0]:
                yield Delivery()
                continue
            delivery, self._delivered = self._reading.result(), self._cursor
            if self._drained:
                yield delivery
                return
            self._reading = asyncio.create_task(self._read())
            yield delivery
        self.stop_reading()

    def stop_reading(self) -> None:
        if self._reading:
            self._reading.cancel()

    def hold_back(self, partitions: set[int]) -> None:
        if cursor := self._current():
            self._consumer.pause(*(tp for tp in cursor.partitions if tp.partition in partitions))
            self._consumer.resume(
                *(tp for tp in self._consumer.paused() if tp.partition not in partitions)
            )

    async def commit(self, offsets: dict[int, int]) -> None:
        """A commit that fails costs only a second reading, which stores nothing twice."""
        if offsets and (cursor := self._current()):
            try:
                await asyncio.wait_for(self._consumer.commit(cursor.commits(offsets)), _COMMIT_S)
            except (KafkaError, TimeoutError) as error:
                log.warning("Kafka took no commit (%s); nothing is lost", type(error).__name__)

    def _current(self) -> Cursor | None:
        """The cursor that the main loop's state belongs to, unless that is out of date."""
        stands = self._delivered is self._cursor and self._cursor_since == self._rebalances.count
        return self._cursor if stands else None

    def _join(self) -> None:
        """Subscribing again makes the group rebalance."""
        self._rebalances.on_partitions_revoked(())
        self._consumer.subscribe([self._source.topic], listener=self._rebalances)

    async def _read(self) -> Delivery:
        """Whatever was read across a rebalance is thrown away, and read again."""
        while True:
            rebalances = self._rebalances.count
            try:
                if self._rebalances.assigned_at_s is None:  # errors of the group are raised here
                    await self._consumer.getmany(timeout_ms=20, max_records=1)
                elif (delivery := await self._next()) and self._rebalances.count == rebalances:
                    return delivery
            except NewLogError as error:
                if self._rebalances.count == rebalances:
                    self._new_logs |= error.partitions
            except (KafkaError, TimeoutError) as error:
                if isinstance(error, _REFUSALS):
                    raise
                if self._rebalances.count == rebalances:
                    log.warning("Reading failed (%r); trying again", error)
                await asyncio.sleep(TICK_S)
            self._cursor, self._drained = None, False

    async def _next(self) -> Delivery | None:
        assignment = None
        if not (cursor := self._cursor) or self._cursor_since != self._rebalances.count:
            cursor = self._cursor = Cursor(self._consumer)
            self._cursor_since = self._rebalances.count
            self._consumer.resume(*self._consumer.paused())
            await cursor.rewind(self._admin, self._source, self._new_logs)
            assignment = Assignment(dict(cursor.resume_at), self._assignor.merged)
        fetch = Fetch(self._consumer, cursor)
        await cursor.check()
        records = await fetch.fill(draining=self._source.drain)
        if self._must_merge(fetch):
            self._assignor.asks_to_merge = True
            self._join()
            return None
        if assignment:
            self._new_logs = set()
            self._announce(assignment)
        caught_up = self._caught_up(cursor)
        if self._has_drained(cursor):
            await cursor.check(now=True)
            self._drained, caught_up = True, frozenset(cursor.ends)
        return Delivery(
            records, caught_up, assignment, bool(records) or caught_up == set(cursor.ends)
        )

    def _announce(self, assignment: Assignment) -> None:
        topic = self._source.topic
        if assignment.resume_at:
            how = ", merged by time as it is not keyed by MMSI," * assignment.merged
            log.info(
                "Reading %s%s from these partitions and offsets: %s",
                topic,
                how,
                assignment.resume_at,
            )
        else:
            log.info("Standing by: the group has no partition of %s for this worker", topic)

    def _must_merge(self, fetch: Fetch) -> bool:
        if self._assignor.merged or self._partition_count() < 2:
            return False
        return not self._keys.by_vessel(fetch.keyed_texts)

    def _partition_count(self) -> int:
        return len(self._consumer.partitions_for_topic(self._source.topic) or ())

    def _caught_up(self, cursor: Cursor) -> frozenset[int]:
        """Also notes the lag. A broker that does not answer may have more."""
        consumer, recent_ms = self._consumer, 1000 * (time.time() - _ANSWERED_S)
        self.lag, caught_up = 0, []
        for tp in set(cursor.partitions) & consumer.assignment():
            end = consumer.highwater(tp) or cursor.ends[tp.partition]
            lag = max(end - cursor.next_offsets[tp.partition], 0)
            self.lag += lag
            if not lag and (consumer.last_poll_timestamp(tp) or 0) > recent_ms:
                caught_up.append(tp.partition)
        return frozenset(caught_up)

    def _has_drained(self, cursor: Cursor) -> bool:
        if not (self._source.drain and cursor.is_at_ends):
            return False
        # The other partitions may be with a member that has died, and then they come here.
        waited_s = time.monotonic() - (self._rebalances.assigned_at_s or 0)
        return len(cursor.ends) >= self._partition_count() or waited_s > 1.5 * _SESSION_S


@asynccontextmanager
async def consuming(source: Source, admin: Client) -> AsyncIterator[Topic]:
    """It joins the group when it is first asked for deliveries."""
    assignor = Assignor()
    async with connected(
        AIOKafkaConsumer,
        source.kafka,
        group_id=source.group,
        partition_assignment_strategy=[assignor],
        enable_auto_commit=False,
        auto_offset_reset="earliest",  # the cursor sees every such jump
        session_timeout_ms=_SESSION_S * 1000,
        heartbeat_interval_ms=2000,
        rebalance_timeout_ms=30_000,
        max_poll_interval_ms=2**31 - 1,  # reading pauses for as long as MongoDB is away
        metadata_max_age_ms=5000,  # new partitions, and a topic made anew
        fetch_min_bytes=65_536,
        fetch_max_wait_ms=int(TICK_S * 1000),
    ) as consumer:
        topic = Topic(consumer, admin, assignor, source)
        try:
            yield topic
        finally:
            topic.stop_reading()
