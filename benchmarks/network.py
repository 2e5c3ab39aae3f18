"""Does the network earn its place? Give it files that its weights were not trained on.

Each cell is the trained network's points over those of the same search with, in turn: no network
and a beam wide enough to take the same time; no network and the same beam; random weights.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import click
import numpy as np
import torch

from benchmarks.bench import files, name_of, print_table, timed, windows_in
from model.arrays import Floats
from model.methods import method_named
from model.paths import Paths
from model.tccnn.method import BEAM_WIDTH, Tccnn
from model.tccnn.on_torch import ScoringNetwork
from pipeline.batching import in_batches
from pipeline.windows import Windows

_BOUNDS_M = (5, 25, 100, 500)
_RULES = ((0, 1), (0, 3), (1, 3))  # c and g: the best of these stands for "no network"
_FEWEST_REPORTS, _MOST_REPORTS = 10_000, 250_000


class _NoNetwork(Tccnn):
    """Prefers the furthest reports, and with `c` the places at the rim."""

    def __init__(self, width: int, c: float, g: float) -> None:
        super().__init__(None, width=width)
        self._scores_of_one = np.array([[0], [0], [0], [c], [g]], np.float32)

    def scores(self, paths: Paths, radius_m: float) -> Floats:
        return self._scores_of_one.repeat(len(paths.t), axis=1)


@click.command(help=__doc__)
@files
@click.option("--weights", type=click.File("rb"))
def main(paths: tuple[Path, ...], weights: BinaryIO | None) -> None:
    trained = method_named("tccnn", weights=weights and weights.read())
    rows = (
        [name_of(path), step, *(_cell(trained, windows, bound_m) for bound_m in _BOUNDS_M)]
        for path in paths
        for step, windows in _at_rates(windows_in(path).sample(_MOST_REPORTS))
    )
    print_table(["Tracks", "Step", *(f"{bound_m} m" for bound_m in _BOUNDS_M)], rows)


def _at_rates(windows: Windows) -> Iterator[tuple[str, Windows]]:
    """The windows that report every 2 s, all of them, and all thinned to a report in 6 min."""
    t = windows.reports["t"]
    steps_s = np.diff(t, prepend=0)
    rapid = np.add.reduceat(steps_s <= 2, windows.starts[:-1], dtype=int) > windows.lengths / 2
    thinned = windows.without(np.diff(t // 360, prepend=0) == 0)
    for some in (windows.take(np.flatnonzero(rapid)), windows, thinned):
        if len(some.reports) >= _FEWEST_REPORTS:
            yield f"{np.median(np.diff(some.reports['t'])):.0f} s", some


def _cell(trained: Tccnn, windows: Windows, bound_m: float) -> str:
    planes = [batch.paths() for batch in in_batches(windows)]

    def tried(method: Tccnn) -> tuple[int, float]:
        return timed(lambda: sum(method(paths, bound_m).kept.sum() for paths in planes), runs=3)

    ours, ours_s = tried(trained)
    same_time, same_beam = [], []
    for rule in _RULES:
        trials = [tried(_NoNetwork(BEAM_WIDTH, *rule))]
        while trials[-1][1] < ours_s and len(trials) < 12:
            trials.append(tried(_NoNetwork(round(BEAM_WIDTH * 1.5 ** len(trials)), *rule)))
        points, seconds = zip(*trials, strict=True)
        same_time.append(np.interp(ours_s, np.maximum.accumulate(seconds), points))
        same_beam.append(points[0])
    torch.manual_seed(0)
    rivals = min(same_time), min(same_beam), tried(Tccnn(ScoringNetwork()))[0]
    return " / ".join(f"{ours / rival:.3f}" for rival in rivals)


if __name__ == "__main__":
    main()
