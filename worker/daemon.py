"""The main loop, and the order that makes it safe: store first, commit after."""

import asyncio
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from pipeline.windows import Windows
from worker import metrics
from worker.computing import computed
from worker.health import Health
from worker.kafka.consumer import Topic
from worker.mongo.store import TrackStore
from worker.mongo.vessels import VesselStore
from worker.partitions import Partitions

_CHECKPOINT_S, _LONGEST_CHECKPOINT_S = 5, 60


@dataclass
class Daemon:
    topic: Topic
    partitions: Partitions
    tracks: TrackStore
    vessels: VesselStore
    health: Health
    checkpoint_s: float = _CHECKPOINT_S
    preview: Callable[[], None] = lambda: None
    _storing: asyncio.Task[None] | None = field(default=None, init=False)

    async def work(self, stopping: asyncio.Event) -> None:
        checked_at_s, took_s = time.monotonic(), 0.0
        try:
            async for delivery in self.topic.deliveries(stopping):
                await self._store(self.partitions.take(delivery))
                self.topic.hold_back(self.partitions.ahead)
                if delivery.is_progress:
                    self.health.progressed()
                # In a backlog of many vessels, their positions must not take most of the time.
                patience_s = 0 if delivery.caught_up else min(4 * took_s, _LONGEST_CHECKPOINT_S)
                if (now_s := time.monotonic()) - checked_at_s >= max(self.checkpoint_s, patience_s):
                    await self._checkpoint()
                    await computed(self.preview)
                    checked_at_s = time.monotonic()
                    took_s = checked_at_s - now_s
            await self._store(self.partitions.close_all())
            await self._checkpoint()
        finally:
            if self._storing:
                self._storing.cancel()

    async def _store(self, batches: Iterator[Windows]) -> None:
        """One batch at a time. The last is left on its way, and the stages go on meanwhile."""
        prepared = map(self.tracks.prepared, batches)
        while (batch := await computed(next, prepared, None)) is not None:
            await self._stored()
            self._storing = asyncio.create_task(self.tracks.store(batch))

    async def _stored(self) -> None:
        if self._storing:
            await self._storing
            self._storing = None
            self.health.progressed()

    async def _checkpoint(self) -> None:
        await self._store(self.partitions.waiting())
        await self._stored()
        await computed(self.partitions.survey)
        for news in (await computed(self.partitions.news)).in_parts():
            await self.vessels.store(news)
            self.health.progressed()
        with metrics.timed("commit"):
            await self.topic.commit(self.partitions.needed_offsets())
