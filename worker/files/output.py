"""Tracks to CSV or Parquet: a row a point, in order of vessel, voyage and time."""

import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa

from model.arrays import Flags, Ints
from pipeline.selection import Selection
from pipeline.tracks import Track, points_of
from pipeline.unpacking import Points
from worker.errors import UserError
from worker.files.atomic import replacing
from worker.files.formats import COLUMNS, WRITERS

_POINTS_A_WRITE = 100_000


class Output:
    """Tracks come in any order, and wait in a temporary database that spills to disk."""

    def __init__(self, spool: sqlite3.Connection) -> None:
        self._spool = spool
        self.tracks = self.points = 0
        spool.execute("CREATE TABLE tracks (mmsi, voyage, start, track)")

    def add(self, tracks: list[Track], voyages: list[int]) -> None:
        rows = zip(tracks, voyages, strict=True)
        values = ((track.mmsi, voyage, track.start, pickle.dumps(track)) for track, voyage in rows)
        self._spool.executemany("INSERT INTO tracks VALUES (?, ?, ?, ?)", values)

    def tables(self, selection: Selection) -> Iterator[pa.Table]:
        for tracks, voyages in self._in_order():
            points = points_of(tracks)
            wanted = selection.wanted(points)
            yield _table(tracks, voyages, points, wanted)
            self.tracks += int(np.logical_or.reduceat(wanted, points.starts[:-1]).sum())
            self.points += int(wanted.sum())

    def _in_order(self) -> Iterator[tuple[list[Track], list[int]]]:
        tracks: list[Track] = []
        voyages: list[int] = []
        points = 0
        query = "SELECT voyage, track FROM tracks ORDER BY mmsi, voyage, start"
        for voyage, pickled in self._spool.execute(query):
            tracks.append(pickle.loads(pickled))
            voyages.append(voyage)
            points += tracks[-1].points
            if points >= _POINTS_A_WRITE:
                yield tracks, voyages
                tracks, voyages, points = [], [], 0
        if tracks:
            yield tracks, voyages


@contextmanager
def output_to(path: Path, selection: Selection) -> Iterator[Output]:
    if not (write := WRITERS.get(path.suffix.lower())):
        raise UserError(
            f"Cannot write {path}: its ending names no format. End -o in {' or '.join(WRITERS)}."
        )
    with replacing(path) as file, closing(sqlite3.connect("")) as spool:
        output = Output(spool)
        yield output
        write(output.tables(selection), file)


def _table(tracks: list[Track], voyages: list[int], points: Points, wanted: Flags) -> pa.Table:
    rows = points.rows.compress(wanted)
    owner: Ints = np.repeat(np.arange(len(tracks)), np.diff(points.starts))[wanted]
    names = [f"{track.mmsi}-{voyage}" for track, voyage in zip(tracks, voyages, strict=True)]
    columns = [
        pa.array([track.mmsi for track in tracks]).take(owner),
        pa.array(names).take(owner),
        pa.array(rows["t"], COLUMNS.field("time").type),
        rows["lon"].round(7),
        rows["lat"].round(7),
        *(pa.array(rows[name] / 10, mask=rows[name] < 0) for name in ("sog", "cog")),
        *(pa.array(rows[name], mask=rows[name] < 0) for name in ("heading", "status")),
        pa.array([float(track.bound_m) for track in tracks]).take(owner),
        pa.array([track.true_fixes for track in tracks]).take(owner),
    ]
    return pa.table(columns, schema=COLUMNS)
