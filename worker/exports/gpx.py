"""GPX 1.1: a track a voyage, and a segment for each stretch between gaps."""

from collections.abc import Iterator
from html import escape
from typing import BinaryIO

import numpy as np

from pipeline.routes import Routes
from worker.exports.voyages import iso_times, voyages_in

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" creator="aiswake" xmlns="http://www.topografix.com/GPX/1/1" \
xmlns:aiswake="urn:aiswake:gpx:1">
"""
_EXTENSIONS = ("mmsi", "voyage", "bound_m", "true_fixes")


def write(batches: Iterator[Routes], names: dict[int, str], file: BinaryIO) -> None:
    file.write(_HEAD.encode())
    for routes in map(Routes.broken_at_gaps, batches):
        rows = routes.rows
        lons = np.where(rows["lon"].round(7) == 180, -180, rows["lon"])  # as the schema asks
        points = [
            f'<trkpt lat="{lat:.7f}" lon="{lon:.7f}"><time>{time}</time></trkpt>\n'
            for lat, lon, time in zip(
                rows["lat"].tolist(), lons.tolist(), iso_times(rows), strict=True
            )
        ]
        for facts, lines in voyages_in(routes, names):
            title = escape(f"{facts['name'] or facts['mmsi']} {facts['start']}")
            more = (f"<aiswake:{one}>{facts[one]}</aiswake:{one}>".lower() for one in _EXTENSIONS)
            file.write(
                f"<trk><name>{title}</name><extensions>{''.join(more)}</extensions>\n".encode()
            )
            for line in lines:
                file.write(f"<trkseg>\n{''.join(points[line])}</trkseg>\n".encode())
            file.write(b"</trk>\n")
    file.write(b"</gpx>\n")
