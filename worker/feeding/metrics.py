"""The metrics of `feed`, each declared once with its meaning."""

import prometheus_client
from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector

from pipeline.reports import REJECTIONS, Tally

prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

LINES = Counter("aiswake_feed_lines", "Lines read, by `source`.", ["source"], registry=REGISTRY)
REJECTED = Counter(
    "aiswake_feed_rejected", "Lines not sent on, by `source` and `reason`.", ["source", "reason"],
    registry=REGISTRY,
)  # fmt: skip
SOURCE_UP = Gauge(
    "aiswake_feed_source_up", "1 if the `source` is open, else 0.", ["source"], registry=REGISTRY
)
RECONNECTS = Counter(
    "aiswake_feed_reconnects", "Times that a `source` failed or fell silent.", ["source"],
    registry=REGISTRY,
)  # fmt: skip
SENT = Counter("aiswake_feed_sent", "Messages that Kafka has acknowledged.", registry=REGISTRY)
LOST = Counter("aiswake_feed_lost", "Messages dropped from a full `--buffer`.", registry=REGISTRY)
HELD_BYTES = Gauge("aiswake_feed_held_bytes", "What waits to be sent.", registry=REGISTRY)


def count_lines(source: str, tally: Tally) -> None:
    """Zeros too: a series that exists from the start gives rate() its first rise."""
    LINES.labels(source).inc(tally.lines)
    for fate in REJECTIONS:
        REJECTED.labels(source, fate.label).inc(tally.fates[fate])
