import numpy as np
import pytest
import torch

from model import weights
from model.errors import ModelError
from model.methods import method_named
from model.tccnn.method import Tccnn
from model.tccnn.on_torch import ScoringNetwork
from pipeline.reports import REPORT
from tests.fleet import misses_m, sail, windows_of

FLEET = [sail(400, seed=k, step_s=step_s) for k, step_s in enumerate([2, 10, 10, 30, 60])]
PATHS = windows_of(*FLEET).paths()


def worst_miss_m(choice):
    """Of the method alone, with no help from the check on the packed bytes."""
    points = np.zeros(len(PATHS.t), REPORT)
    points["t"], points["lon"], points["lat"] = PATHS.t, choice.x, choice.y
    parts = (np.split(column, PATHS.starts[1:-1]) for column in (points, choice.kept))
    return max(
        misses_m(ship, rows[kept]).max() for ship, rows, kept in zip(FLEET, *parts, strict=True)
    )


def with_weights(fill):
    torch.manual_seed(0)
    network = ScoringNetwork().requires_grad_(False)
    for parameter in network.parameters():
        fill(parameter)
    return Tccnn(network)


@pytest.mark.parametrize(
    "fill",
    [
        torch.Tensor.normal_,
        torch.Tensor.zero_,
        lambda w: w.mul_(1e6),
    ],
    ids=["random", "zero", "huge"],
)
def test_poor_weights_cost_points_and_never_the_bound(fill):
    poor, trained = with_weights(fill)(PATHS, 25.0), method_named("tccnn")(PATHS, 25.0)
    assert worst_miss_m(poor) <= 25.01
    assert poor.kept.sum() > trained.kept.sum()


def test_it_keeps_far_fewer_points_than_tdtr_and_true_fixes_lie_between():
    moved, fixed, tdtr = (
        method_named(name, true_fixes=true_fixes)(PATHS, 25.0)
        for name, true_fixes in (("tccnn", False), ("tccnn", True), ("tdtr", True))
    )
    assert max(worst_miss_m(moved), worst_miss_m(fixed)) <= 25.01
    assert moved.kept.sum() < 0.72 * tdtr.kept.sum()
    assert moved.kept.sum() < fixed.kept.sum() < tdtr.kept.sum()


def test_a_windows_scores_do_not_depend_on_its_neighbours_in_the_batch():
    tccnn = method_named("tccnn")
    alone = tccnn.scores(PATHS.take(np.array([2])), 25.0)
    assert tccnn.scores(PATHS, 25.0)[:, 800:1200] == pytest.approx(alone, abs=1e-3)


def test_numpy_and_torch_give_the_same_scores():
    on_torch = Tccnn(weights.load(ScoringNetwork(), "tccnn", None)).scores(PATHS, 25.0)
    assert method_named("tccnn").scores(PATHS, 25.0) == pytest.approx(on_torch, rel=1e-4, abs=1e-3)


def test_a_pickle_is_not_taken_for_weights(tmp_path):
    torch.save(ScoringNetwork().state_dict(), tmp_path / "weights.pt")
    with pytest.raises(ModelError, match="aiswake train"):
        weights.load(ScoringNetwork(), "tccnn", (tmp_path / "weights.pt").read_bytes())


def test_a_batch_that_runs_out_of_memory_is_cut_in_two_between_windows():
    sizes = []

    def room_for_two(_, arguments):
        sizes.append(arguments[0].shape[1])
        if sizes[-1] > 800:
            raise torch.OutOfMemoryError

    network = weights.load(ScoringNetwork(), "tccnn", None)
    whole = Tccnn(network).scores(PATHS, 25.0)
    network.register_forward_pre_hook(room_for_two)
    assert Tccnn(network).scores(PATHS, 25.0) == pytest.approx(whole, rel=1e-4, abs=1e-3)
    assert sizes == [2000, 1200, 800, 400, 800]
