from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.reports import LAST_TIME
from pipeline.sampling import sampled
from tests.fleet import T0, WGS84, sail
from tests.stored import TDTR, in_windows, routes_for


@st.composite
def voyages(draw):
    """A ship with gaps anywhere, in windows of any size, that may cross 180° or go straight."""
    steps_s = draw(st.lists(st.sampled_from([1, 20, 600, 601, 1500]), min_size=1, max_size=30))
    how = {"lon": draw(st.sampled_from([8.0, 179.98])), "wander": draw(st.sampled_from([0, 9]))}
    ship = sail(len(steps_s), step_s=np.array(steps_s), lat=1.0, **how)
    return ship, routes_for(*in_windows(ship, draw(st.integers(1, 30))), compressor=TDTR)


def heard(t):
    stretches = np.split(t, np.flatnonzero(np.diff(t) > 600) + 1)
    return [(stretch[0], stretch[-1]) for stretch in stretches]


@given(voyages())
def test_lines_break_at_the_gaps_and_nowhere_else(voyage):
    ship, routes = voyage
    routes = routes.broken_at_gaps()
    t = routes.rows["t"]
    assert [(t[a], t[b - 1]) for a, b in pairwise(routes.line_starts)] == heard(ship["t"])


@given(voyages())
def test_no_leg_crosses_180_once_it_is_cut_there(voyage):
    routes = voyage[1].broken_at_gaps().broken_at_180()
    assert (abs(np.diff(routes.rows["lon"]))[routes.linked[:-1]] < 1).all()
    assert (np.diff(routes.rows["t"]) >= 0).all()


@given(voyages(), st.sampled_from([1, 7, 60]))
def test_samples_fill_the_time_that_was_heard_within_the_bound(voyage, every_s):
    ship, routes = voyage
    samples = sampled(routes, every_s, 0, LAST_TIME).rows
    times = [t for a, b in heard(ship["t"]) for t in range(a, b + 1) if t % every_s == 0]
    assert samples["t"].tolist() == times
    ours, theirs = samples[np.isin(times, ship["t"])], ship[np.isin(ship["t"], times)]
    assert all(WGS84.inv(*a, *b)[2] <= 25 for a, b in zip(
        ours[["lon", "lat"]].tolist(), theirs[["lon", "lat"]].tolist(), strict=True
    ))  # fmt: skip


def test_a_sample_has_its_legs_motion_and_the_status_of_its_time():
    ship = sail(60, wander=0, noise_m=0, course=45.0)
    ship["status"][30:] = 7
    routes = routes_for(ship, compressor=TDTR)
    assert len(routes.rows) == 2
    first, before, after = sampled(routes, 1, T0, T0 + 300).rows[[0, -2, -1]]
    assert first == routes.rows[0]
    assert (before["status"], after["status"]) == (0, 7)
    assert after[["sog", "cog", "heading"]].tolist() == pytest.approx((100, 450, -1), abs=1)
