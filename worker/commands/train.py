"""`aiswake train`: new weights from track files, scored on vessels that they did not see."""

from pathlib import Path

import numpy as np

from model import weights
from model.devices import torch_device
from model.methods import method_named
from model.paper import training as paper_training
from model.paper.method import Paper
from model.paper.network import PointClassifier
from model.tccnn import training as tccnn_training
from pipeline.compression import Compressor, search_radius_m
from pipeline.reports import Tally
from pipeline.windows import Windows
from worker.errors import UserError
from worker.files.atomic import replacing
from worker.files.reader import Files
from worker.files.replay import every_window
from worker.terminal import line_counts, print_summary, progress_bars

_WINDOW_S = 86_400
_HELD_OUT = 0.1


def train(
    files: Files,
    out: Path,
    method: str,
    max_error_m: float,
    device: str,
    seed: int,
    epochs: int | None,
) -> None:
    where, tally, radius_m = torch_device(device), Tally(), search_radius_m(max_error_m)
    training = paper_training if method == "paper" else tccnn_training
    with replacing(out) as file, progress_bars(in_logs=True) as show:
        seen, unseen = _split(every_window(files, _WINDOW_S, tally, "train"), seed)
        network = training.train(
            seen.paths(), radius_m, where, seed, epochs or training.EPOCHS, show
        )
        file.write(trained := weights.dump(network))
    figures = line_counts(tally) | {"Trained on": _size(seen), "Scored on": _size(unseen)}
    if isinstance(network, PointClassifier):
        rows, classes = paper_training.samples(
            unseen.paths(), radius_m, np.random.default_rng(seed)
        )
        if len(rows):
            figures["Accuracy"] = f"{(Paper(network).classify(rows) == classes).mean():.1%}"
    rivals = {
        "New weights": method_named(method, device=device, weights=trained),
        "Shipped weights": method_named(method, device=device),
        "TD-TR": method_named("tdtr"),
    }
    for name, rival in rivals.items():
        tracks, error_m = Compressor(rival, max_error_m, true_fixes=False)(unseen)
        points = sum(track.points for track in tracks)
        figures[name] = (
            f"{points:,} points within {max_error_m:g} m, mean error {error_m.mean():.2f} m"
        )
    print_summary(figures | {"Written to": str(out)})


def _split(windows: Windows, seed: int) -> tuple[Windows, Windows]:
    mmsi = windows.firsts["mmsi"]
    vessels = np.random.default_rng(seed).permutation(np.unique(mmsi))
    if len(vessels) < 2:
        raise UserError(
            "The files have one vessel, and the weights are scored on vessels that they were not "
            "trained on. Add tracks of more vessels."
        )
    held_out = np.isin(mmsi, vessels[: max(1, round(_HELD_OUT * len(vessels)))])
    return windows.take(np.flatnonzero(~held_out)), windows.take(np.flatnonzero(held_out))


def _size(windows: Windows) -> str:
    vessels = len(np.unique(windows.firsts["mmsi"]))
    return f"{len(windows.reports):,} reports of {vessels:,} vessels"
