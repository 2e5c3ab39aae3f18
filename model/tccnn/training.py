"""Teach the scoring network to keep, in a narrow beam, the states with the fewest legs to go."""

from collections.abc import Callable
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from model.arrays import Ints
from model.errors import ModelError
from model.paths import Paths
from model.tccnn.augment import pieces
from model.tccnn.features import features
from model.tccnn.lessons import legs_to_go, lessons
from model.tccnn.on_torch import ScoringNetwork
from model.tccnn.places import SCORE_TERMS

EPOCHS = 16
_MOST_REPORTS = 2_000_000
_AUGMENTATION = 8
_BATCH_REPORTS = 4096
_BEAM_WIDTH = 12
_LEARNING_RATE = 0.01


def train(
    paths: Paths,
    radius_m: float,
    device: torch.device,
    seed: int,
    epochs: int,
    progress: Callable[[str, int, int], None],
) -> ScoringNetwork:
    """`progress` is told the task, how much of it is done, and how much there is."""
    dice = np.random.default_rng(seed)
    torch.manual_seed(seed)
    count = -(-min(_MOST_REPORTS, _AUGMENTATION * len(paths.t)) // _BATCH_REPORTS)
    batches = []
    for batch in islice(pieces(paths, radius_m, _BATCH_REPORTS, dice), count):
        batches.append((batch, legs_to_go(batch, radius_m).astype(np.int16)))
        progress("Labelling", len(batches), count)
    if not batches:
        raise ModelError("No vessel moves in the training tracks. Add tracks of ships under way.")

    network = ScoringNetwork().to(device)
    optimiser = torch.optim.AdamW(network.parameters(), _LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs * count)
    order = np.concatenate([dice.permutation(count) for _ in range(epochs)])
    for step, (batch, to_go) in enumerate((batches[k] for k in order), start=1):
        seen = features(batch, 0, len(batch.starts) - 1, radius_m)
        scores = network(torch.from_numpy(seen).to(device))
        guide = scores.detach().nan_to_num().cpu().numpy()
        faced = lessons(batch, guide, to_go.astype(np.float32), radius_m, _BEAM_WIDTH)
        optimiser.zero_grad()
        torch.autograd.backward(_loss(scores, *faced))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        progress("Training", step, len(order))
    return network


def _loss(scores: Tensor, reports: Ints, regret: Ints) -> Tensor:
    """Minus the log of the softmax's mass on the candidates that lose nothing."""
    rows, lost, terms = (
        torch.from_numpy(a).to(scores.device) for a in (reports, regret, SCORE_TERMS)
    )
    progress = scores[4].double().cumsum(0)[rows]
    merit = scores[:4].T[rows] @ terms + (progress - progress[:, :1]).float()[..., None]
    merit, lost = merit.flatten(1), lost.flatten(1)
    offered = merit.masked_fill(lost < 0, -torch.inf).log_softmax(1)
    best = merit.masked_fill(lost != 0, -torch.inf).log_softmax(1)
    # For any best candidate, the two log-softmaxes differ by the log of that mass.
    one = (lost == 0).byte().argmax(1, keepdim=True)
    losses = best.gather(1, one) - offered.gather(1, one)
    # Long legs give few lessons, and are where a narrow beam loses most.
    weights = (1 + rows[:, :1] - rows[:, -1:]).clamp(1, 100).sqrt()
    return (losses * weights).sum() / weights.sum().clamp(min=1)
