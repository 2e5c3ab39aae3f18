"""Which voyage a track belongs to.

That is decided from the vessel's earlier tracks and not from the open windows, so a voyage goes on
across restarts. A voyage's id is the time of its first report, and is unique with the MMSI.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pipeline.reach import SILENCE_S, distance_m, reach_m
from pipeline.reports import PRECISE
from pipeline.tracks import Track, ends_of, points_of

_RECENT = 32  # voyages of one MMSI that may still go on


class _End(NamedTuple):
    t: int
    lon: float
    lat: float
    sog: int
    arrived: bool = False


class Voyages:
    def __init__(self) -> None:
        self._tails: defaultdict[int, dict[int, _End]] = defaultdict(dict)  # latest last

    def recall(self, tracks: list[Track], voyages: list[int]) -> None:
        """Learn of stored tracks."""
        ends = zip(tracks, voyages, _ends(tracks), strict=True)
        for track, voyage, (_, last) in sorted(ends, key=lambda row: row[0].end):
            self._extend(track.mmsi, voyage, last)

    def assign(self, tracks: list[Track]) -> list[int]:
        """Each track continues the nearest voyage that ended just before it, or begins one."""
        voyages = []
        for track, (first, last) in zip(tracks, _ends(tracks), strict=True):
            voyages.append(self._voyage_from(track.mmsi, first))
            self._extend(track.mmsi, voyages[-1], last)
        return voyages

    def forget(self, mmsi: int) -> None:
        self._tails.pop(mmsi, None)

    def forget_before(self, mmsi: int, t: int) -> None:
        """Drop the voyages that no track from this time on can continue."""
        tails = self._tails[mmsi]
        for voyage in [voyage for voyage, tail in tails.items() if tail.t + SILENCE_S <= t]:
            del tails[voyage]

    def _voyage_from(self, mmsi: int, first: _End) -> int:
        tails = self._tails[mmsi]
        voyage, least_m = None, float("inf")
        for candidate, tail in islice(reversed(tails.items()), _RECENT):
            if 0 < first.t - tail.t < SILENCE_S and not tail.arrived:
                apart_m = distance_m(first.lon, first.lat, tail.lon, tail.lat)
                within_m = reach_m(first.t - tail.t, mmsi, max(first.sog, tail.sog), PRECISE)
                if apart_m <= min(within_m, least_m):
                    voyage, least_m = candidate, apart_m
        if voyage is None:
            voyage = first.t
            while voyage in tails:  # a twin that was first heard in the same second
                voyage -= 1
        return voyage

    def _extend(self, mmsi: int, voyage: int, last: _End) -> None:
        self._tails[mmsi].pop(voyage, None)
        self._tails[mmsi][voyage] = last


def _ends(tracks: list[Track]) -> Iterator[tuple[_End, _End]]:
    known = [track.ends for track in tracks if track.ends]
    ends = known if len(known) == len(tracks) else ends_of(points_of(tracks))
    for track, (first, last) in zip(tracks, ends, strict=True):
        yield _End(*first), _End(*last, track.arrived)
