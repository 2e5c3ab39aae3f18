"""The ways of choosing points, by name. torch is imported only for `paper`, or for a GPU."""

from collections.abc import Callable

from model import baselines
from model.devices import device_named, torch_device
from model.paths import Choice, Paths
from model.tccnn.method import Network, Tccnn
from model.tccnn.network import SHAPES, OnCpu
from model.weights import load, read

Method = Callable[[Paths, float], Choice]
"""Chooses the points of a batch of windows, given a tolerance in metres."""

NETWORKED = ("tccnn", "paper")


def method_named(
    name: str, *, device: str = "cpu", weights: bytes | None = None, true_fixes: bool = False
) -> Method:
    if name == "tccnn":
        return Tccnn(_scoring_network(device, weights), true_fixes=true_fixes)
    if name == "paper":
        return _paper(device, weights)
    judge = getattr(baselines, name)
    return lambda paths, limit_m: Choice.of_fixes(paths, judge(paths, limit_m) > limit_m)


def _scoring_network(device: str, weights: bytes | None) -> Network:
    if device_named(device) == "cpu":
        return OnCpu(read("tccnn", weights, SHAPES))
    from model.tccnn.on_torch import ScoringNetwork

    return load(ScoringNetwork(), "tccnn", weights).to(torch_device(device))


def _paper(device: str, weights: bytes | None) -> Method:
    from model.paper.method import Paper
    from model.paper.network import PointClassifier

    return Paper(load(PointClassifier(), "paper", weights).to(torch_device(device)))
