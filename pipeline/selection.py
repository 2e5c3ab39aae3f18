"""Which tracks, and which of their points, someone asked for."""

from dataclasses import dataclass

import numpy as np

from model.arrays import Flags, Floats
from pipeline.reports import LAST_TIME
from pipeline.routes import Routes, wrapped

Box = tuple[float, float, float, float]
"""West, south, east, north. West is greater than east across 180°."""


@dataclass(frozen=True)
class Selection:
    mmsis: tuple[int, ...] = ()
    from_t: int = 0
    to_t: int = LAST_TIME
    box: Box | None = None
    voyage: int | None = None

    @property
    def is_timed(self) -> bool:
        return self.from_t > 0 or self.to_t < LAST_TIME

    def of(self, routes: Routes) -> Routes:
        """The points of the legs that share the time, in tracks that pass through the box then.

        A point just outside the time is wanted, since the line up to it is needed to place the
        vessel within the time.
        """
        if self.is_timed:
            t = routes.rows["t"]
            leads_in = routes.linked & (np.roll(t, -1) > self.from_t)
            leads_out = np.roll(routes.linked & (t < self.to_t), 1)
            routes = routes.only(((t >= self.from_t) | leads_in) & ((t <= self.to_t) | leads_out))
        if self.box:
            passes = np.zeros(len(routes.tracks), np.bool_)
            passes[routes.owners[self._passing(routes, self.box)]] = True
            # A track in between may be outside the box, and was then never fetched.
            skips = np.diff(routes.tracks["_id"][routes.owners], append=0) > 1
            routes = routes._replace(linked=routes.linked & ~skips).only(passes[routes.owners])
        return routes

    def _passing(self, routes: Routes, box: Box) -> Flags:
        """Clip each leg of a track by time, latitude and longitude in turn (Liang and Barsky)."""
        west, south, east, north = box
        width = east - west if west <= east else east - west + 360
        goes_on = routes.linked & (np.diff(routes.owners, append=-1) == 0)
        here, there = routes.rows, routes.rows.take(np.arange(len(goes_on)) + goes_on)
        shares: tuple[Floats, Floats] = np.zeros(len(here)), np.ones(len(here))
        shares = _clip(here["t"], there["t"] - here["t"], self.from_t, self.to_t, *shares)
        shares = _clip(here["lat"], there["lat"] - here["lat"], south, north, *shares)
        from_west, step = (here["lon"] - west) % 360, wrapped(there["lon"] - here["lon"])
        turns = [_clip(from_west, step, turn, turn + width, *shares) for turn in (-360, 0, 360)]
        return np.asarray(np.any([enters <= leaves for enters, leaves in turns], axis=0))


def _clip(
    start: Floats, step: Floats, least: float, most: float, low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    """Narrow the shares from `low` to `high` to those with `start + share * step` in range."""
    with np.errstate(divide="ignore", invalid="ignore"):
        one, other = (least - start) / step, (most - start) / step
    always = np.where((least <= start) & (start <= most), np.inf, -np.inf)
    one, other = np.where(step == 0, -np.inf, one), np.where(step == 0, always, other)
    return np.maximum(low, np.minimum(one, other)), np.minimum(high, np.maximum(one, other))
