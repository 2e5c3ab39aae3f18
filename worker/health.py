"""Whether the worker is getting on, and whether its servers answer."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from worker import metrics

SERVERS = ("Kafka", "MongoDB")
_ASK_EVERY_S, _ANSWER_S = 3, 5

log = logging.getLogger(__name__)


class Health:
    def __init__(self, stuck_after_s: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._stuck_after_s, self._clock = stuck_after_s, clock
        self._progressed_at_s: float | None = None
        self._answered_at_s = dict.fromkeys(SERVERS, -float("inf"))
        self._away_at_s = -float("inf")
        for server in SERVERS:
            gauge = metrics.SERVER_UP.labels(server.lower())
            gauge.set_function(partial(self._answers, server))
        metrics.STUCK.set_function(lambda: self.is_stuck)

    def progressed(self) -> None:
        self._progressed_at_s = self._clock()

    @property
    def idle_s(self) -> float:
        """Since it last stored, read, or found that there was nothing to read."""
        return 0.0 if self._progressed_at_s is None else self._clock() - self._progressed_at_s

    @property
    def is_stuck(self) -> bool:
        """Waiting for a server that does not answer is not being stuck: no restart would help."""
        return min(self.idle_s, self._clock() - self._away_at_s) > self._stuck_after_s

    @property
    def silent(self) -> list[str]:
        since_s = self._clock() - _ASK_EVERY_S - 2 * _ANSWER_S
        return [server for server in SERVERS if self._answered_at_s[server] < since_s]

    @property
    def checks(self) -> dict[str, Callable[[], str]]:
        """By page, what says its complaint, if it has one."""
        return {
            "/healthz": lambda: f"stuck for {self.idle_s:.0f} s" * self.is_stuck,
            "/readyz": lambda: f"no answer from {' or '.join(self.silent)}" * bool(self.silent),
        }

    def _answers(self, server: str) -> float:
        return server not in self.silent

    @asynccontextmanager
    async def watching(
        self, server: str, ask: Callable[[], Awaitable[object]]
    ) -> AsyncIterator[None]:
        watch = asyncio.create_task(self._watch(server, ask))
        try:
            yield
        finally:
            watch.cancel()

    async def _watch(self, server: str, ask: Callable[[], Awaitable[object]]) -> None:
        answered = True
        while True:
            try:
                await asyncio.wait_for(ask(), _ANSWER_S)
            except Exception:  # whatever the client makes of it
                if answered:
                    log.warning(f"{server} does not answer; the worker waits, and loses nothing")
                answered, self._away_at_s = False, self._clock()
                self._answered_at_s[server] = -float("inf")
            else:
                if not answered:
                    log.info("%s answers again", server)
                answered, self._answered_at_s[server] = True, self._clock()
            await asyncio.sleep(_ASK_EVERY_S)
