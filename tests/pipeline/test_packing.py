import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.paths import Choice
from pipeline.packing import pack
from pipeline.reports import LAST_TIME, REPORT, UNITS_A_DEGREE
from pipeline.unpacking import POINT, DamagedTrackError, unpack
from tests.fleet import T0, sail, windows_of


def degrees(limit):
    units = st.integers(-limit * UNITS_A_DEGREE, limit * UNITS_A_DEGREE)
    return units.map(lambda value: value / UNITS_A_DEGREE)


points = st.tuples(
    st.integers(1, LAST_TIME), degrees(180), degrees(90), st.integers(-1, 10_220),
    st.integers(-1, 3599), st.integers(-1, 359), st.integers(-1, 14),
)  # fmt: skip
tracks = st.lists(points, min_size=1, unique_by=lambda point: point[0]).map(sorted)


def packed(windows, kept):
    return pack(windows, Choice.of_fixes(windows.paths(), kept))


@given(st.lists(tracks, min_size=1, max_size=4))
def test_points_come_back_exactly(tracks):
    ships = [np.zeros(len(track), REPORT) for track in tracks]
    for ship, track in zip(ships, tracks, strict=True):
        ship[list(POINT.names)] = track
    windows = windows_of(*ships)
    data = packed(windows, np.ones(len(windows.reports), bool))
    rows = unpack(data, windows.firsts["t"], windows.lengths).rows
    assert rows.tolist() == [point for track in tracks for point in track]


@given(st.binary(max_size=60), st.integers(-1, 8))
def test_any_bytes_are_points_or_are_refused(data, count):
    try:
        rows = unpack([data], np.array([T0]), np.array([count])).rows
    except DamagedTrackError:
        return
    assert len(rows) == count


def test_cut_bytes_are_refused_by_name():
    (data,) = packed(windows_of(sail(5)), np.ones(5, bool))
    with pytest.raises(DamagedTrackError, match="2023-11-14T22:13:20Z"):
        unpack([data[:-3]], np.array([T0]), np.array([5]))
