"""Every metric, declared once with its meaning. No label is per vessel."""

from contextlib import AbstractContextManager

import numpy as np
import prometheus_client
from prometheus_client import REGISTRY, Counter, Gauge, Histogram, Info

from model.arrays import Floats, Ints
from pipeline.reports import REJECTIONS, Fate, Tally
from pipeline.ship_classes import SHIP_CLASSES
from pipeline.tracks import Track
from pipeline.windows import Closing, Windows
from worker.histograms import ArrayHistogram

STAGES = ("decode", "windows", "look_up", "compress", "write", "vessels", "commit")

prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]

WORKER = Info("aiswake_worker", "The version, the method and the device in use.")
BOUND = Gauge("aiswake_bound_meters", "The value of `--max-error`.")
LINES = Counter("aiswake_lines", "Lines read, blank ones aside.")
INPUT_BYTES = Counter("aiswake_input_bytes", "Bytes of NMEA read.")
OTHER = Counter("aiswake_other_lines", "Sound lines that are not position reports.")
REJECTED = Counter("aiswake_rejected", "Lines rejected, by `reason`.", ["reason"])
CLOSED = Counter("aiswake_closed_windows", "Windows closed, by `cause`.", ["cause"])
TRACKS = Counter("aiswake_tracks", "Track documents stored.")
REPORTS = Counter("aiswake_reports", "Reports that the stored tracks stand for.")
POINTS = Counter("aiswake_points", "Points in the stored tracks.")
STORED_BYTES = Counter("aiswake_stored_bytes", "BSON bytes of the stored tracks.")
CLASS_REPORTS = Counter("aiswake_class_reports", "Reports stored, by `class` of ship.", ["class"])
CLASS_POINTS = Counter("aiswake_class_points", "Points stored, by `class` of ship.", ["class"])
CLASS_BYTES = Counter("aiswake_class_stored_bytes", "BSON stored, by `class` of ship.", ["class"])
PREVIEW_REPORTS = Gauge("aiswake_preview_reports", "Reports in a sample of the open windows.")
PREVIEW_POINTS = Gauge("aiswake_preview_points", "Points that the sample would be stored as.")
PREVIEW_BYTES = Gauge("aiswake_preview_bytes", "BSON bytes that the sample would be stored as.")
LARGEST_ERROR = Gauge("aiswake_largest_error_meters", "The largest error since the worker started.")
OPEN_WINDOWS = Gauge("aiswake_open_windows", "Windows held in memory.")
OPEN_REPORTS = Gauge("aiswake_open_reports", "Reports in those windows.")
VESSELS = Gauge("aiswake_vessels_in_view", "Vessels that have an open window.")
UNSTORED_AGE = Gauge(
    "aiswake_oldest_unstored_seconds", "Since the time of the oldest report read and not stored."
)
PARTITIONS = Gauge("aiswake_partitions", "Partitions that this worker holds; 0 as it stands by.")
LAG = Gauge("aiswake_lag_records", "Records in this worker's partitions that it has yet to read.")
WRITE_FAILURES = Counter(
    "aiswake_write_failures", "Writes that MongoDB did not take; each is retried."
)
LOST_RECORDS = Counter(
    "aiswake_lost_records", "Kafka records that could not be read, by `cause`.", ["cause"]
)
FALLBACKS = Counter(
    "aiswake_fallback_windows", "Windows that the method failed on; each is stored."
)
DAMAGED_TRACKS = Counter("aiswake_damaged_tracks", "Times that a stored track could not be read.")
SERVER_UP = Gauge("aiswake_server_up", "1 if the `server` answers, else 0.", ["server"])
STUCK = Gauge("aiswake_stuck", "1 while `/healthz` fails, else 0.")
STAGE_SECONDS = Histogram(
    "aiswake_stage_seconds", "Time for one batch in each `stage`.", ["stage"],
    buckets=(0.001, 0.004, 0.016, 0.064, 0.25, 1, 4, 16),
)  # fmt: skip
BATCH_REPORTS = Histogram(
    "aiswake_batch_reports", "Reports in each batch of closed windows.",
    buckets=(16, 64, 256, 1024, 4096, 16_384, 65_536, 131_072, 262_144),
)  # fmt: skip
BATCH_WINDOWS = Histogram(
    "aiswake_batch_windows", "Windows in each such batch.",
    buckets=(1, 4, 16, 64, 256, 1024, 4096, 8192),
)  # fmt: skip
WINDOW_SECONDS = ArrayHistogram(
    "aiswake_window_seconds", "From each closed window's first report to its last.",
    edges=(60, 300, 900, 1800, 3600, 7200, 10_800, 21_600, 86_400),
)  # fmt: skip
ERRORS = ArrayHistogram(
    "aiswake_error_meters", "Each stored report's distance from its track.",
    edges=(1, 2, 5, 10, 15, 20, 25, 50, 100, 250, 500),
)  # fmt: skip

