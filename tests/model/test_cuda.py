import numpy as np
import pytest
import torch

from model import weights
from model.methods import method_named
from model.paper import training as paper_training
from model.tccnn import training as tccnn_training
from model.tccnn.features import features
from model.tccnn.on_torch import ScoringNetwork
from pipeline.compression import Compressor
from pipeline.tracks import points_of
from tests.fleet import misses_m, sail, windows_of

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")

FLEET = [sail(30 + 97 * k, seed=k, step_s=1 + 7 * k) for k in range(12)]
WINDOWS = windows_of(*FLEET)


def test_the_gpu_gives_the_cpus_scores():
    cpu, gpu = (method_named("tccnn", device=name) for name in ("cpu", "cuda"))
    paths = WINDOWS.paths()
    assert gpu.scores(paths, 25.0) == pytest.approx(cpu.scores(paths, 25.0), rel=0.01, abs=0.05)


def test_a_batch_that_does_not_fit_the_gpu_is_cut_in_two():
    tccnn, paths = method_named("tccnn", device="cuda"), windows_of(*FLEET * 200).paths()
    whole = tccnn.scores(paths, 25.0)
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 100e6
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    try:
        np.testing.assert_allclose(tccnn.scores(paths, 25.0), whole, rtol=1e-3, atol=0.01)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > 0


def test_the_network_never_waits_for_the_gpu():
    network = ScoringNetwork().cuda()
    seen = torch.from_numpy(features(WINDOWS.paths(), 0, WINDOWS.size, 25.0)).cuda()
    torch.cuda.set_sync_debug_mode("error")
    try:
        scores = network(seen)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert scores.isfinite().all()


@pytest.mark.parametrize("name", ["tccnn", "paper"])
def test_the_bound_holds_with_as_few_points_as_on_the_cpu(name):
    cpu, gpu = (
        Compressor(method_named(name, device=device), 25, False)(WINDOWS)[0]
        for device in ("cpu", "auto")
    )
    for ship, track in zip(FLEET, gpu, strict=True):
        assert misses_m(ship, points_of([track]).rows).max() <= 25
    assert len(points_of(gpu).rows) == pytest.approx(len(points_of(cpu).rows), rel=0.01)


@pytest.mark.parametrize(
    ("name", "training"), [("tccnn", tccnn_training), ("paper", paper_training)]
)
def test_weights_trained_on_the_gpu_work_on_the_cpu(name, training):
    paths = WINDOWS.paths()
    network = training.train(paths, 25.0, torch.device("cuda"), 0, 4, lambda *_: None)
    kept = method_named(name, weights=weights.dump(network))(paths, 25.0).kept
    assert kept.sum() < 1.3 * method_named("tdtr")(paths, 25.0).kept.sum()
