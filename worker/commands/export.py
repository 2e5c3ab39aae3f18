"""`aiswake export`: stored tracks to a file."""

import asyncio
from pathlib import Path

from pipeline.selection import Selection
from worker.errors import UserError
from worker.exports.output import Output, output_to
from worker.exports.stored import from_documents
from worker.mongo.archive import Archive
from worker.mongo.connection import connected
from worker.terminal import Show, is_watched, print_summary, progress_bars


def export(mongo: str, out: Path, selection: Selection, every_s: int | None) -> None:
    with progress_bars() as show, output_to(out, show, selection, every_s) as output:
        asyncio.run(_fetch(mongo, selection, output, show))
    figures = {"Points": f"{output.points:,} in {output.tracks:,} tracks"}
    if every_s:
        figures["Times"] = f"every {every_s:,} s; a vessel has no row where it was not heard"
    print_summary(figures | {"Written to": str(out)})


async def _fetch(mongo: str, selection: Selection, output: Output, show: Show) -> None:
    async with connected(mongo) as database:
        archive = Archive(database)
        if not await archive.exists():
            raise UserError(
                f"The database {database.name!r} has no tracks collection. End --mongo with the "
                "name of the database that `aiswake run` writes to."
            )
        done, total = 0, await archive.count(selection) if is_watched() else 0
        vessels: set[int] = set()
        async for documents in archive.selected(selection):
            output.add(table := from_documents(documents))
            vessels.update(table["mmsi"].unique().to_pylist())
            show("Reading", done := done + len(documents), total)
        output.names = await archive.names(list(vessels))
