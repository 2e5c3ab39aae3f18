"""The dashboards' own queries, on a real Prometheus that scrapes real workers and a feed."""

import json
import math
import re
import socket
import time
import urllib.parse
import urllib.request
from pathlib import Path

import bson
import pyais
import pytest
import yaml

from demo import servers
from deploy.grafana.__main__ import FOLDER, files
from docs import generate
from tests.fleet import T0, harbour, in_order, nmea, sail, tagged
from tests.site import eventually

DEPLOY = FOLDER.parents[1]
BOARDS = [json.loads(path.read_text()) for path in sorted(FOLDER.glob("*.json"))]
PANELS = {
    panel["title"]: panel for board in BOARDS for panel in board["panels"] if panel["type"] != "row"
}
ESTIMATE = "estimate, from open windows"
CARGO, TANKER, NAMELESS = 211_999_001, 211_999_002, 211_999_003


class Grafana:
    """Asks Prometheus what Grafana would ask for a panel."""

    def __init__(self, address, folder):
        self._address, self._folder, self._targets = address, folder, []

    def scrape(self, process, job="aiswake-worker"):
        self._targets.append({"targets": [process.listen], "labels": {"job": job}})
        (self._folder / "new").write_text(json.dumps(self._targets))
        (self._folder / "new").rename(self._folder / "targets.json")

    def wait_for_scrapes(self, process, count=4):
        eventually(
            lambda: self.ask(f'sum_over_time(up{{instance="{process.listen}"}}[1h]) >= {count}')
        )

    def ask(self, expression, instant=True):
        expression = expression.replace("$__range", "43200s").replace("$__rate_interval", "5m")
        now_s = time.time()
        when = {} if instant else {"start": now_s - 120, "end": now_s, "step": 2}
        url = f"http://{self._address}/api/v1/{'query' if instant else 'query_range'}"
        form = urllib.parse.urlencode({"query": expression} | when).encode()
        with urllib.request.urlopen(url, form) as answer:
            return json.load(answer)["data"]["result"]

    def shows(self, title):
        """The latest value of each series, by its legend. None is ever NaN or infinite."""
        shown = {}
        for target in PANELS[title]["targets"]:
            for series in self.ask(target["expr"], target["instant"]):
                values = [float(value) for _, value in series.get("values") or [series["value"]]]
                assert all(map(math.isfinite, values)), (title, series)
                legend = re.sub(r"{({\w+})}", r"\1", target["legendFormat"])
                shown[legend.format_map(series["metric"])] = values[-1]
        return shown


@pytest.fixture
def grafana(tmp_path):
    job = {"job_name": "all", "file_sd_configs": [{"files": ["targets.json"]}]}
    config = {"global": {"scrape_interval": "500ms"}, "scrape_configs": [job]}
    (tmp_path / "prometheus.yaml").write_text(yaml.safe_dump(config))
    with servers.prometheus(tmp_path / "prometheus.yaml") as server:
        yield Grafana(server.address, tmp_path)


def described(mmsi, ship_type):
    message = {"type": 5, "mmsi": mmsi, "ship_type": ship_type}
    return b"".join(tagged(part) + b"\n" for part in pyais.encode_dict(message))


def test_the_json_is_what_make_docs_writes():
    assert {path: path.read_text() for path in FOLDER.iterdir()} == files()


def test_panels_and_alerts_name_only_metrics_that_are_declared():
    declared = set(re.findall(r"`(aiswake_\w+)` \|", generate.reference()))
    text = json.dumps(BOARDS) + (DEPLOY / "prometheus/alerts.yaml").read_text()
    named = {re.sub("_(bucket|sum|count)$", "", one) for one in re.findall(r"aiswake_\w+", text)}
    assert "aiswake_lines_total" in named
    assert named <= declared


