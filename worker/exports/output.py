"""From packed tracks to a file: put them in order, unpack, select, resample and write."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from model.arrays import Rows
from pipeline.routes import Routes, new_voyages
from pipeline.selection import Selection
from pipeline.unpacking import moments_of
from worker.errors import UserError
from worker.exports import geojson, gpx, tables
from worker.exports.spool import Spool
from worker.exports.stored import fields_of, routes_of
from worker.files.atomic import replacing
from worker.terminal import Show

_POINTS_A_WRITE, _LONGEST_WHOLE_VOYAGE = 100_000, 300_000


class Format(NamedTuple):
    write: Callable[[Iterator[Routes], dict[int, str], BinaryIO], None]
    media_type: str
    has_lines: bool = False


FORMATS = {
    ".csv": Format(tables.write_csv, "text/csv"),
    ".parquet": Format(tables.write_geoparquet, "application/vnd.apache.parquet"),
    ".geojson": Format(geojson.write, "application/geo+json", has_lines=True),
    ".gpx": Format(gpx.write, "application/gpx+xml", has_lines=True),
}


class Output:
    def __init__(self, spool: Spool, selection: Selection, every_s: int | None = None) -> None:
        self._spool, self._selection, self._every_s = spool, selection, every_s
        self.add = spool.add
        self.names: dict[int, str] = {}
        self.tracks = self.points = 0

    def write(self, form: Format, file: BinaryIO, show: Show = lambda *_: None) -> None:
        form.write(self._batches(form.has_lines, show), self.names, file)

    def _batches(self, as_lines: bool, show: Show) -> Iterator[Routes]:
        done, continues = 0, False
        for table in self._spool.by_vessel():
            for first, end, goes_on in _cuts(fields_of(table), self._every_s):
                routes = self._wanted(routes_of(table.slice(first, end - first)))
                starts = moments_of(np.arange(end - first), routes.tracks["start"].astype(np.int64))
                if goes_on:
                    routes = routes.only(routes.moments <= starts[-1])
                    routes.tracks["reports"][-1] = routes.tracks["points"][-1] = 0
                new = routes.only(routes.moments > starts[0]) if continues else routes
                self.points += len(new.rows)
                self.tracks += int((np.bincount(routes.owners)[: end - first - goes_on] > 0).sum())
                if len(new.rows):
                    yield routes if as_lines else new
                continues = goes_on
                show("Writing", done + end, self._spool.tracks)
            done += len(table)

    def _wanted(self, routes: Routes) -> Routes:
        routes = self._selection.of(routes)
        if not self._every_s:
            return routes
        from pipeline.sampling import sampled  # pyproj is slow to import

        routes = sampled(routes, self._every_s, self._selection.from_t, self._selection.to_t)
        return routes._replace(gaps=routes.gaps[:0])


def _cuts(tracks: Rows, every_s: int | None) -> Iterator[tuple[int, int, bool]]:
    """Batches of whole voyages: the first track, the end, and whether the next batch goes on.

    A voyage too long for one batch is cut at a track's first point, and both batches get that track
    so that each knows the legs on either side of the point.
    """
    samples = (tracks["end"] - tracks["start"]).astype(np.int64) // every_s if every_s else 0
    so_far = np.cumsum(tracks["points"] + samples)
    voyages = np.append(np.flatnonzero(new_voyages(tracks)), len(tracks))
    first = 0
    while first < len(tracks):
        enough = min(int(so_far.searchsorted(so_far[first] + _POINTS_A_WRITE)) + 1, len(tracks))
        end = int(voyages[voyages.searchsorted(enough)])
        goes_on = bool(so_far[end - 1] - so_far[enough - 1] > _LONGEST_WHOLE_VOYAGE)
        yield first, enough if goes_on else end, goes_on
        first = enough - 1 if goes_on else end


@contextmanager
def output_to(
    path: Path, show: Show, selection: Selection, every_s: int | None = None
) -> Iterator[Output]:
    if not (form := FORMATS.get(path.suffix.lower())):
        *others, last = FORMATS
        raise UserError(
            f"Cannot write {path}: its ending names no format. End -o in {', '.join(others)} or "
            f"{last}."
        )
    with replacing(path) as file, tempfile.TemporaryFile() as spill:
        output = Output(Spool(spill), selection, every_s)
        yield output
        output.write(form, file, show)
