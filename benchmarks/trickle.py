"""A live receiver: 50 lines a second by UDP through `feed` and `run`, while ships arrive."""

import socket
import time
from collections.abc import Iterator

import numpy as np
import pymongo

from benchmarks.inputs import as_log
from benchmarks.rig import Rig, cost_of, cpu_s, megabytes, started
from demo.servers import free_port
from pipeline.encoding import as_lines, as_messages
from pipeline.reports import REPORT, joined

_LINES_A_SECOND, _VESSELS = 50, 200
_WARM_S, _MEASURED_S = 20, 60
_ARRIVAL_EVERY = 251  # lines
_MOORED = 5


def _report(k: int, t: float) -> np.ndarray:
    report, vessel = np.zeros(1, REPORT), k % _VESSELS
    angle = t / 3000 + vessel
    report["mmsi"], report["t"], report["sog"] = 200_000_000 + vessel, t, 100
    report["lon"], report["lat"] = 8 + np.cos(angle) / 20, 54 + np.sin(angle) / 20
    return report


def trickle(rig: Rig) -> Iterator[list[str]]:
    """Each vessel has an hour of reports in its open window before the trickle begins."""
    topic, port, now_t = rig.fresh(), free_port(), time.time()
    hour = [_report(k, now_t - 3600 + 10 * (k // _VESSELS)) for k in range(360 * _VESSELS)]
    cost_of(rig.feed(as_log(joined(hour), rig.folder / "hour.nm4"), topic))
    with (
        started(rig.feed(f"udp://127.0.0.1:{port}", topic), ready="") as feed,
        started(rig.run(topic, topic), ready="Reading") as run,
        socket.socket(type=socket.SOCK_DGRAM) as air,
        pymongo.MongoClient(rig.mongo) as client,
    ):
        began_s, waits_s, closing = time.time(), [], None
        for k in range((_WARM_S + _MEASURED_S) * _LINES_A_SECOND):
            time.sleep(max(began_s + k / _LINES_A_SECOND - time.time(), 0))
            report = _report(k, time.time())
            if k == _WARM_S * _LINES_A_SECOND:
                before_s = cpu_s(feed), cpu_s(run)
            if k >= _WARM_S * _LINES_A_SECOND and k % _ARRIVAL_EVERY == 0:
                assert not closing, "a closed window was not stored"
                report["status"], report["sog"] = _MOORED, 0
                closing = {"mmsi": int(report["mmsi"][0]), "arrived": True}, time.time()
            air.sendto(as_lines(as_messages(report))[0], ("127.0.0.1", port))
            if closing and client[topic].tracks.find_one(closing[0]):
                waits_s, closing = [*waits_s, time.time() - closing[1]], None
        for name, process, then_s in zip(("feed", "run"), (feed, run), before_s, strict=True):
            share = (cpu_s(process) - then_s) / _MEASURED_S
            figure = f"{share:.1%} of a core, {megabytes(process):.0f} MB"
            yield [f"`{name}` at {_LINES_A_SECOND} lines/s", figure, "3%"]
    yield [
        f"From the air to MongoDB, the slowest of {len(waits_s)} arrivals",
        f"{max(waits_s):.2f} s",
        "2 s",
    ]
