"""`aiswake compress`: the daemon's stages, from files to a file."""

from collections.abc import Iterable
from pathlib import Path

from model.arrays import Floats
from pipeline.reach import SILENCE_S
from pipeline.reports import Tally
from pipeline.selection import Selection
from pipeline.tracks import Track
from pipeline.voyages import Voyages
from worker.compressor import compressor_for, compressor_to_share
from worker.exports.output import output_to
from worker.exports.stored import from_tracks
from worker.files.reader import Files
from worker.files.replay import closed_windows, every_window
from worker.settings import Compression
from worker.terminal import line_counts, print_summary, progress_bars


def compress(files: Files, out: Path, settings: Compression, keep: float | None) -> None:
    tally, voyages = Tally(), Voyages()
    reports = packed_bytes = 0
    total_m = worst_m = 0.0
    with progress_bars() as show, output_to(out, show, Selection()) as output:
        batches = (
            _within_bound(files, settings, tally)
            if keep is None
            else _to_share(files, settings, keep, tally)
        )
        for tracks, error_m in batches:
            output.add(from_tracks(tracks, voyages.assign(tracks)))
            for track in tracks:
                voyages.forget_before(track.mmsi, track.start - settings.max_window_s - SILENCE_S)
            reports += len(error_m)
            packed_bytes += sum(len(track.data) for track in tracks)
            total_m, worst_m = total_m + error_m.sum(), max(worst_m, error_m.max())
            show("Compressing", reports + tally.fates.total(), tally.lines)
        for mmsi, (_, facts) in files.vessels.take().facts.items():
            if "name" in facts:
                output.names[mmsi] = str(facts["name"])
    share_kept = output.points / reports
    figures = line_counts(tally) | {
        "Reports": f"{reports:,}",
        "Points": f"{output.points:,} in {output.tracks:,} tracks ({packed_bytes:,} bytes packed)",
        "Ratio": f"{1 / share_kept:.1f} reports a point ({share_kept:.1%} kept)",
        "Error": f"mean {total_m / reports:.2f} m, largest {worst_m:.2f} m",
    }
    if keep is None and worst_m > settings.max_error_m > 1:
        figures["Note"] = f"--method {settings.method} holds no bound; see the column bound_m"
    print_summary(figures | {"Written to": str(out)})


def _within_bound(
    files: Files, settings: Compression, tally: Tally
) -> Iterable[tuple[list[Track], Floats]]:
    """The other methods are here to be compared, so they are left as they were published."""
    compressor = compressor_for(settings, holds_bound=settings.method == "tccnn")
    return map(compressor, closed_windows(files, settings.max_window_s, tally))


def _to_share(
    files: Files, settings: Compression, keep: float, tally: Tally
) -> Iterable[tuple[list[Track], Floats]]:
    compressor = compressor_to_share(settings, keep)
    return [compressor(every_window(files, settings.max_window_s, tally, "--keep"))]
