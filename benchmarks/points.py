"""tccnn's points at 25 m over TD-TR's, and its ACE with 12% of the fixes over Douglas-Peucker's."""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.bench import BOUND_M, DEFAULTS, files, name_of, print_table, windows_in
from model import weights
from model.tccnn.method import Tccnn
from model.tccnn.on_torch import ScoringNetwork
from pipeline.compression import search_radius_m
from worker.evaluation.trials import Trials

_KEEP = 0.12
_WIDE_BEAM = 768


@click.command(help=__doc__)
@files
def main(paths: tuple[Path, ...]) -> None:
    head = "Tracks", "Reports", "Step", "Kept", "Mean error", "Points", "Wide beam", "True fixes"
    print_table([*head, "ACE"], map(_row, paths))


def _row(path: Path) -> list[str]:
    voyages = windows_in(path, window="voyages")
    trials = Trials(voyages, DEFAULTS)
    ours, tdtr = (trials.at_bound(method, BOUND_M) for method in ("tccnn", "tdtr"))
    fixes = Trials(voyages, replace(DEFAULTS, true_fixes=True)).at_bound("tccnn", BOUND_M)
    wide = Tccnn(weights.load(ScoringNetwork(), "tccnn", None), width=_WIDE_BEAM)
    limit = wide(voyages.paths(), search_radius_m(BOUND_M)).kept.sum()
    return [
        name_of(path),
        f"{len(voyages.reports):,}",
        f"{np.median(np.diff(voyages.reports['t'])):.0f} s",
        f"{ours.share_kept:.1%}",
        f"{ours.mean_sed_m:.1f} m",
        *(f"{points / tdtr.points:.3f}" for points in (ours.points, limit, fixes.points)),
        f"{trials.at_share('tccnn', _KEEP).ace_m / trials.at_share('dp', _KEEP).ace_m:.3f}",
    ]


if __name__ == "__main__":
    main()
