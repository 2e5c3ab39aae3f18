"""Stored tracks as lines: where a vessel was heard without a gap, and where it was not."""

from typing import NamedTuple

import numpy as np

from model.arrays import Flags, Floats, Ints, Rows, owners_of
from pipeline.reports import UNAVAILABLE
from pipeline.tracks import GAP_S
from pipeline.unpacking import POINT, Points, Statuses, moments_of


class Routes(NamedTuple):
    """The points of a batch of tracks, in order of vessel, voyage and time."""

    tracks: Rows  # the documents' fields, by the documents' names
    statuses: Statuses
    gaps: Ints  # [gap, (from, to)], as moments
    rows: Rows
    owners: Ints  # the track of each row
    linked: Flags  # a leg leads from this row to the next
    added: Flags  # the row only marks where a line ends

    @classmethod
    def of(cls, tracks: Rows, points: Points, statuses: Statuses, gaps: Ints) -> "Routes":
        """A leg also leads from a track to the next of its voyage, unless that is a gap."""
        rows, starts = points
        linked, lasts = np.ones(len(rows), np.bool_), starts[1:] - 1
        linked[lasts] = False
        silence_s = rows["t"][starts[1:-1]] - rows["t"][lasts[:-1]]
        linked[lasts[:-1]] = ~new_voyages(tracks)[1:] & (silence_s > 0) & (silence_s <= GAP_S)
        owners = owners_of(np.diff(starts))
        return cls(tracks, statuses, gaps, rows, owners, linked, np.zeros_like(linked))

    @property
    def moments(self) -> Ints:
        return moments_of(self.owners, self.rows["t"])

    @property
    def line_starts(self) -> Ints:
        """The first row of each unbroken line, and then where the last ends."""
        return np.append(0, np.flatnonzero(~self.linked) + 1)

    def only(self, kept: Flags) -> "Routes":
        if kept.all():
            return self
        return self._replace(
            rows=self.rows.compress(kept),
            owners=self.owners[kept],
            linked=(self.linked & np.append(kept[1:], False))[kept],
            added=self.added[kept],
        )

    def on_legs(self, legs: Ints, t: Ints | Floats) -> Rows:
        """The place at each time, on the leg that leads from each row. It has no motion."""
        here, there = self.rows.take(legs), self.rows.take(legs + self.linked[legs])
        share = (t - here["t"]) / np.maximum(there["t"] - here["t"], 1)
        rows = np.empty(len(legs), POINT)
        rows["t"] = t
        rows["lon"] = wrapped(here["lon"] + share * wrapped(there["lon"] - here["lon"]))
        rows["lat"] = here["lat"] + share * (there["lat"] - here["lat"])
        rows["sog"] = rows["cog"] = rows["heading"] = UNAVAILABLE
        rows["status"] = self.statuses.at(moments_of(self.owners[legs], rows["t"]))
        return rows

    def broken_at_gaps(self) -> "Routes":
        """A gap may lie in the middle of a leg, whose ends are then heard and its middle not."""
        if not len(self.gaps) or not len(self.rows):
            return self
        ends, moments = np.unique(self.gaps), self.moments
        legs = moments.searchsorted(ends, "right") - 1
        within = self.linked[legs] & (self.owners[legs] == ends >> 32) & (moments[legs] < ends)
        routes = self._with(legs[within], self.on_legs(legs[within], ends[within] & 0xFFFFFFFF))
        return routes._replace(linked=routes.linked & ~np.isin(routes.moments, self.gaps[:, 0]))

    def broken_at_180(self) -> "Routes":
        """A line ends on one side of the antimeridian, and the next begins on the other."""
        lon, t = self.rows["lon"], self.rows["t"]
        legs = np.flatnonzero(self.linked[:-1] & (abs(np.diff(lon)) > 180))
        side = np.copysign(180, lon[legs])
        share = abs(side - lon[legs]) / np.maximum(abs(wrapped(lon[legs + 1] - lon[legs])), 1e-12)
        ends = self.on_legs(legs.repeat(2), (t[legs] + share * (t[legs + 1] - t[legs])).repeat(2))
        ends["lon"] = np.column_stack((side, -side)).ravel()
        routes = self._with(legs.repeat(2), ends)
        routes.linked[legs + 1 + 2 * np.arange(len(legs))] = False
        return routes

    def _with(self, legs: Ints, rows: Rows) -> "Routes":
        return self._replace(
            rows=np.insert(self.rows, legs + 1, rows),
            owners=np.insert(self.owners, legs + 1, self.owners[legs]),
            linked=np.insert(self.linked, legs + 1, True),
            added=np.insert(self.added, legs + 1, True),
        )


def new_voyages(tracks: Rows) -> Flags:
    """Whether each track is of another voyage than the one before it."""
    vessel, voyage = (np.diff(tracks[name], prepend=-1) for name in ("mmsi", "voyage"))
    return (vessel | voyage).astype(np.bool_)


def wrapped(degrees: Floats) -> Floats:
    """Longitudes, or their differences, brought within ±180°."""
    return degrees - 360 * (degrees / 360).round()
