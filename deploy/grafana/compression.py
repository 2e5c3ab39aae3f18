"""The Compression dashboard: how much is saved, and at what error."""

from collections.abc import Callable
from itertools import pairwise

from grafana_foundation_sdk.models.dashboard import Dashboard

from deploy.grafana.panels import COUNT, RATIO, Panel, Queries, as_limit, bars, board, chart, figure
from deploy.grafana.queries import RANGE, counted, quantile, ratio, total
from worker import metrics

_ESTIMATE = "estimate, from open windows"
_BOUND = "max(aiswake_bound_meters)"
# Lines are read hours before they are stored, so the stored reports are weighed by the mean line.
_LINE_BYTES = ratio(
    total(f"max_over_time(aiswake_input_bytes_total[{RANGE}])"),
    total(f"max_over_time(aiswake_lines_total[{RANGE}])"),
)
_PREVIEW_REPORTS = total("aiswake_preview_reports")
_PREVIEW_POINTS = ratio(_PREVIEW_REPORTS, total("aiswake_preview_points"))
_PREVIEW_BYTES = ratio(f"{_PREVIEW_REPORTS} * {_LINE_BYTES}", total("aiswake_preview_bytes"))


def _in_points(span: str = RANGE) -> str:
    reports = counted("aiswake_reports_total", span=span)
    return ratio(reports, counted("aiswake_points_total", span=span))


def _nmea_bytes(span: str = RANGE) -> str:
    return f"{counted('aiswake_reports_total', span=span)} * {_LINE_BYTES}"


def _in_bytes(span: str = RANGE) -> str:
    return ratio(_nmea_bytes(span), counted("aiswake_stored_bytes_total", span=span))


def _by_class(what: str, span: str = RANGE) -> str:
    return counted(f"aiswake_class_{what}_total", "class", span)


def _or_estimate(stored: str, estimate: str) -> Queries:
    return {"stored": stored, _ESTIMATE: f"{estimate} unless {stored}"}


def _over_time(stored: Callable[[str], str], estimate: str) -> Queries:
    return {"last hour": stored("1h"), "last 6 hours": stored("6h"), _ESTIMATE: estimate}


def _shares(histogram: str, edges: tuple[float, ...], unit: str, size: int = 1) -> Queries:
    """Each bucket's own share. The empty ones are left out."""
    everything = counted(f"{histogram}_count")
    up_to = {f"{e / size:g}": counted(f'{histogram}_bucket{{le="{float(e)}"}}') for e in edges}
    names = list(up_to)
    counts = (
        {f"up to {names[0]} {unit}": up_to[names[0]]}
        | {f"{a} to {b} {unit}": f"{up_to[b]} - {up_to[a]}" for a, b in pairwise(names)}
        | {f"over {names[-1]} {unit}": f"{everything} - {up_to[names[-1]]}"}
    )
    # increase() extrapolates each bucket a little differently, which leaves crumbs in empty ones.
    return {name: f"{ratio(count, everything)} > 0.0005" for name, count in counts.items()}


def _headline() -> list[Panel]:
    largest = f"max(max_over_time(aiswake_largest_error_meters[{RANGE}]))"
    widest = f"max(max_over_time(aiswake_bound_meters[{RANGE}]))"
    return [
        figure(
            "Ratio in points",
            "Reports for each stored point, in the time shown. Until a window closes, it is "
            "estimated by compressing a sample of the open ones.",
            RATIO, _or_estimate(_in_points(), _PREVIEW_POINTS), "green", named=True,
        ),
        figure(
            "Ratio in bytes",
            "Bytes of NMEA for each byte of BSON, in the time shown. Only the reports that are "
            "stored count: repeats and other messages do not.",
            RATIO, _or_estimate(_in_bytes(), _PREVIEW_BYTES), "orange", {1: "green"}, named=True,
        ),
        figure(
            "Ratio now", "Reports for each point stored in the last hour.",
            RATIO, _or_estimate(_in_points("1h"), _PREVIEW_POINTS), "green", named=True,
        ),
        figure(
            "Storage saved", "The stored reports as NMEA, less their tracks as BSON.", "decbytes",
            {"saved": f"{_nmea_bytes()} - {counted('aiswake_stored_bytes_total')}"},
        ),
        figure(
            "Reports stored", "The reports that the tracks written in this time stand for.",
            COUNT, {"reports": counted("aiswake_reports_total")},
        ),
        figure(
            "Largest error, of the bound",
            "The worst that a running worker has stored, as a share of --max-error.",
            "percentunit", {"largest": ratio(largest, widest)}, "green", {1.001: "red"},
            empty="no bound",
        ),
    ]  # fmt: skip


