"""Tracks that are still packed, as an Arrow table with the documents' own names."""

from typing import Any

import numpy as np
import pyarrow as pa

from model.arrays import starts_of
from pipeline.routes import Routes
from pipeline.tracks import Track
from pipeline.unpacking import moments_of, unpack_joined
from worker.errors import UserError
from worker.mongo.documents import FORMAT, check_format

_TRACK = np.dtype(
    [(name, np.int64) for name in ("_id", "mmsi", "voyage", "reports", "points")]
    + [(name, np.float64) for name in ("bound", "error", "mean")]
    + [("fixes", np.bool_), ("start", "datetime64[s]"), ("end", "datetime64[s]")]
)
SCHEMA = pa.schema(
    {name: pa.from_numpy_dtype(_TRACK[name]) for name in _TRACK.names or ()}
    | {"gaps": pa.list_(pa.list_(pa.int64(), 2)), "data": pa.large_binary(), "v": pa.int8()}
)
_RARE = ("fixes", "gaps")
_ORDER = [(name, "ascending") for name in ("mmsi", "voyage", "start")]


def from_documents(documents: list[dict[str, Any]]) -> pa.Table:
    try:
        table = pa.Table.from_struct_array(pa.array(documents, pa.struct(SCHEMA)))
        whole = not any(table[name].null_count for name in SCHEMA.names if name not in _RARE)
        if whole and (table["v"].to_numpy() == FORMAT).all():
            return table
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    if len(documents) > 1:
        return pa.concat_tables(from_documents([document]) for document in documents)
    check_format(documents[0])
    raise UserError(
        f"The track {documents[0]['_id']} lacks a field, or has one of the wrong type. Restore "
        "its document from a backup, or delete it."
    )


def from_tracks(tracks: list[Track], voyages: list[int]) -> pa.Table:
    them = Track._make(zip(*tracks, strict=True))
    columns = (
        [0] * len(tracks), them.mmsi, voyages, them.reports, them.points, them.bound_m,
        them.max_error_m, them.mean_error_m, them.true_fixes, them.start, them.end, them.gaps,
        them.data, [FORMAT] * len(tracks),
    )  # fmt: skip
    return pa.table(list(columns), schema=SCHEMA)


def in_order(tables: list[pa.Table]) -> pa.Table:
    return pa.concat_tables([SCHEMA.empty_table(), *tables]).sort_by(_ORDER)


def fields_of(table: pa.Table) -> np.ndarray[Any, Any]:
    tracks = np.empty(len(table), _TRACK)
    for name in _TRACK.names or ():
        tracks[name] = (table[name].fill_null(False) if name in _RARE else table[name]).to_numpy()
    return tracks


def routes_of(table: pa.Table) -> Routes:
    """Of a table that is in order."""
    tracks = fields_of(table)
    start_t = tracks["start"].astype(np.int64)
    packed, gaps = (table[name].combine_chunks() for name in ("data", "gaps"))
    cuts = np.frombuffer(packed.buffers()[1], np.int64)[packed.offset :][: len(table) + 1]
    data = np.frombuffer(packed.buffers()[2], np.uint8)[cuts[0] : cuts[-1]]
    points, statuses = unpack_joined(data, starts_of(np.diff(cuts)), start_t, tracks["points"])
    owners = gaps.value_parent_indices().to_numpy()[:, None]
    since_s = gaps.flatten().flatten().to_numpy().reshape(-1, 2)
    return Routes.of(tracks, points, statuses, moments_of(owners, start_t[owners] + since_s))
