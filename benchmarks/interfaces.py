"""Every command beside its peer, in one run, on a small and a large input.

A time is that of the whole process, the least of two runs, or one if it is long. Give a log or a
table to use it as the large input.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import aiscat
import click
import numpy as np
import pymongo

from benchmarks import inputs
from benchmarks.bench import print_table, timed
from benchmarks.inputs import Input
from benchmarks.rig import AISWAKE, Command, Rig, cost_of, rigged, rival
from benchmarks.trickle import trickle
from pipeline.reports import Tally
from worker.files.reader import Files

_DAYS = 10
_LONG_S = 20
_MOVINGPANDAS_REPORTS = 30_000

Race = tuple[str, str, float, float, float]  # through, beside, target; our seconds, and theirs


def _seconds(command: Callable[[], Command]) -> float:
    first = cost_of(command()).seconds
    return first if first > _LONG_S else min(first, cost_of(command()).seconds)


def _streaming(rig: Rig, given: Input) -> Iterator[Race]:
    names: dict[str, str] = {}

    def anew(what: str) -> str:
        names[what] = rig.fresh()
        return names[what]

    def drain(topic: str) -> float:
        seconds = _seconds(lambda: rig.run(names[topic], anew("ours"), "--drain"))
        with pymongo.MongoClient(rig.mongo) as client:
            stored = sum(
                one["reports"] for one in client[names["ours"]].tracks.find({}, ["reports"])
            )
        assert stored > 0.99 * len(given.reports), stored  # the rest are jumps
        return seconds

    ours = _seconds(lambda: rig.feed(given.nmea, anew("packed")))
    theirs = _seconds(lambda: rival("feed", given.nmea, rig.kafka, anew("lines")))
    yield "`feed`, file to Kafka", "one aiokafka `send` a line", 5, ours, theirs
    plain = _seconds(
        lambda: rival("worker", rig.kafka, names["lines"], f"{rig.mongo}/{anew('plain')}")
    )
    yield "`run`, one line a record", "a plain worker", 5, drain("lines"), plain
    yield "`run`, records that `feed` packed", "a plain worker", 10, drain("packed"), plain
    for kind in ("CSV", "Parquet"):
        out = rig.folder / f"out.{kind.lower()}"
        export = [AISWAKE, "export", "--mongo", f"{rig.mongo}/{names['ours']}", "-o", out]
        ours = _seconds(export.copy)
        theirs = _seconds(rival("export", f"{rig.mongo}/{names['plain']}", out).copy)
        yield f"`export` to {kind}", "pymongo and pandas", 2, ours, theirs


def _decoding(_: Rig, given: Input) -> Iterator[Race]:
    count, ours = timed(lambda: sum(map(len, Files((given.nmea,)).reports(Tally()))), runs=2)
    decoded, theirs = timed(lambda: sum(1 for _ in aiscat.from_file(given.nmea)), runs=2)
    assert count == decoded, (count, decoded)
    yield "Framing and decoding, in process", "aiscat", 2, ours, theirs


def _compressing(rig: Rig, given: Input) -> Iterator[Race]:
    """MovingPandas gets some vessels of a large input; its time after start-up is scaled up."""
    out, vessel = rig.folder / "out.csv", np.unique(given.reports["mmsi"], return_inverse=True)[1]
    drawn = given.reports[vessel % -(-len(vessel) // _MOVINGPANDAS_REPORTS) == 0]
    some = Input.written(drawn, rig.folder / rig.fresh())
    few = Input.written(drawn[drawn["mmsi"] == drawn["mmsi"][0]][:10], rig.folder / rig.fresh())
    for kind in ("csv", "nmea"):
        path, through = getattr(given, kind), f"`compress`, {kind.upper()}"
        ours = _seconds([AISWAKE, "compress", path, "-o", out].copy)
        theirs = _seconds(rival("compress", "meos", path, out).copy)
        yield through, "pandas and MEOS", 2, ours, theirs
        start_s, theirs = (
            _seconds(rival("compress", "movingpandas", getattr(one, kind), out).copy)
            for one in (few, some)
        )
        scale = (len(given.reports) - len(few.reports)) / (len(some.reports) - len(few.reports))
        yield through, "pandas and MovingPandas", 50, ours, start_s + scale * (theirs - start_s)


def _rows(rig: Rig, small: Input, large: Input, groups: list[str]) -> Iterator[list[str]]:
    def cell(ours: float, theirs: float) -> str:
        ours_s, theirs_s = (f"{float(f'{seconds:.3g}'):,g} s" for seconds in (ours, theirs))
        return f"{theirs / ours:.1f}x ({ours_s}, {theirs_s})"

    for races in map(_GROUPS.__getitem__, groups):
        for (*row, target, a, b), (*_, c, d) in zip(
            races(rig, small), races(rig, large), strict=True
        ):
            rate = (len(large.reports) - len(small.reports)) / (c - a)
            aside = f"{(d - b) / (c - a):.1f}x ({rate / 1e6:.2f} M/s)"
            yield [*row, cell(a, b), cell(c, d), aside, f"{target}x"]


def _waits(rig: Rig, small: Input) -> Iterator[list[str]]:
    compress = [AISWAKE, "compress", small.csv, "-o", rig.folder / "out.csv"]
    yield ["`--help`", f"{_seconds([AISWAKE, '--help'].copy):.2f} s", "0.3 s"]
    yield ["`compress` of the small input", f"{_seconds(compress.copy):.2f} s", "3 s"]
    yield from trickle(rig)


def _others(rig: Rig, *given: Input) -> Iterator[list[str]]:
    """The features that have no peer."""
    out, stores = rig.folder / "out", {}
    for one in given:
        cost_of(rig.feed(one.csv, name := rig.fresh()))
        cost_of(rig.run(name, name, "--drain"))
        stores[one.csv] = f"{rig.mongo}/{name}"
    commands = {
        "`feed`, CSV": lambda csv: rig.feed(csv, rig.fresh())[1:],
        "`export` to GeoJSON": lambda csv: [
            "export",
            "--mongo",
            stores[csv],
            "-o",
            f"{out}.geojson",
        ],
        "`export` to GPX": lambda csv: ["export", "--mongo", stores[csv], "-o", f"{out}.gpx"],
        "`export --every 1m`": lambda csv: [
            "export",
            "--mongo",
            stores[csv],
            "-o",
            f"{out}.csv",
            "--every",
            "1m",
        ],
        "`compress --keep 12%`": lambda csv: ["compress", csv, "-o", f"{out}.csv", "--keep", "12%"],
        "`evaluate`": lambda csv: ["evaluate", csv],
        "`train --epochs 1`": lambda csv: ["train", csv, "-o", out, "--epochs", 1],
    }
    for title, words in commands.items():
        seconds = (
            _seconds(lambda one=one, words=words: [AISWAKE, *words(one.csv)]) for one in given
        )
        yield [title, *(f"{one:.1f} s" for one in seconds)]


_GROUPS = {"stream": _streaming, "decode": _decoding, "compress": _compressing}


@click.command(help=__doc__)
@click.argument("path", required=False, type=click.Path(True, path_type=Path))
@click.option("--only", type=click.Choice([*_GROUPS, "waits", "others"]))
def main(path: Path | None, only: str | None) -> None:
    with rigged() as rig:
        reports = (
            inputs.reports_in(path)
            if path
            else inputs.repeated(inputs.coastal_day(rig.folder), _DAYS)
        )
        small = Input.written(inputs.harbour_hour(), rig.folder / "small")
        large = Input.written(reports, rig.folder / "large")
        sizes = [f"{len(one.reports):,} lines" for one in (small, large)]
        if groups := [name for name in _GROUPS if only in (None, name)]:
            head = "Through", "Beside", *sizes, "Start-up aside", "Target"
            print_table(head, _rows(rig, small, large, groups))
        if only in (None, "waits"):
            print_table(("", "Measured", "Target"), _waits(rig, small))
        if only in (None, "others"):
            print_table(("With no peer", *sizes), _others(rig, small, large))


if __name__ == "__main__":
    main()