def _ratios() -> list[Panel]:
    return [
        chart(
            "Ratio in points over time",
            "A quiet harbour closes windows in bursts, so its longer span is the steadier.",
            RATIO, _over_time(_in_points, _PREVIEW_POINTS), 12,
        ),
        chart(
            "Ratio in bytes over time",
            "Each track has a fixed overhead, so short windows lower this more than the points.",
            RATIO, _over_time(_in_bytes, _PREVIEW_BYTES), 12,
        ),
    ]  # fmt: skip


def _classes() -> list[Panel]:
    nmea_bytes = f"{_by_class('reports')} * on () group_left () ({_LINE_BYTES})"
    return [
        bars(
            "Ratio in points by class",
            "A vessel is unknown until it has sent its type, which most do every six minutes.",
            RATIO, {"{{class}}": ratio(_by_class("reports"), _by_class("points"))}, 6,
        ),
        bars(
            "Ratio in bytes by class", "Bytes of NMEA for each byte of BSON.",
            RATIO, {"{{class}}": ratio(nmea_bytes, _by_class("stored_bytes"))}, 6,
        ),
        chart(
            "Ratio by class over time", "In points, over the six hours before each moment.", RATIO,
            {"{{class}}": ratio(_by_class("reports", "6h"), _by_class("points", "6h"))}, 12,
        ),
    ]  # fmt: skip


def _errors() -> list[Panel]:
    histogram = "aiswake_error_meters"
    mean = ratio(*(counted(f"{histogram}_{part}", span="1h") for part in ("sum", "count")))
    # A quantile is interpolated within its bucket, which may reach past the bound.
    most = f"clamp_max({quantile(0.95, histogram, span='1h')}, scalar({_BOUND})) >= 0"
    largest = "max(aiswake_largest_error_meters)"
    against = chart(
        "Error against the bound",
        "The mean and the percentile are of the last hour; the largest is since a worker started.",
        "lengthm", {"bound": _BOUND, "largest": largest, "95th percentile": most, "mean": mean}, 12,
    )  # fmt: skip
    return [
        bars(
            "Distribution of the error", "How far the reports lie from their stored tracks.",
            "percentunit", _shares(histogram, metrics.ERRORS.edges, "m"), 12,
        ),
        as_limit(against, "bound"),
    ]  # fmt: skip


def _windows() -> list[Panel]:
    closed = "aiswake_closed_windows_total"
    return [
        bars(
            "Why windows closed",
            "Silence and arrival end a voyage; age, size and stop only cut it. Memory means that "
            "--max-memory is too low, which costs compression.",
            COUNT, {"{{cause}}": f"round({counted(closed, 'cause')}) > 0"}, 6,
        ),
        bars(
            "How long they were", "From a window's first report to its last.", "percentunit",
            _shares("aiswake_window_seconds", metrics.WINDOW_SECONDS.edges, "min", 60), 6,
        ),
        chart(
            "Windows closed in an hour", "By cause, in the hour before each moment.", COUNT,
            {"{{cause}}": f"round({counted(closed, 'cause', '1h')}) > 0"}, 12, stacked=True,
        ),
    ]  # fmt: skip


def dashboard() -> Dashboard:
    rows = {
        "Compression": [*_headline(), *_ratios()],
        "By class of vessel": _classes(),
        "Error": _errors(),
        "Windows": _windows(),
    }
    return board("Compression", "How much aiswake saves, and at what error.", "12h", rows)
