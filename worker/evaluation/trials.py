"""One method at one setting on a user's windows, measured on the bytes that would be stored."""

import time
from dataclasses import dataclass, replace

import numpy as np

from pipeline.batching import in_batches
from pipeline.compression import Compressor
from pipeline.shape import shape_errors_m
from pipeline.tracks import points_of
from pipeline.windows import Windows
from worker.compressor import compressor_for, compressor_to_share
from worker.mongo.documents import document_bytes
from worker.settings import Compression

_WARM_UP_REPORTS = 5000


@dataclass(frozen=True)
class Trial:
    method: str
    bound_m: float | None
    points: int
    share_kept: float
    stored_bytes: int
    ace_m: float
    mean_sed_m: float
    max_sed_m: float
    hausdorff_m: float
    seconds: float


class Trials:
    def __init__(self, windows: Windows, settings: Compression) -> None:
        self._windows, self._settings = windows, settings
        self._batches = in_batches(windows)
        self._warm_up = windows.take(np.flatnonzero(windows.starts[:-1] < _WARM_UP_REPORTS))

    def at_bound(self, method: str, bound_m: float) -> Trial:
        """As `run` stores them: split further wherever the method alone would break the bound."""
        settings = replace(self._settings_for(method), max_error_m=bound_m)
        return self._trial(method, bound_m, compressor_for(settings, holds_bound=True))

    def at_share(self, method: str, keep: float) -> Trial:
        """As `compress --keep` gives them. The time includes finding the method's threshold."""
        return self._trial(method, None, compressor_to_share(self._settings_for(method), keep))

    def _settings_for(self, method: str) -> Compression:
        weights = self._settings.weights if method == self._settings.method else None
        return replace(self._settings, method=method, weights=weights)

    def _trial(self, method: str, bound_m: float | None, compressor: Compressor) -> Trial:
        compressor(self._warm_up)  # so that no time goes to compiling
        began_s = time.perf_counter()
        done = list(map(compressor, [self._windows] if bound_m is None else self._batches))
        seconds = time.perf_counter() - began_s
        tracks = [track for some, _ in done for track in some]
        sed_m = np.concatenate([error_m for _, error_m in done])
        points = points_of(tracks)
        ace_m, hausdorff_m = shape_errors_m(self._windows, points)
        return Trial(
            method=method,
            bound_m=bound_m,
            points=len(points.rows),
            share_kept=len(points.rows) / len(sed_m),
            stored_bytes=sum(map(document_bytes, tracks)),
            ace_m=ace_m,
            mean_sed_m=float(sed_m.mean()),
            max_sed_m=float(sed_m.max()),
            hausdorff_m=hausdorff_m,
            seconds=seconds,
        )
