"""Stay for one more scrape. A stop stores hours of reports, which no counter would else show."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable
from itertools import pairwise
from statistics import median

from prometheus_client import Metric
from prometheus_client.registry import Collector

LONGEST_WAIT_S = 30
_FEWEST, _REMEMBERED = 4, 9
_ANSWER_S = 0.5


class Scrapes(Collector):
    """It has no metric: it only notes when it is asked for one."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._at_s: deque[float] = deque(maxlen=_REMEMBERED)

    def describe(self) -> Iterable[Metric]:
        return ()

    def collect(self) -> Iterable[Metric]:
        self._at_s.append(self._clock())
        return ()

    @property
    def patience_s(self) -> float:
        """0 unless something has been scraping, and still is."""
        if len(at_s := list(self._at_s)) < _FEWEST:
            return 0
        interval_s = median(later - earlier for earlier, later in pairwise(at_s))
        return min(max(at_s[-1] + 3 * interval_s - self._clock(), 0), LONGEST_WAIT_S)

    async def one_more(self) -> None:
        since_s = self._clock()
        until_s = since_s + self.patience_s
        while self._clock() < until_s:
            await asyncio.sleep(0.05)
            if self._at_s[-1] > since_s:
                return await asyncio.sleep(_ANSWER_S)
        return None
