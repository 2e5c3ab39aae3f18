"""The Health dashboard: whether lines come in, and tracks go out."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from deploy.grafana.panels import A_SECOND, COUNT, Panel, board, chart, figure
from deploy.grafana.queries import counted, quantile, rate, ratio, total

_HOUR_S = 3600
_LINES = rate("aiswake_lines_total")
_VESSELS = total("aiswake_vessels_in_view")
_LAG = total("aiswake_lag_records")
_AGE = "max(aiswake_oldest_unstored_seconds)"


def _mean(histogram: str, labels: str = "") -> str:
    return ratio(rate(f"{histogram}_sum{labels}"), rate(f"{histogram}_count{labels}"))


def _headline() -> list[Panel]:
    working = "count(aiswake_stuck == 0) or vector(0)"
    return [
        figure(
            "Workers", "Those that run and are not stuck, standing by or not.",
            COUNT, {"workers": working}, "red", {1: "green"}, 3,
        ),
        figure(
            "Servers", "1 if it answers every worker, else 0.", COUNT,
            {"{{server}}": "min by (server) (aiswake_server_up)"}, "red", {1: "green"}, named=True,
        ),
        figure(
            "Device", "How many workers run each method on each device.", COUNT,
            {"{{method}} on {{device}}": "count by (method, device) (aiswake_worker_info)"},
            named=True,
        ),
        figure("Lines", "Read from Kafka.", A_SECOND, {"lines": _LINES}, width=3),
        figure("Vessels", "Those with an open window.", COUNT, {"vessels": _VESSELS}, width=3),
        figure(
            "Lag", "Kafka records yet to be read.", COUNT, {"records": _LAG},
            "green", {1000: "orange", 100_000: "red"}, 3,
        ),
        figure(
            "Oldest unstored report",
            "Up to --max-window is usual. Kafka's retention must outlast it. A replayed log is as "
            "old as its times say.",
            "s", {"age": _AGE}, "green", {4 * _HOUR_S: "orange", 24 * _HOUR_S: "red"},
        ),
    ]  # fmt: skip


def _reading() -> list[Panel]:
    return [
        chart(
            "Lines a second", "Read by all workers. Other messages are sound, with no position.",
            A_SECOND, {"all": _LINES, "other messages": rate("aiswake_other_lines_total")},
        ),
        chart(
            "Rejections by reason",
            "heard_again is usual with several stations, and covered after a crash.", A_SECOND,
            {"{{reason}}": f"{rate('aiswake_rejected_total', 'reason')} > 0"},
            stacked=True, empty="No line was rejected",
        ),
        chart(
            "Vessels in view", "A vessel leaves after 30 minutes of silence.", COUNT,
            {"vessels": _VESSELS, "open windows": total("aiswake_open_windows")},
        ),
        chart(
            "Lag by worker", "Records yet to be read. Kafka's own figure adds the open windows.",
            COUNT, {"{{instance}}": "aiswake_lag_records"},
        ),
        chart(
            "Age of the oldest unstored report",
            "It rises to --max-window, and past that only if tracks are not being stored.",
            "s", {"{{instance}}": "aiswake_oldest_unstored_seconds"},
        ),
        chart(
            "Partitions by worker", "A worker with none stands by.", COUNT,
            {"{{instance}}": "aiswake_partitions"}, stacked=True,
        ),
    ]  # fmt: skip


def _working() -> list[Panel]:
    stages, write = "aiswake_stage_seconds", '{stage="write"}'
    resident = "process_resident_memory_bytes and on (job, instance) aiswake_worker_info"
    faults = {
        "failed writes": "aiswake_write_failures_total",
        "lost records": "aiswake_lost_records_total",
        "windows that the method failed on": "aiswake_fallback_windows_total",
        "damaged tracks": "aiswake_damaged_tracks_total",
    }
    return [
        chart(
            "Time in each stage", "100% is all the time of one worker.", "percentunit",
            {"{{stage}}": rate(f"{stages}_sum", "stage")}, stacked=True,
        ),
        chart(
            "Write latency", "For one batch of tracks, until it is journalled on a majority.", "s",
            {"mean": _mean(stages, write), "99th percentile": quantile(0.99, stages, write)},
        ),
        chart(
            "Batch sizes", "The mean of what is compressed and written at once.", COUNT,
            {name: _mean(f"aiswake_batch_{name}") for name in ("reports", "windows")},
        ),
        chart(
            "Memory", "Resident. --max-memory caps the open windows alone.", "decbytes",
            {"{{instance}}": resident},
        ),
        chart(
            "Reports in memory", "Those of the open windows.", COUNT,
            {"{{instance}}": "aiswake_open_reports"}, stacked=True,
        ),
        chart(
            "Faults", "In the ten minutes before each moment. All should be 0.", COUNT,
            {name: counted(counter, span="10m") for name, counter in faults.items()},
        ),
    ]  # fmt: skip


def _feeding() -> list[Panel]:
    no_feed = "Prometheus scrapes no aiswake feed"
    return [
        figure(
            "Sources", "1 if it is open, else 0. A UDP port is open even if nothing comes.", COUNT,
            {"{{source}}": "min by (source) (aiswake_feed_source_up)"},
            "red", {1: "green"}, 12, named=True, empty=no_feed,
        ),
        figure(
            "Reconnects", "Times that a source failed or fell silent, in the time shown.", COUNT,
            {"reconnects": counted("aiswake_feed_reconnects_total")}, "green", {1: "orange"},
        ),
        figure(
            "Held for Kafka", "It grows while Kafka is away, up to --buffer.", "decbytes",
            {"held": total("aiswake_feed_held_bytes")}, "green", {1e6: "orange"},
        ),
        figure(
            "Messages lost", "Dropped from a full --buffer, in the time shown.", COUNT,
            {"lost": counted("aiswake_feed_lost_total")}, "green", {1: "red"},
        ),
        chart(
            "Lines by source", "As the feed hears them.", A_SECOND,
            {"{{source}}": rate("aiswake_feed_lines_total", "source")}, 12, True, no_feed,
        ),
        chart(
            "Rejections by source", "These lines never reach Kafka.", A_SECOND,
            {
                "{{source}}: {{reason}}":
                f"{rate('aiswake_feed_rejected_total', 'source, reason')} > 0"
            },
            12, True, "No line was rejected",
        ),
    ]  # fmt: skip


def dashboard() -> Dashboard:
    rows = {"Now": _headline(), "Reading": _reading(), "Working": _working(), "Feed": _feeding()}
    return board("Health", "Whether lines come in, and tracks go out.", "3h", rows)
