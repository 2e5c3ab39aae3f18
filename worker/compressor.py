"""Build the compressor that the settings describe."""

from model import share
from model.devices import device_named
from model.methods import NETWORKED, Method, method_named
from model.paths import Choice, Paths
from model.tccnn.method import Tccnn
from pipeline.bound import ROUNDING_M
from pipeline.compression import Compressor
from worker.settings import Compression


def device_for(settings: Compression) -> str:
    """Where the network runs, if there is one. `--device cuda` is checked even so."""
    if settings.method in NETWORKED and not _keeps_all(settings):
        return device_named(settings.device)
    if settings.device == "cuda":
        device_named("cuda")
    return "cpu"


def method_for(settings: Compression) -> Method:
    weights = settings.weights.read_bytes() if settings.weights else None
    return method_named(
        settings.method,
        device=device_for(settings),
        weights=weights,
        true_fixes=settings.true_fixes,
    )


def compressor_for(settings: Compression, *, holds_bound: bool) -> Compressor:
    if _keeps_all(settings):
        return Compressor(None, settings.max_error_m, true_fixes=True)
    true_fixes = settings.true_fixes or settings.method != "tccnn"
    return Compressor(method_for(settings), settings.max_error_m, true_fixes, holds_bound)


def fallbacks_for(settings: Compression) -> list[Compressor]:
    """For when the method fails: the search with no network, and then every report as it is."""
    every_report = Compressor(None, settings.max_error_m, true_fixes=True)
    if settings.method not in NETWORKED or _keeps_all(settings):
        return [every_report]
    true_fixes = settings.true_fixes or settings.method != "tccnn"
    search = Tccnn(None, true_fixes=true_fixes)
    return [Compressor(search, settings.max_error_m, true_fixes), every_report]


def compressor_to_share(settings: Compression, keep: float) -> Compressor:
    """Keeps that share of whatever it is given at once; each track states the bound it met."""
    method = None if settings.method == "tccnn" else method_for(settings)

    def choose(paths: Paths, _tolerance_m: float) -> Choice:
        count = round(keep * len(paths.t))
        if method is None:
            return Choice.of_fixes(paths, share.least_error(paths, count))
        return Choice.of_fixes(paths, share.by_tolerance(method, paths, count))

    return Compressor(choose, max_error_m=0, true_fixes=True, holds_bound=False)


def _keeps_all(settings: Compression) -> bool:
    """The bound is finer than the resolution of AIS itself."""
    return settings.max_error_m <= ROUNDING_M
