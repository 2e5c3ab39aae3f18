"""Routes taken apart into voyages, for the formats that have lines."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from model.arrays import Rows
from pipeline.routes import Routes, new_voyages


class Voyage(NamedTuple):
    facts: dict[str, Any]
    lines: list[slice]  # of the routes' rows


def voyages_in(routes: Routes, names: dict[int, str]) -> Iterator[Voyage]:
    """A voyage's figures are those of its tracks that have a point here, each taken whole."""
    used, first_rows = np.unique(routes.owners, return_index=True)
    tracks = routes.tracks[used]
    firsts, line_starts = np.flatnonzero(new_voyages(tracks)), routes.line_starts
    reports, points = (np.add.reduceat(tracks[name], firsts) for name in ("reports", "points"))
    total_m = np.add.reduceat(tracks["mean"] * tracks["reports"], firsts)
    row_cuts = np.append(first_rows[firsts], len(routes.rows))
    figures = {
        "start": iso_times(routes.rows[row_cuts[:-1]]),
        "end": iso_times(routes.rows[row_cuts[1:] - 1]),
        "reports": reports.tolist(),
        "points": points.tolist(),
        "bound_m": np.maximum.reduceat(tracks["bound"], firsts).tolist(),
        "true_fixes": np.logical_and.reduceat(tracks["fixes"], firsts).tolist(),
        "max_error_m": np.maximum.reduceat(tracks["error"], firsts).tolist(),
        "mean_error_m": (total_m / np.maximum(reports, 1)).round(2).tolist(),
    }
    lines = [slice(*cut) for cut in pairwise(line_starts.tolist())]
    line_cuts = pairwise(line_starts.searchsorted(row_cuts).tolist())
    ids = tracks[["mmsi", "voyage"]][firsts].tolist()
    for (mmsi, voyage), cut, *values in zip(ids, line_cuts, *figures.values(), strict=True):
        facts = {"mmsi": mmsi, "voyage": f"{mmsi}-{voyage}", "name": names.get(mmsi)}
        yield Voyage(facts | dict(zip(figures, values, strict=True)), lines[slice(*cut)])


def iso_times(rows: Rows) -> list[str]:
    return list(np.datetime_as_string(rows["t"].astype("datetime64[s]"), timezone="UTC").tolist())


def motion_of(rows: Rows) -> dict[str, list[float | None]]:
    """In knots and degrees; None where a value is not available."""
    values = {name: rows[name] / 10 for name in ("sog", "cog")}
    values |= {name: rows[name] for name in ("heading", "status")}
    return {name: np.where(one < 0, np.array(None), one).tolist() for name, one in values.items()}
