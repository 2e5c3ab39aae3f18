"""What the open windows would be stored as, for the hours before a quiet harbour's first closes."""

from collections.abc import Callable

from model.arrays import Floats
from pipeline.tracks import Track
from pipeline.windows import Windows
from worker import metrics
from worker.mongo.documents import document_of
from worker.partitions import Partitions

_SAMPLE_REPORTS = 16_384


def preview(
    partitions: Partitions, compress: Callable[[Windows], tuple[list[Track], Floats]]
) -> None:
    sample = partitions.sample(_SAMPLE_REPORTS)
    tracks = compress(sample)[0] if sample.size else []
    metrics.show_preview(tracks, [len(document_of(one, 0, one.start).raw) for one in tracks])
