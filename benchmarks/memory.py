"""The daemon's resident memory above start-up, on real servers and invented traffic. Linux only."""

import asyncio
import re
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator

import click
import numpy as np
from aiokafka import AIOKafkaProducer

from benchmarks.bench import print_table
from benchmarks.rig import megabytes, rigged, started
from demo.servers import free_port
from pipeline.encoding import as_lines, as_messages
from pipeline.reports import REPORT
from pipeline.scanning import checksum
from worker.kafka.producer import create_if_missing
from worker.settings import Kafka
from worker.values import addresses

_PARTITIONS = 4
_T0, _YEAR_S = 1_600_000_000, 365 * 86_400
_LINES_A_RECORD = 500

Traffic = Iterator[tuple[int, bytes | None, bytes]]  # partition, key, text


def _heard(vessels: np.ndarray, t: int, years_apart: int = 0, keyed: bool = True) -> Traffic:
    """One report of each vessel, as it goes round a circle of its own."""
    for partition in range(_PARTITIONS):
        own = vessels[vessels % _PARTITIONS == partition]
        reports, angle = np.zeros(len(own), REPORT), t / 3000 + own
        reports["mmsi"], reports["t"] = 200_000_000 + own, t + partition * years_apart * _YEAR_S
        reports["lon"], reports["lat"] = own % 170 + np.cos(angle) / 20, 40 + np.sin(angle) / 20
        text, starts = as_lines(as_messages(reports))
        for k in range(0, len(own), _LINES_A_RECORD):
            key = b"%d" % reports["mmsi"][k] if keyed else None
            yield partition, key, text[starts[k] : starts[min(k + _LINES_A_RECORD, len(own))]]


def _world() -> Traffic:
    for turn in range(100):
        yield from _heard(np.arange(200_000), _T0 + 100 * turn)


def _month() -> Traffic:
    """400 vessels in view, each for 8 hours."""
    for turn in range(30 * 480):
        yield from _heard(np.arange(400) + turn * 5 // 2, _T0 + 180 * turn)


def _invented() -> Traffic:
    for turn in range(50):
        yield from _heard(np.arange(10_000) + 10_000 * turn, _T0 + turn)


def _fragments() -> Traffic:
    def sealed(text: bytes) -> bytes:
        return b"%s*%02X" % (text, checksum(np.frombuffer(text, np.uint8), 0, len(text)))

    half = b"!" + sealed(b"AIVDM,2,1,3,A,5" + b"0" * 59 + b",0")
    for first in range(0, 3_000_000, _LINES_A_RECORD):
        stations = range(first, first + _LINES_A_RECORD)
        yield 0, b"0", b"\n".join(b"\\%s\\%s" % (sealed(b"s:%d" % k), half) for k in stations)


def _backlog(keyed: bool) -> Traffic:
    for turn in range(1000):
        yield from _heard(np.arange(10_000), _T0 + 10 * turn, years_apart=1, keyed=keyed)


_SCENES: dict[str, tuple[str, Callable[[], Traffic], str]] = {
    "world": ("200,000 vessels", _world, "1.2GB"),
    "month": ("30 days, 36,000 vessels that come and go", _month, "1.2GB"),
    "invented": ("500,000 invented MMSIs", _invented, "100MB"),
    "fragments": ("Fragments that never complete", _fragments, "100MB"),
    "backlog": ("A backlog, partitions a year apart", lambda: _backlog(True), "100MB"),
    "unkeyed": ("The same with no keys", lambda: _backlog(False), "100MB"),
}


@click.command(help=__doc__)
@click.argument("scenes", nargs=-1, type=click.Choice(list(_SCENES)))
def main(scenes: tuple[str, ...]) -> None:
    head = (
        "Traffic",
        "Lines",
        "`--max-memory`",
        "Most reports open",
        "MB at each quarter",
        "Peak MB",
    )
    print_table([*head, "Stop"], (_row(*_SCENES[name]) for name in scenes or _SCENES))


def _row(title: str, traffic: Callable[[], Traffic], cap: str) -> list[str]:
    with rigged() as rig:
        asyncio.run(create_if_missing(Kafka(addresses(rig.kafka)), "ais", _PARTITIONS))
        lines = asyncio.run(_publish(rig.kafka, traffic()))
        listen = f"127.0.0.1:{free_port()}"
        command = rig.run("ais", "ais", "--max-memory", cap, "--listen", listen)
        with started(command, ready="Reading") as worker:
            figures = _watch(worker, listen, lines)
    return [title, f"{lines / 1e6:.1f} M", cap, *figures]


def _watch(worker: subprocess.Popen, listen: str, lines: int) -> list[str]:
    def metric(name: str) -> float:
        with urllib.request.urlopen(f"http://{listen}/metrics") as page:
            return float(re.search(rf"\naiswake_{name} (\S+)", page.read().decode())[1])

    start_mb, peak_mb, most_open, quarters = megabytes(worker), 0.0, 0.0, []
    while len(quarters) < 4:
        peak_mb, most_open = (
            max(peak_mb, megabytes(worker)),
            max(most_open, metric("open_reports")),
        )
        if metric("lines_total") >= lines * (len(quarters) + 1) / 4:
            quarters.append(f"{megabytes(worker) - start_mb:,.0f}")
        time.sleep(0.1)
    most_open, stopped_s = max(most_open, metric("open_reports")), time.monotonic()
    worker.terminate()
    while worker.poll() is None:
        peak_mb = max(peak_mb, megabytes(worker))
        time.sleep(0.05)
    assert worker.returncode == 0, worker.stderr.read()
    stop = f"{time.monotonic() - stopped_s:.0f} s"
    return [f"{most_open:,.0f}", ", ".join(quarters), f"{peak_mb - start_mb:,.0f}", stop]


async def _publish(broker: str, traffic: Traffic) -> int:
    lines = 0
    how = {"compression_type": "lz4", "max_batch_size": 1 << 19, "linger_ms": 50}
    async with AIOKafkaProducer(bootstrap_servers=broker, **how) as producer:
        for partition, key, text in traffic:
            await producer.send("ais", text, key, partition)
            lines += len(text.splitlines())
    return lines


if __name__ == "__main__":
    main()