@pytest.mark.parametrize("board", BOARDS, ids=lambda board: board["title"])
def test_the_panels_fill_the_grid_and_none_covers_another(board):
    cells = [
        (x, y)
        for at in (panel["gridPos"] for panel in board["panels"])
        for x in range(at["x"], at["x"] + at["w"])
        for y in range(at["y"], at["y"] + at["h"])
    ]
    assert sorted(cells) == [(x, y) for x in range(24) for y in range(len(cells) // 24)]


def test_every_panel_has_data_and_agrees_with_mongodb_across_workers_and_a_stop(
    site, grafana, aiswake
):
    def fleet(t):
        return in_order(
            sail(900, mmsi=CARGO, t=t, wander=1),
            sail(900, mmsi=TANKER, t=t, wander=9, seed=1),
            sail(900, mmsi=NAMELESS, t=t, seed=2),
        )

    # One worker stores a backlog before its first scrape, and the rest of it as it stops.
    Path("in.nm4").write_bytes(described(CARGO, 70) + described(TANKER, 80) + nmea(fleet(T0)))
    aiswake("feed", "in.nm4", "--partitions", 2)
    first = site.start("--method", "tdtr", "--max-window", "1h")
    feed = site.feed(f"roof=udp://127.0.0.1:{(port := servers.free_port())}")
    eventually(lambda: site.reports)
    grafana.scrape(first)
    grafana.scrape(feed, "aiswake-feed")
    grafana.wait_for_scrapes(first)
    first.stop()
    assert site.reports == 2700

    # Two more go on, and hear no vessel's type.
    others = [site.start("--method", "tdtr", "--max-window", "20m") for _ in range(2)]
    for worker in others:
        grafana.scrape(worker)
    eventually(
        lambda: all(grafana.shows("Partitions by worker").get(w.listen) == 1 for w in others)
    )
    grafana.wait_for_scrapes(feed)
    later = fleet(T0 + 20_000)
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        for line in (nmea(later[:1])[:-3] + b"00\n", *nmea(later[:30]).splitlines()):
            receiver.sendto(line, ("127.0.0.1", port))
    eventually(lambda: feed.metric("feed_sent_total") == 30)
    Path("in.nm4").write_bytes(nmea(later[29:]))
    aiswake("feed", "in.nm4")
    eventually(lambda: site.reports == 2700 + 3 * 840)
    tracks = list(site.db.tracks.find())
    eventually(
        lambda: grafana.ask(f"sum(max_over_time(aiswake_tracks_total[1h])) == {len(tracks)}")
    )
    eventually(lambda: grafana.shows("Vessels") == {"vessels": 3})

    def ratio(*mmsis):
        theirs = [track for track in tracks if track["mmsi"] in mmsis]
        reports, points = (sum(one[name] for one in theirs) for name in ("reports", "points"))
        return pytest.approx(reports / points, rel=0.03)

    assert [title for title in PANELS if not grafana.shows(title)] == []
    assert grafana.shows("Ratio in points") == {"stored": ratio(CARGO, TANKER, NAMELESS)}
    assert grafana.shows("Ratio in points by class") == {
        "cargo": ratio(CARGO),
        "tanker": ratio(TANKER),
        "unknown": ratio(NAMELESS),
    }
    nmea_bytes = site.reports * len(nmea(later)) / len(later)
    stored_bytes = sum(len(bson.encode(track)) for track in tracks)
    for title, expected in {
        "Reports stored": site.reports,
        "Ratio in bytes": nmea_bytes / stored_bytes,
        "Storage saved": nmea_bytes - stored_bytes,
        "Distribution of the error": 1,
        "How long they were": 1,
        "Why windows closed": len(tracks),
        "Workers": 2,
    }.items():
        assert sum(grafana.shows(title).values()) == pytest.approx(expected, rel=0.1), title
    errors = grafana.shows("Error against the bound")
    assert 0 < errors["mean"] < errors["95th percentile"] <= errors["bound"] == 25


def test_a_quiet_harbour_shows_the_ratio_that_its_first_windows_will_have(site, grafana):
    site.create()
    worker = site.start("--method", "tdtr")
    grafana.scrape(worker)
    grafana.wait_for_scrapes(worker)
    assert not any(grafana.shows(title) for title in PANELS if "Ratio" in title)

    since_t = int(time.time()) - 3000
    site.publish([nmea(harbour(3, t=since_t))])
    estimate = eventually(lambda: grafana.shows("Ratio in points"))[ESTIMATE]
    shown = {title: grafana.shows(title) for title in PANELS}
    assert site.reports == 0
    assert shown["Ratio now"] == shown["Ratio in points over time"] == {ESTIMATE: estimate}
    assert shown["Ratio in bytes"][ESTIMATE] > 1
    assert 3000 <= shown["Oldest unstored report"]["age"] <= time.time() - since_t

    worker.stop()
    points = sum(track["points"] for track in site.db.tracks.find())
    assert estimate == pytest.approx(900 / points)
    assert grafana.shows("Ratio in points")["stored"] == pytest.approx(estimate)
