import pytest

from pipeline.selection import Selection
from tests.fleet import T0, sail
from tests.stored import in_windows, routes_for


def wanted(*windows, **what):
    return (Selection(**what).of(routes_for(*windows)).rows["t"] - T0).tolist()


def test_the_points_either_side_of_the_time_are_kept():
    assert wanted(sail(10), from_t=T0 + 25, to_t=T0 + 50) == [20, 30, 40, 50]


def test_a_time_between_two_tracks_of_a_voyage_gets_the_leg_between_them():
    assert wanted(*in_windows(sail(10), 5), from_t=T0 + 44, to_t=T0 + 46) == [40, 50]


@pytest.mark.parametrize(
    ("lon", "box", "points"),
    [
        (8.1, (8.11, 54.1, 8.12, 54.3), [0, 600]),
        (8.1, (8.11, 54.25, 8.12, 54.3), []),
        (179.98, (179.999, 54.1, -179.999, 54.3), [0, 600]),
        (179.98, (0.0, 54.1, 10.0, 54.3), []),
    ],
)
def test_a_leg_that_only_passes_through_a_box_counts(lon, box, points):
    assert wanted(sail(2, step_s=600, lon=lon), box=box) == points


def test_a_track_that_is_in_the_box_at_another_time_does_not_count():
    ship, box = sail(2, step_s=600), (8.13, 54.1, 8.14, 54.3)
    assert wanted(ship, box=box, to_t=T0 + 60) == []
    assert wanted(ship, box=box, to_t=T0 + 500) == [0, 600]
