"""Where a vessel was at one time, or why that is not known."""

from datetime import UTC

import numpy as np

from pipeline.routes import Routes
from pipeline.sampling import sampled
from worker.exports.stored import from_documents, in_order, routes_of
from worker.exports.voyages import iso_times, motion_of
from worker.mongo.documents import Document


def whereabouts(near: list[Document], vessel: Document, t: int) -> Document:
    """`near` has the tracks around the time. Ships that share an MMSI give a position each."""
    once = {track["_id"]: track for track in near}
    routes = routes_of(in_order([from_documents(list(once.values()))]))
    there = sampled(routes, 1, t, t)
    answer = {
        "time": f"{np.datetime64(t, 's')}Z",
        "state": "tracked",
        "positions": [_position(there, k) for k in range(len(there.rows))],
    }
    if answer["positions"]:
        return answer
    routes = routes.broken_at_gaps()
    order = routes.rows["t"].argsort()
    earlier, later = np.split(order, [routes.rows["t"][order].searchsorted(t)])
    heard = vessel.get("position", {}).get("time")
    if len(later):
        state = "gap" if len(earlier) else "unknown"
    else:
        state = "pending" if heard and heard.replace(tzinfo=UTC).timestamp() >= t else "unknown"
    return answer | {
        "state": state,
        "before": _position(routes, earlier[-1]) if len(earlier) else None,
        "after": _position(routes, later[0]) if len(later) else None,
    }


def _position(routes: Routes, k: int) -> Document:
    rows, track = routes.rows[k : k + 1], routes.tracks[routes.owners[k]]
    return {
        "voyage": f"{track['mmsi']}-{track['voyage']}",
        "time": iso_times(rows)[0],
        **{name: round(float(rows[name][0]), 7) for name in ("lon", "lat")},
        **{name: values[0] for name, values in motion_of(rows).items()},
        "bound_m": float(track["bound"]),
    }
