"""The alerts under `promtool test rules`: each story raises the alerts named, and no others.

A story is a sound site with some series replaced. Series are in promtool's notation, a value a
minute: `0+60x9` rises by 60 nine times, and `_x9` is nine values that are missing.
"""

import re
import subprocess
from pathlib import Path

import pytest
import yaml

from demo import programs

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "deploy/prometheus"
RULES = yaml.safe_load((FOLDER / "alerts.yaml").read_text())["groups"][0]["rules"]
MINUTES = 900
ZERO, ONE = f"0x{MINUTES}", f"1x{MINUTES}"
CPU, CUDA = 'worker_info{device="cpu"}', 'worker_info{device="cuda"}'
KAFKA, MONGO = 'server_up{server="kafka"}', 'server_up{server="mongodb"}'
LOST = 'lost_records_total{cause="retention"}'
FEED_LINES = 'feed_lines_total{source="roof"}'
FEED_DAMAGE = 'feed_rejected_total{source="roof",reason="checksum"}'


def rising(a_minute, then=None, after=400):
    then = a_minute if then is None else then
    return f"0+{a_minute}x{after} {a_minute * after + then}+{then}x{MINUTES - after}"


def turning(before, then, after=400):
    return f"{before}x{after} {then}x{MINUTES - after}"