_STORED = (REPORTS, CLASS_REPORTS), (POINTS, CLASS_POINTS), (STORED_BYTES, CLASS_BYTES)
_largest_error_m = 0.0

for _fate in REJECTIONS:  # a series that exists from the start gives rate() its first rise
    REJECTED.labels(_fate.label)
for _closing in Closing:
    CLOSED.labels(_closing.name.lower())
for _cause in ("retention", "damage"):
    LOST_RECORDS.labels(_cause)
for _stage in STAGES:
    STAGE_SECONDS.labels(_stage)
for _, _by_class in _STORED:
    for _class in SHIP_CLASSES:
        _by_class.labels(_class)


def timed(stage: str) -> AbstractContextManager[object]:
    return STAGE_SECONDS.labels(stage).time()


def count_lines(tally: Tally) -> None:
    LINES.inc(tally.lines)
    INPUT_BYTES.inc(tally.bytes)
    OTHER.inc(tally.fates[Fate.OTHER])
    for reason, count in tally.rejected.items():
        REJECTED.labels(reason).inc(count)


def count_closed(windows: Windows) -> None:
    for closing, count in enumerate(np.bincount(windows.closings).tolist()):
        CLOSED.labels(Closing(closing).name.lower()).inc(count)
    WINDOW_SECONDS.observe(windows.lasts["t"] - windows.firsts["t"])


def count_batch(windows: Windows) -> None:
    BATCH_REPORTS.observe(len(windows.reports))
    BATCH_WINDOWS.observe(windows.size)


def count_stored(tracks: list[Track], sizes: list[int], classes: Ints, error_m: Floats) -> None:
    """`sizes` has each track's bytes as a document, and `classes` its place in SHIP_CLASSES."""
    global _largest_error_m
    TRACKS.inc(len(tracks))
    for (total, by_class), amounts in zip(_STORED, _amounts(tracks, sizes), strict=True):
        total.inc(int(amounts.sum()))
        for name, amount in zip(SHIP_CLASSES, np.bincount(classes, amounts).tolist(), strict=False):
            by_class.labels(name).inc(amount)
    ERRORS.observe(error_m)
    _largest_error_m = float(error_m.max(initial=_largest_error_m))
    LARGEST_ERROR.set(_largest_error_m)


def show_preview(tracks: list[Track], sizes: list[int]) -> None:
    gauges = PREVIEW_REPORTS, PREVIEW_POINTS, PREVIEW_BYTES
    for gauge, amounts in zip(gauges, _amounts(tracks, sizes), strict=True):
        gauge.set(int(amounts.sum()))


def _amounts(tracks: list[Track], sizes: list[int]) -> Ints:
    reports, points = [one.reports for one in tracks], [one.points for one in tracks]
    return np.array([reports, points, sizes], np.int64)


def totals() -> str:
    """What this worker has done, in one line for its log."""

    def value(name: str, **labels: str) -> float:
        return REGISTRY.get_sample_value(f"aiswake_{name}_total", labels) or 0

    counts = {fate.label: value("rejected", reason=fate.label) for fate in REJECTIONS}
    reasons = ", ".join(f"{reason} {count:,.0f}" for reason, count in counts.items() if count)
    return (
        f"read {value('lines'):,.0f} lines; stored {value('reports'):,.0f} reports as "
        f"{value('points'):,.0f} points; other messages {value('other_lines'):,.0f}; "
        f"rejected: {reasons or 'none'}"
    )
