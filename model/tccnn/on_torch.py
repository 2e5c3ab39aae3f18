"""The scoring network as a torch module: for training, and for a GPU."""

import torch
from torch import Tensor, nn

from model.arrays import Floats
from model.tccnn.network import LAYERS, forward


class ScoringNetwork(nn.ModuleDict):
    most_reports = 1 << 22

    def __init__(self) -> None:
        super().__init__({name: nn.Conv1d(i, o, size) for name, (o, i, size) in LAYERS.items()})

    def forward(self, seen: Tensor) -> Tensor:
        scores: Tensor = forward(dict(self.named_parameters()), seen, torch)
        return scores

    def scores(self, seen: Floats) -> Floats:
        """One copy to the device and one back, whatever the number of windows."""
        try:
            with torch.inference_mode():
                scores: Tensor = self(torch.from_numpy(seen).to(next(self.parameters()).device))
                return scores.cpu().numpy()
        except torch.OutOfMemoryError:
            pass  # out of this block, the error has let go of its tensors
        raise MemoryError("The device is out of memory")
