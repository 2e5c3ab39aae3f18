"""A histogram that takes an array at once; prometheus-client's takes one value a call."""

from collections.abc import Iterator

import numpy as np
from prometheus_client import REGISTRY
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from model.arrays import Floats, Ints


class ArrayHistogram(Collector):
    def __init__(self, name: str, meaning: str, edges: tuple[float, ...]) -> None:
        self._name, self._meaning, self.edges = name, meaning, edges
        self._edges = (*edges, np.inf)
        self._state = np.zeros(len(self._edges), np.int64), 0.0  # replaced whole, for the scraper
        REGISTRY.register(self)

    def observe(self, values: Floats | Ints) -> None:
        counts, total = self._state
        more = [np.count_nonzero(values <= edge) for edge in self._edges]
        self._state = counts + more, total + float(values.sum())

    def collect(self) -> Iterator[HistogramMetricFamily]:
        counts, total = self._state
        buckets = list(zip(map(floatToGoString, self._edges), counts.tolist(), strict=True))
        yield HistogramMetricFamily(self._name, self._meaning, buckets=buckets, sum_value=total)
