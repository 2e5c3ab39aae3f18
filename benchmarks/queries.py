"""The API, `export` and the page, on a store of a million tracks of 10,000 vessels."""

import asyncio
import shutil
import time
import urllib.request
from collections.abc import Iterator
from statistics import median

import click
import numpy as np
import pymongo
from playwright.sync_api import sync_playwright

from benchmarks import inputs
from benchmarks.bench import DEFAULTS, print_table, windows_in
from benchmarks.rig import AISWAKE, Rig, cost_of, rigged, started
from demo.servers import free_port
from pipeline.vessels import News
from worker.compressor import compressor_for
from worker.mongo.connection import connected
from worker.mongo.documents import document_of, first_id
from worker.mongo.tracks import Tracks
from worker.mongo.vessels import VesselStore

_VESSELS, _TRACKS_EACH, _WINDOW_S = 10_000, 100, 3 * 3600
_T0, _FIRST_MMSI = 1_704_067_200, 200_000_000  # 1 January 2024
_REQUESTS = {  # each is asked of 20 vessels, or 3 times
    "One vessel's week": "voyages?mmsi={}&from=2024-01-03&to=2024-01-09",
    "The same as CSV": "export.csv?mmsi={}&from=2024-01-03&to=2024-01-09",
    "Where it was": "vessels/{}/position?time=2024-01-05T12:00Z",
    "A search by name": "vessels?q=ship+123&limit=50",
    "Every vessel's position": "vessels",
    "A harbour's box, in the last day": "voyages?bbox=-74.1,40.6,-74,40.7&from=2024-01-13",
    "The same, in the first day": "voyages?bbox=-74.1,40.6,-74,40.7&to=2024-01-01",
}
_FRAMES = """() => {
  window.frames_ms = [];
  const note = (before) => (now) => {
    frames_ms.push(now - before);
    requestAnimationFrame(note(now));
  };
  requestAnimationFrame((now) => requestAnimationFrame(note(now)));
}"""


async def _fill(rig: Rig, uri: str) -> None:
    """Real tracks, dealt out to invented vessels, one after another in time."""
    windows = windows_in(inputs.write_set("us-coast", rig.folder))
    real, _ = compressor_for(DEFAULTS, holds_bound=True)(windows)
    dice = np.random.default_rng(0)
    async with connected(uri) as database:
        await (tracks := Tracks(database)).create_indexes(None)
        await (vessels := VesselStore(database)).create_indexes()
        for turn in range(_TRACKS_EACH):
            documents = []
            for k, drawn in enumerate(dice.integers(len(real), size=_VESSELS).tolist()):
                track, mmsi, t = real[drawn], _FIRST_MMSI + k, _T0 + turn * _WINDOW_S + k
                track = track._replace(mmsi=mmsi, start=t, end=t + track.end - track.start)
                documents.append(document_of(track, first_id(mmsi) + turn, t))
            await tracks.insert(documents)
        latest = windows.reports[dice.integers(len(windows.reports), size=_VESSELS)]
        latest["mmsi"], latest["t"] = _FIRST_MMSI + np.arange(_VESSELS), _T0
        latest["sog"], latest["cog"] = 100, dice.integers(3600, size=_VESSELS)
        facts = {
            _FIRST_MMSI + k: (_T0, {"name": f"SHIP {k}", "ship_type": k % 99})
            for k in range(_VESSELS)
        }
        await vessels.store(News(latest, facts))


def _requests(url: str) -> Iterator[list[str]]:
    def milliseconds(path: str) -> float:
        began_s = time.perf_counter()
        with urllib.request.urlopen(f"{url}/api/{path}") as answer:
            answer.read()
        return 1000 * (time.perf_counter() - began_s)

    yield ["The summary, when it is not cached", f"{milliseconds('summary'):.0f} ms"]
    for title, path in _REQUESTS.items():
        vessels = range(0, _VESSELS, _VESSELS // 20) if "{}" in path else range(3)
        times = [milliseconds(path.format(_FIRST_MMSI + k)) for k in vessels]
        yield [title, f"{median(times):.0f} ms, at worst {max(times):.0f}"]


def _page(url: str) -> Iterator[list[str]]:
    if not (chromium := shutil.which("chromium")):
        yield ["The page", "there is no Chromium on PATH"]
        return
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        began_s = time.perf_counter()
        page.goto(url)
        page.wait_for_selector("#vessels li")
        yield ["The page shows all vessels after", f"{time.perf_counter() - began_s:.1f} s"]
        page.wait_for_load_state("networkidle")
        page.mouse.move(800, 400)
        page.evaluate(_FRAMES)
        page.mouse.down()
        for angle in np.linspace(0, 2 * np.pi, 200):
            page.mouse.move(800 + 200 * np.sin(angle), 250 + 150 * np.cos(angle))
        page.mouse.up()
        usual, slow = np.percentile(page.evaluate("frames_ms"), [50, 95])
        yield ["A frame while it is dragged", f"{usual:.0f} ms, 95% within {slow:.0f}"]


def _exports(rig: Rig, uri: str) -> Iterator[list[str]]:
    with pymongo.MongoClient(uri) as client:
        size = client.get_database().command("dbStats", freeStorage=0)
    yield [
        "Documents, and indexes",
        f"{size['dataSize'] / 1e6:.0f} MB, {size['indexSize'] / 1e6:.0f} MB",
    ]
    for title, options in {"a tenth": ("--to", "2024-01-02T06:00Z"), "all": ()}.items():
        cost = cost_of(
            [AISWAKE, "export", "--mongo", uri, "-o", rig.folder / "out.parquet", *options]
        )
        yield [f"`export` of {title} to Parquet", f"{cost.seconds:.1f} s, {cost.peak_mb:.0f} MB"]


@click.command(help=__doc__)
def main() -> None:
    with rigged() as rig:
        uri, listen = f"{rig.mongo}/million", f"127.0.0.1:{free_port()}"
        asyncio.run(_fill(rig, uri))
        with pymongo.MongoClient(uri) as client:
            client.admin.command("fsync")  # or the first requests compete with the filling
        with started([AISWAKE, "serve", "--mongo", uri, "--listen", listen], ready="The map"):
            rows = _requests(f"http://{listen}"), _page(f"http://{listen}"), _exports(rig, uri)
            print_table(
                ("With a million tracks", "Measured"), (row for some in rows for row in some)
            )


if __name__ == "__main__":
    main()
