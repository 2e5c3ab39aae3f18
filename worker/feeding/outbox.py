"""The messages that wait for Kafka, and the loop that sends them whatever becomes of it."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from pipeline.sentences import Sentences
from worker.errors import UnreachableError, UserError
from worker.feeding import metrics
from worker.kafka.producer import Sender

_BYTES_A_PART = 400  # what Python and NumPy add
_BYTES_A_SEND = 1 << 24

log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._parts: deque[Sentences] = deque()
        self._bytes, self._changed = 0, asyncio.Event()
        self.added = self.sent = self.lost = self.records = 0
        self.complaint = "Kafka has yet to answer"
        metrics.HELD_BYTES.set_function(lambda: self._bytes)

    @property
    def held(self) -> int:
        return self.added - self.sent - self.lost

    def add(self, messages: Sentences, station: int | None = None) -> None:
        """For a source that cannot wait: past the limit, the oldest messages are dropped."""
        self._keep(messages, station)
        while self._bytes > self._most_bytes and len(self._parts) > 1:
            dropped = len(self._oldest().rows)
            self.lost += dropped
            metrics.LOST.inc(dropped)
            log.error("--buffer is full, and the oldest messages are being lost. Mend Kafka")

    async def add_in_turn(self, messages: Sentences, station: int | None = None) -> None:
        """For a source that can wait, and so leaves most of the room to those that cannot."""
        await self._until(lambda: self._bytes <= min(self._most_bytes // 8, _BYTES_A_SEND))
        self._keep(messages, station)

    async def emptied(self) -> None:
        """Returns once what is held now is sent or lost."""
        added = self.added
        await self._until(lambda: self.sent + self.lost >= added)

    async def send_forever(
        self, connect: Callable[[], AbstractAsyncContextManager[Sender]], *, patient: bool
    ) -> None:
        """What is sent again after a lost answer is heard twice, and stored once."""
        unanswered, has_connected = None, False
        while True:
            try:
                async with connect() as sender:
                    has_connected, self.complaint = True, ""
                    while True:
                        unanswered = unanswered or await self._next()
                        self.records += await sender.send(unanswered)
                        self.sent += len(unanswered.rows)
                        metrics.SENT.inc(len(unanswered.rows))
                        unanswered = None
                        self._changed.set()
            except UserError as error:
                if not (has_connected or isinstance(error, UnreachableError)) or not patient:
                    raise
                self.complaint = "no answer from Kafka"
                log.warning("%s Holding what arrives meanwhile.", error)
                await asyncio.sleep(1)

    def _keep(self, messages: Sentences, station: int | None) -> None:
        if len(messages.rows):
            self._parts.append(part := Sentences.join([messages]))
            if station is not None:
                part.rows["station"] = station
            self._bytes += _size(part)
            self.added += len(part.rows)
            self._changed.set()

    def _oldest(self) -> Sentences:
        self._bytes -= _size(self._parts[0])
        self._changed.set()
        return self._parts.popleft()

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            self._changed.clear()
            await self._changed.wait()

    async def _next(self) -> Sentences:
        await self._until(lambda: bool(self._parts))
        parts, until = [], self._bytes - _BYTES_A_SEND
        while self._parts and self._bytes > until:
            parts.append(self._oldest())
        return parts[0] if len(parts) == 1 else Sentences.join(parts)


def _size(part: Sentences) -> int:
    return len(part.text) + part.rows.nbytes + _BYTES_A_PART
