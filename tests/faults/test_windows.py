"""The network fails, a stored track is damaged, or memory is short."""

import pytest
import torch

from model import weights
from model.paper.network import PointClassifier
from model.tccnn.on_torch import ScoringNetwork
from pipeline.tracks import points_of
from tests.fleet import harbour, misses_m, nmea, sail, windows_of, worst_miss_m
from tests.site import EXACT, eventually
from worker import metrics
from worker.compressor import compressor_for, fallbacks_for
from worker.fallback import WithFallbacks
from worker.settings import Compression

REPORTS = harbour()


@pytest.mark.parametrize(
    ("method", "network"), [("tccnn", ScoringNetwork), ("paper", PointClassifier)]
)
def test_a_network_that_gives_nan_is_counted_and_the_bound_holds(site, tmp_path, method, network):
    broken = network().requires_grad_(False)
    next(broken.parameters()).fill_(torch.nan)
    (tmp_path / "nan").write_bytes(weights.dump(broken))
    site.publish([nmea(REPORTS)])
    worker = site.start("--method", method, "--weights", tmp_path / "nan", "--max-window", "30m")
    eventually(lambda: site.reports)
    assert worker.metric("fallback_windows_total") == 8
    worker.stop()
    assert "The network gives NaN" in worker.log
    assert site.reports == len(REPORTS) > 4 * len(site.exported())
    assert worst_miss_m(REPORTS, tmp_path / "exported.csv") <= 25


def test_a_network_that_raises_is_counted_and_the_bound_holds(monkeypatch):
    def lost(*_):
        raise RuntimeError("CUDA error: the device is lost")

    settings, ship = Compression("tccnn", 25, False, 3600, "cpu", None), sail(300)
    compress = WithFallbacks(compressor_for(settings, holds_bound=True), *fallbacks_for(settings))
    before = metrics.REGISTRY.get_sample_value("aiswake_fallback_windows_total")
    monkeypatch.setattr("model.tccnn.network.forward", lost)
    points = points_of(compress(windows_of(ship))[0]).rows
    assert misses_m(ship, points).max() <= 25
    assert len(points) < 60
    assert metrics.REGISTRY.get_sample_value("aiswake_fallback_windows_total") == before + 1


def test_a_damaged_track_is_passed_over_and_a_newer_format_is_refused_by_name(site):
    site.publish([nmea(REPORTS)])
    site.drain(*EXACT)
    site.db.tracks.update_one({"mmsi": 211999003}, {"$set": {"data": b"\xff"}})
    assert "is damaged" in site.drain("--group", f"{site.name}-2", *EXACT).log
    site.db.tracks.delete_one({"data": b"\xff"})
    site.assert_stored_exactly(REPORTS)
    site.db.tracks.update_one({}, {"$set": {"v": 2}})
    worker = site.start("--drain", "--group", f"{site.name}-3", *EXACT)
    assert worker.ended() == 1
    assert "has format 2" in worker.log


def test_at_the_cap_the_oldest_windows_close_early_and_no_report_is_dropped(site):
    reports = harbour(60, 1000)
    site.create(2)
    site.publish_by_vessel(reports, 2)
    worker = site.start("--max-memory", "1MB", *EXACT)
    worker.wait_for_lines(len(reports))
    assert worker.metric("open_reports") * 52 < 1_000_000
    assert worker.metric("closed_windows_total", cause="memory") >= 60
    worker.stop()
    site.assert_stored_exactly(reports)
    assert len(site.db.tracks.distinct("voyage")) == 1
