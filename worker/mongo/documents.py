"""A track as a document, and back. docs/storage.md is the specification."""

import time
from typing import Any

from bson import DatetimeMS, Int64, encode
from bson.raw_bson import RawBSONDocument

from pipeline.tracks import Track
from worker.errors import UserError

Document = dict[str, Any]

FORMAT = 1
USUAL_SPAN_S = 3 * 3600
"""A longer track states its `span`, so that a query knows how far past its time to look."""
_NUMBER_BITS = 32


def date(t: int) -> DatetimeMS:
    return DatetimeMS(t * 1000)


def seconds(moment: DatetimeMS) -> int:
    return int(moment) // 1000


def during(from_t: int, to_t: int) -> Document:
    """The query for tracks that share any of this time."""
    return {"end": {"$gte": date(from_t)}, "start": {"$lte": date(to_t)}}


def first_id(mmsi: int) -> int:
    """A vessel's tracks are numbered from this, in the order that they were written."""
    return mmsi << _NUMBER_BITS


def document_of(track: Track, track_id: int, voyage: int) -> RawBSONDocument:
    """Encoded here, once, so that its size is known."""
    west, south, east, north = track.box
    document = {
        "_id": Int64(track_id),
        "v": FORMAT,
        "mmsi": track.mmsi,
        "voyage": voyage,
        "start": date(track.start),
        "end": date(track.end),
        "reports": track.reports,
        "points": track.points,
        "w": west,
        "s": south,
        "e": east,
        "n": north,
        "bound": int(track.bound_m) if track.bound_m % 1 == 0 else track.bound_m,
        "error": track.max_error_m,
        "mean": track.mean_error_m,
        "at": date(int(time.time())),
        "data": track.data,
    }
    for name, value in (
        ("arrived", track.arrived),
        ("fixes", track.true_fixes),
        ("gaps", track.gaps),
    ):
        if value:
            document[name] = value
    if track.end - track.start > USUAL_SPAN_S:
        document["span"] = track.end - track.start
    return RawBSONDocument(encode(document))


def document_bytes(track: Track) -> int:
    """What a track would take, were it stored."""
    return len(document_of(track, 0, track.start).raw)


def check_format(document: Document) -> None:
    if document.get("v") != FORMAT:
        raise UserError(
            f"The track {document['_id']} has format {document.get('v')}, and this aiswake reads "
            f"format {FORMAT}. Upgrade aiswake, or check that --mongo names aiswake's database."
        )


def track_of(document: Document) -> Track:
    check_format(document)
    return Track(
        mmsi=document["mmsi"],
        start=seconds(document["start"]),
        end=seconds(document["end"]),
        reports=document["reports"],
        points=document["points"],
        box=(document["w"], document["s"], document["e"], document["n"]),
        bound_m=float(document["bound"]),
        max_error_m=document["error"],
        mean_error_m=document["mean"],
        true_fixes=document.get("fixes", False),
        arrived=document.get("arrived", False),
        gaps=document.get("gaps", []),
        data=document["data"],
    )