def bursts(size):
    """Every three hours."""
    return " ".join(f"{size * k}x179" for k in range(MINUTES // 180 + 1))


def rejected(reason):
    return f'rejected_total{{reason="{reason}"}}'


WORKER = {
    "up": ONE, CPU: ONE, KAFKA: ONE, MONGO: ONE, "bound_meters": f"25x{MINUTES}", "stuck": ZERO,
    "lines_total": rising(6000), "reports_total": rising(5000), "points_total": rising(100),
    rejected("checksum"): rising(30), "lag_records": ZERO, "write_failures_total": ZERO,
    LOST: ZERO, "fallback_windows_total": ZERO,
}  # fmt: skip
FEED = {"up": ONE, FEED_LINES: rising(6000), FEED_DAMAGE: rising(30), "feed_lost_total": ZERO}
IDLE = dict.fromkeys(["lines_total", "reports_total", "points_total", rejected("checksum")], ZERO)
PAUSED = {"lines_total": rising(6000, 0), rejected("checksum"): rising(30, 0)}
ON_GPU = {CPU: None, CUDA: ONE}


def site(*workers, feed=None):
    """Each worker, and the feed, as what differs from a sound one."""
    processes = [("worker", WORKER | worker) for worker in workers] + [
        ("feed", FEED | (feed or {}))
    ]
    series = []
    for k, (job, metrics) in enumerate(processes):
        for selector, values in metrics.items():
            name, _, labels = selector.rstrip("}").partition("{")
            whose = f'job="aiswake-{job}",instance="{k}",{labels}'.rstrip(",")
            if values:
                name = name if name == "up" else f"aiswake_{name}"
                series.append({"series": f"{name}{{{whose}}}", "values": values})
    return series


SOUND = {
    "a busy site with no GPU": site({}),
    "a site with a GPU": site(ON_GPU),
    "a GPU beside a CPU": site(ON_GPU, {}),
    "a worker that stands by": site({}, IDLE),
    "a quiet harbour": site(
        {
            "lines_total": " ".join(f"{k}x9" for k in range(MINUTES // 10 + 1)),
            rejected("checksum"): bursts(9),
            "reports_total": bursts(18),
            "points_total": bursts(2),
        },
        feed={FEED_LINES: rising(1), FEED_DAMAGE: rising(1)},
    ),
    "several stations and a replay": site(
        {rejected("heard_again"): rising(3000), rejected("covered"): rising(2000)}
    ),
    "a backlog that shrinks": site({"lag_records": f"9000000-9000x{MINUTES}"}),
    "a write that is tried again": site({"write_failures_total": turning(0, 3)}),
    "a restart": site({"up": "1x400 0x2 1x500", "lines_total": "0+6000x400 _x3 0+6000x500"}),
    "a change to lossless": site(
        {"points_total": rising(100, 5000), "bound_meters": turning(25, 0)}
    ),
}
FAULTS = {
    "the receiver falls silent": (
        site(PAUSED, IDLE, feed={FEED_LINES: rising(6000, 0), FEED_DAMAGE: ZERO}),
        "FeedSilent SourceSilent",
    ),
    "the feed dies": (site({}, feed={"up": turning(1, 0)}), "FeedDown"),
    "the feed overflows": (site({}, feed={"feed_lost_total": rising(0, 50)}), "FeedDropping"),
    "one worker of two dies": (site({}, {"up": turning(1, 0)}), "WorkerDown"),
    "there is no worker": (site(), "WorkerDown"),
    "a worker hangs": (site(PAUSED | {"stuck": turning(0, 1)}), "WorkerStuck"),
    "MongoDB is away": (site(PAUSED | {MONGO: turning(1, 0)}), "ServerAway"),
    "the workers fall behind": (site({"lag_records": rising(0, 500)}), "LagGrowing"),
    "MongoDB refuses": (site({"write_failures_total": rising(0, 12)}), "WritesFailing"),
    "retention takes records": (site({LOST: turning(0, 70)}), "RecordsLost"),
    "it had, before the first scrape": (site({LOST: "_x400 70x500"}), "RecordsLost"),
    "lines arrive damaged": (site({rejected("checksum"): rising(30, 3000)}), "RejectionsHigh"),
    "the feed hears noise": (site({}, feed={FEED_DAMAGE: rising(30, 3000)}), "RejectionsHigh"),
    "windows are cut short": (site({"points_total": rising(100, 2500)}), "RatioCollapsed"),
    "the GPU fails": (site(ON_GPU | {"fallback_windows_total": rising(0, 9)}), "GpuLost"),
    "a restart finds no GPU": (site({CUDA: "1x400 stale", CPU: "_x402 1x500"}), "GpuLost"),
}


@pytest.fixture(scope="module")
def promtool():
    if not (program := programs.promtool()):
        pytest.skip("promtool is not on the PATH, and there is no apt-get to fetch it")

    def run(*words):
        done = subprocess.run([program, *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def assert_fired(promtool, folder, series, alerts):
    """These fire at some time in the story, and none before the fault."""

    def fired(minute, alerts):
        ever = f'max_over_time(ALERTS{{alertstate="firing"}}[{minute}m])'
        return {
            "expr": f"group by (alertname) ({ever})",
            "eval_time": f"{minute}m",
            "exp_samples": [{"labels": f'{{alertname="Aiswake{a}"}}', "value": 1} for a in alerts],
        }

    has_worker = any("aiswake-worker" in one["series"] for one in series)
    checks = [fired(MINUTES, alerts), *[fired(399, [])] * has_worker]
    story = {"interval": "1m", "input_series": series, "promql_expr_test": checks}
    test = {"rule_files": [str(FOLDER / "alerts.yaml")], "evaluation_interval": "2m"}
    (folder / "story.yaml").write_text(yaml.safe_dump(test | {"tests": [story]}))
    promtool("test", "rules", folder / "story.yaml")


@pytest.mark.parametrize("story", SOUND)
def test_nothing_fires_when_all_is_well(promtool, tmp_path, story):
    assert_fired(promtool, tmp_path, SOUND[story], [])


@pytest.mark.parametrize("story", FAULTS)
def test_a_fault_fires_its_own_alert_alone(promtool, tmp_path, story):
    series, alerts = FAULTS[story]
    assert_fired(promtool, tmp_path, series, alerts.split())


def test_prometheus_takes_its_settings(promtool):
    promtool("check", "config", FOLDER / "prometheus.yaml")


def test_every_alert_has_a_story_an_action_and_a_row_in_the_manual():
    names = [rule["alert"].removeprefix("Aiswake") for rule in RULES]
    assert set(names) == {alert for _, alerts in FAULTS.values() for alert in alerts.split()}
    assert all(rule["annotations"]["action"] for rule in RULES)
    assert (
        re.findall(r"^\| `Aiswake(\w+)`", (ROOT / "docs/monitoring.md").read_text(), re.M) == names
    )
