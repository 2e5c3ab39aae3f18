"""What ten times the input, the vessels, the window or the partitions cost, and a second worker.

Each case is a drain of records that `feed` packed, start-up included.
"""

from collections.abc import Iterator

import click
import pymongo

from benchmarks import inputs
from benchmarks.bench import print_table
from benchmarks.rig import Rig, cost_of, rigged

_CASES = {  # days, fleets, --max-window, partitions, workers
    "One day": (1, 1, "3h", 4, 1),
    "Ten days": (10, 1, "3h", 4, 1),
    "Ten times the vessels": (1, 10, "3h", 4, 1),
    "The same, windows of 18 min": (1, 10, "18m", 4, 1),
    "The same, windows of 30 h": (1, 10, "30h", 4, 1),
    "The same, 40 partitions": (1, 10, "3h", 40, 1),
    "Forty times the vessels": (1, 40, "3h", 4, 1),
    "The same, two workers": (1, 40, "3h", 4, 2),
}


def _rows(rig: Rig) -> Iterator[list[str]]:
    day, topics = inputs.coastal_day(rig.folder), {}
    for title, (days, fleets, window, partitions, workers) in _CASES.items():
        if (shape := (days, fleets, partitions)) not in topics:
            log = inputs.as_log(inputs.repeated(day, days, fleets), rig.folder / "growth.nm4")
            topics[shape] = rig.fresh()
            cost_of([*rig.feed(log, topics[shape]), "--partitions", partitions])
        database = rig.fresh()
        cost = cost_of(
            *[rig.run(topics[shape], database, "--drain", "--max-window", window)] * workers
        )
        with pymongo.MongoClient(rig.mongo) as client:
            tracks = client[database].tracks.estimated_document_count()
        lines = len(day) * days * fleets
        figures = f"{cost.seconds:.1f}", f"{cost.cpu_s:.1f}", f"{cost.peak_mb:.0f}"
        yield [title, f"{lines:,}", f"{tracks:,}", *figures]


@click.command(help=__doc__)
def main() -> None:
    with rigged() as rig:
        print_table(("Case", "Lines", "Tracks", "Seconds", "CPU seconds", "Peak MB"), _rows(rig))


if __name__ == "__main__":
    main()
