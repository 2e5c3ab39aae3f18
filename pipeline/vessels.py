"""The news of each vessel since it was last written: its latest position and particulars."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from model.arrays import Rows
from pipeline.particulars import Facts, Particulars
from pipeline.reports import joined

_VESSELS_A_PART = 2000


class News(NamedTuple):
    positions: Rows  # one report a vessel
    facts: dict[int, tuple[int, Facts]]  # by MMSI: when they were last heard, and what

    def in_parts(self) -> Iterator["News"]:
        facts = list(self.facts.items())
        for first in range(0, max(len(self.positions), len(facts)), _VESSELS_A_PART):
            part = slice(first, first + _VESSELS_A_PART)
            yield News(self.positions[part], dict(facts[part]))


class Vessels:
    def __init__(self) -> None:
        self._positions: list[Rows] = []
        self._facts: dict[int, tuple[int, Facts]] = {}

    def moved(self, reports: Rows) -> None:
        if len(reports):
            self._positions.append(reports)

    def described(self, heard: list[Particulars]) -> None:
        for mmsi, t, facts in heard:
            known_t, known = self._facts.get(mmsi, (t, {}))
            self._facts[mmsi] = (t, known | facts) if t >= known_t else (known_t, facts | known)

    def ship_types(self, mmsis: list[int]) -> dict[int, int]:
        """Of those of these vessels whose news has one."""
        told = {mmsi: self._facts[mmsi][1].get("ship_type") for mmsi in self._facts.keys() & mmsis}
        return {mmsi: int(ship_type) for mmsi, ship_type in told.items() if ship_type}

    def take(self) -> News:
        reports = joined(self._positions)
        reports = reports.take(np.lexsort((-reports["t"], reports["mmsi"])))
        news = News(reports.take(np.unique(reports["mmsi"], return_index=True)[1]), self._facts)
        self._positions, self._facts = [], {}
        return news
