"""GeoJSON (RFC 7946): a feature a voyage, whose line is cut at each gap and at 180°."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from pipeline.routes import Routes
from worker.exports.voyages import iso_times, motion_of, voyages_in


def features(routes: Routes, names: dict[int, str]) -> Iterator[dict[str, Any]]:
    """What is known of each position is nested in the properties as the coordinates are."""
    if not len(routes.rows):
        return
    routes = routes.broken_at_gaps().broken_at_180()
    rows = routes.rows
    places = np.column_stack((rows["lon"], rows["lat"])).round(7).tolist()
    columns: dict[str, list[Any]] = {"times": iso_times(rows), **motion_of(rows)}
    columns["line_ends"] = routes.added.tolist()
    for facts, lines in voyages_in(routes, names):
        yield {
            "type": "Feature",
            "geometry": {"type": "MultiLineString", "coordinates": _nested(places, lines)},
            "properties": facts | {name: _nested(one, lines) for name, one in columns.items()},
        }


def write(batches: Iterator[Routes], names: dict[int, str], file: BinaryIO) -> None:
    spell, comma = json.JSONEncoder(separators=(",", ":")).encode, ""
    file.write(b'{"type":"FeatureCollection","features":[')
    for routes in batches:
        for feature in features(routes, names):
            file.write(f"{comma}\n{spell(feature)}".encode())
            comma = ","
    file.write(b"\n]}\n")


def _nested(values: list[Any], lines: list[slice]) -> list[list[Any]]:
    """A line needs two positions, so a lone one is given twice."""
    return [values[line] * (1 + (line.stop - line.start == 1)) for line in lines]
