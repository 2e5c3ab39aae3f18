"""CSV and GeoParquet: a row a point."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.arrays import Floats
from pipeline.routes import Routes

_COLUMNS = pa.schema(
    {
        "mmsi": pa.int64(),
        "voyage": pa.string(),
        "time": pa.timestamp("s", "UTC"),
        "lon": pa.float64(),
        "lat": pa.float64(),
        "sog": pa.float64(),
        "cog": pa.float64(),
        "heading": pa.int16(),
        "status": pa.int8(),
        "bound_m": pa.float64(),
        "true_fixes": pa.bool_(),
        "name": pa.string(),
    }
)
_STEPS = {"sog": 10, "cog": 10, "heading": 1, "status": 1}  # in a unit
# With no `crs`, GeoParquet means longitude and latitude on WGS84.
_GEO = {
    "version": "1.1.0",
    "primary_column": "geometry",
    "columns": {"geometry": {"encoding": "WKB", "geometry_types": ["Point"]}},
}
_WKB_POINT = np.dtype([("little_endian", "u1"), ("type", "<u4"), ("x", "<f8"), ("y", "<f8")])
# A spreadsheet that expects another separator starts a cell after it, whatever the quotes.
_FORMULA = re.compile(r"""(^|[;,\t\r\n])([\s"]*[-+=@])""")


def write_csv(batches: Iterator[Routes], names: dict[int, str], file: BinaryIO) -> None:
    """What a track's rows share is spelled once, and speeds and courses are looked up."""
    file.write(f"{','.join(_COLUMNS.names)}\n".encode())
    for routes in batches:
        rows = routes.rows
        mmsi, voyage, bound_m, true_fixes, name = _of_tracks(routes, names)
        name = pa.array(map(_as_cell, name.dictionary.to_pylist())).take(name.indices)
        spaced = _text(pa.array(rows["t"], pa.timestamp("s")))
        lines = _joined(
            _joined(mmsi, voyage).take(routes.owners),
            pc.binary_replace_slice(pc.binary_replace_slice(spaced, 10, 11, "T"), 19, 19, "Z"),
            *map(pa.array, _places(routes)),
            *(_spellings(steps).take(rows[field] + 1) for field, steps in _STEPS.items()),
            _joined(bound_m, true_fixes, name).take(routes.owners),
        )
        file.write(lines.buffers()[2][: np.frombuffer(lines.buffers()[1], np.int32)[len(lines)]])


def write_geoparquet(batches: Iterator[Routes], names: dict[int, str], file: BinaryIO) -> None:
    import pyarrow.parquet

    schema = _COLUMNS.append(pa.field("geometry", pa.binary()))
    schema = schema.with_metadata({"geo": json.dumps(_GEO)})
    repeated = ["mmsi", "voyage", "bound_m", "name", *_STEPS]
    with pyarrow.parquet.ParquetWriter(
        file, schema, compression="zstd", use_dictionary=repeated
    ) as writer:
        for routes in batches:
            rows, (lon, lat) = routes.rows, _places(routes)
            mmsi, voyage, *rest = (one.take(routes.owners) for one in _of_tracks(routes, names))
            motion = (
                pa.array(rows[field] / steps if steps > 1 else rows[field], mask=rows[field] < 0)
                for field, steps in _STEPS.items()
            )
            columns = [mmsi, voyage, rows["t"], lon, lat, *motion, *rest, _wkb(lon, lat)]
            writer.write_table(pa.table(columns, schema=schema))


def _of_tracks(routes: Routes, names: dict[int, str]) -> list[pa.Array]:
    tracks = routes.tracks
    vessels, which = np.unique(tracks["mmsi"], return_inverse=True)
    named = pa.array(map(names.get, vessels.tolist()), pa.string()).take(which)
    mmsi, voyage = pa.array(tracks["mmsi"]), pa.array(tracks["voyage"])
    return [
        mmsi,
        pc.binary_join_element_wise(_text(mmsi), _text(voyage), "-"),
        pa.array(tracks["bound"]),
        pa.array(tracks["fixes"]),
        named.dictionary_encode(null_encoding="encode"),
    ]


def _places(routes: Routes) -> tuple[Floats, Floats]:
    return routes.rows["lon"].round(7), routes.rows["lat"].round(7)


def _wkb(lon: Floats, lat: Floats) -> pa.Array:
    points = np.empty(len(lon), _WKB_POINT)
    points["little_endian"], points["type"], points["x"], points["y"] = 1, 1, lon, lat
    buffers = [None, pa.py_buffer(points.view(np.uint8))]
    return pa.Array.from_buffers(pa.binary(_WKB_POINT.itemsize), len(lon), buffers)


def _as_cell(name: str | None) -> str:
    """The last cell of a row. An apostrophe keeps a spreadsheet from reading it as a formula."""
    text = _FORMULA.sub(r"\1'\2", name or "")
    return '"{}"\n'.format(text.replace('"', '""')) if re.search('[",\r\n]', text) else f"{text}\n"


@cache
def _spellings(steps: int) -> pa.Array:
    """Of every value from -1, which is not available, to the greatest speed."""
    return pa.concat_arrays([pa.array([""]), _text(pa.array(np.arange(10_230) / steps))])


def _text(column: pa.Array) -> pa.Array:
    return column.cast(pa.string())


def _joined(*columns: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*map(_text, columns), ",")
