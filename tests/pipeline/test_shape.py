import numpy as np
import pytest

from pipeline.reports import REPORT
from pipeline.shape import shape_errors_m
from pipeline.unpacking import Points
from tests.fleet import windows_of


def line(*places_m):
    rows = np.zeros(len(places_m), REPORT)
    rows["t"], x, y = np.array(places_m).T
    rows["lon"], rows["lat"] = x / 111_319.49, y / 110_574.28
    return rows


def measured(reports, points):
    return shape_errors_m(windows_of(reports), Points(points, np.array([0, len(points)])))


def test_ace_is_the_mean_distance_to_the_leg_whatever_the_time():
    reports = line((0, 0, 0), (1, 900, 30), (2, 950, -10), (9, 1000, 0))
    assert measured(reports, reports[[0, 3]]) == pytest.approx((10, 30), abs=0.01)


def test_the_hausdorff_distance_is_to_the_nearest_of_all_legs():
    reports = line((0, 0, 0), (1, 500, 95), (2, 1000, 0), (3, 1000, 100), (4, 0, 100))
    assert measured(reports, reports[[0, 2, 3, 4]]) == pytest.approx((19, 5), abs=0.01)


def test_a_moved_point_counts_toward_the_hausdorff_distance():
    reports = line((0, 0, 0), (1, 100, 0))
    assert measured(reports, line((0, -20, 0), (1, 100, 0))) == pytest.approx((0, 20), abs=0.01)
