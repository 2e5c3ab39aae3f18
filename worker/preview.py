"""What the open windows would be stored as, for the hours before a quiet harbour's first closes."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from model.arrays import Floats
from pipeline.tracks import Track
from pipeline.windows import Windows
from worker import metrics
from worker.mongo.documents import document_bytes
from worker.partitions import Partitions

_SAMPLE_REPORTS, _LASTS_S = 16_384, 60


@dataclass
class Preview:
    partitions: Partitions
    compress: Callable[[Windows], tuple[list[Track], Floats]]
    _due_s: float = 0.0

    def __call__(self) -> None:
        """A larger sample costs more and changes less, so it lasts longer."""
        if time.monotonic() < self._due_s:
            return
        sample = self.partitions.sample(_SAMPLE_REPORTS)
        self._due_s = time.monotonic() + _LASTS_S * min(len(sample.reports) / _SAMPLE_REPORTS, 1)
        tracks = self.compress(sample)[0] if sample.size else []
        metrics.show_preview(tracks, list(map(document_bytes, tracks)))
