import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pipeline.pool import REPORT_BYTES, SLOT
from pipeline.reports import AIRBORNE, Tally
from pipeline.windowing import OpenWindows
from pipeline.windows import Closing, Windows
from tests.fleet import T0, in_order, sail


def closed(reports, cuts=(), max_window_s=10_800):
    windows, tally = OpenWindows(max_window_s), Tally()
    parts = [some for part in np.split(reports, sorted(cuts)) for some in windows.add(part, tally)]
    parts += windows.flush(tally)
    assert windows.count == windows.reports == 0
    return Windows.join(parts), tally


def outline(windows):
    return sorted(zip(windows.lengths.tolist(), windows.closings.tolist(), strict=True))


ships = st.builds(
    sail,
    st.integers(1, 60),
    mmsi=st.integers(1, 3),
    t=st.integers(T0, T0 + 5000),
    step_s=st.sampled_from([1, 10, 200, 2000]),
    lon=st.sampled_from([8.1, 8.2, 179.99]),
)


@given(st.lists(ships, min_size=1, max_size=5), st.lists(st.integers(0, 300)), st.integers(0, 99))
def test_each_report_is_in_one_window_or_counted_however_it_is_batched(fleet, cuts, lateness_s):
    reports = in_order(*fleet)
    delays = np.random.default_rng(0).uniform(0, lateness_s, len(reports))
    reports = reports[(reports["t"] + delays).argsort(kind="stable")]
    reports["offset"] = np.arange(len(reports))
    windows, tally = closed(reports, max_window_s=3600)
    assert len(set(windows.reports["offset"])) == len(windows.reports)
    assert len(windows.reports) + tally.fates.total() == len(reports)
    for window in np.split(windows.reports, windows.starts[1:-1]):
        assert len(set(window["mmsi"])) == 1
        assert (np.diff(window["t"]) > 0).all()
        assert window["t"][-1] - window["t"][0] < 3600
    batched, _ = closed(reports, cuts, max_window_s=3600)
    assert batched.reports.tolist() == windows.reports.tolist()
    assert batched.starts.tolist() == windows.starts.tolist()


def test_half_an_hour_of_silence_closes_a_window():
    windows, _ = closed(in_order(sail(10, mmsi=1), sail(300, mmsi=2)))
    assert outline(windows) == [(10, Closing.SILENCE), (300, Closing.STOP)]


def test_a_window_closes_at_its_age():
    windows, _ = closed(sail(100), max_window_s=600)
    assert outline(windows) == [(40, Closing.STOP), (60, Closing.AGE)]


def test_mooring_after_a_passage_closes_a_window():
    reports = sail(30)
    reports["status"][20:], reports["sog"][20:] = 5, 0
    assert outline(closed(reports)[0]) == [(9, Closing.STOP), (21, Closing.ARRIVAL)]


def test_wall_time_closes_the_windows_of_a_quiet_feed():
    windows, tally = OpenWindows(10_800), Tally()
    assert not list(windows.add(sail(10), tally))
    assert not list(windows.wait(1500, tally))
    assert outline(*windows.wait(500, tally)) == [(10, Closing.SILENCE)]


def test_a_wrong_first_fix_does_not_condemn_the_good_ones():
    reports = sail(20)
    reports["lat"][0] += 1
    windows, tally = closed(reports)
    assert windows.reports.tolist() == reports[1:].tolist()
    assert tally.rejected == {"jump": 1}


def test_a_rescue_aircraft_is_no_jump():
    reports = sail(20, knots=300)
    reports["kind"] = AIRBORNE
    assert outline(closed(reports)[0]) == [(20, Closing.STOP)]


def test_the_oldest_open_window_holds_the_offset():
    reports = in_order(sail(10, mmsi=1), sail(300, mmsi=2, t=T0 + 95))
    reports["offset"] = 100 + np.arange(len(reports))
    windows = OpenWindows(10_800)
    list(windows.add(reports[:50], Tally()))
    assert windows.oldest_offset == 100
    list(windows.add(reports[50:], Tally()))
    assert windows.oldest_offset == 110


def test_a_quiet_window_closes_at_its_age():
    windows, tally = OpenWindows(600), Tally()
    assert not list(windows.add(sail(31), tally))
    assert not list(windows.wait(300, tally))
    assert outline(*windows.wait(100, tally)) == [(31, Closing.AGE)]


@given(st.lists(ships, min_size=1, max_size=5), st.integers(0, 8000))
def test_the_cap_holds_and_every_report_is_still_accounted_for(fleet, memory_bytes):
    reports, windows, tally = in_order(*fleet), OpenWindows(3600, memory_bytes), Tally()
    parts = []
    for some in np.array_split(reports, 7):
        parts += windows.add(some, tally)
        assert windows.reports * REPORT_BYTES + windows.count * SLOT.itemsize <= memory_bytes
    parts += windows.flush(tally)
    assert len(Windows.join(parts).reports) + tally.fates.total() == len(reports)


def test_a_sample_copies_whole_windows_and_leaves_them_open():
    ships = [sail(50, mmsi=1, t=T0 + 7), sail(50, mmsi=1, lat=50), sail(50, mmsi=2, t=T0 + 3)]
    windows, tally = OpenWindows(10_800), Tally()
    assert (windows.sample(99).size, windows.vessels, windows.oldest_t) == (0, 0, np.inf)
    assert not list(windows.add(in_order(*ships), tally))
    assert (windows.count, windows.vessels, windows.oldest_t) == (3, 2, T0)
    assert windows.sample(60).lengths.tolist() == [50, 50]
    copies = windows.sample(1000).reports.reshape(3, 50)
    stored = Windows.join(list(windows.flush(tally))).reports.reshape(3, 50)
    assert sorted(copies.tolist()) == sorted(stored.tolist()) == sorted(s.tolist() for s in ships)
