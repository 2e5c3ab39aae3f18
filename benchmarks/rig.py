"""Real servers and a scratch folder, and commands timed as processes of their own. Linux only."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from demo import servers

AISWAKE = Path(sys.executable).with_name("aiswake")

Command = list[object]


class Cost(NamedTuple):
    seconds: float
    cpu_s: float
    peak_mb: float


@dataclass(frozen=True)
class Rig:
    kafka: str
    mongo: str
    folder: Path
    _names: Iterator[int] = field(default_factory=count)

    def fresh(self) -> str:
        """A name for a topic, a group or a database."""
        return f"n{next(self._names)}"

    def feed(self, source: object, topic: str) -> Command:
        where = "--kafka", self.kafka, "--topic", topic, "--listen", "127.0.0.1:0"
        return [AISWAKE, "feed", source, *where]

    def run(self, topic: str, database: str, *options: object) -> Command:
        where = "--kafka", self.kafka, "--topic", topic, "--mongo", f"{self.mongo}/{database}"
        return [AISWAKE, "run", *where, "--group", database, "--listen", "127.0.0.1:0", *options]


@contextmanager
def rigged() -> Iterator[Rig]:
    with (
        servers.kafka() as kafka,
        servers.mongo("--wiredTigerCacheSizeGB", "2") as mongo,
        tempfile.TemporaryDirectory() as folder,
    ):
        yield Rig(kafka.address, f"mongodb://{mongo.address}", Path(folder))


def rival(name: str, *words: object) -> Command:
    return [sys.executable, "-m", f"benchmarks.rivals.{name}", *words]


def cost_of(*commands: Command) -> Cost:
    """Of running them side by side, each from its start to its exit."""
    began_s, cpu_s, peak_mb = time.perf_counter(), 0.0, {}
    with tempfile.TemporaryFile() as said:
        running = [subprocess.Popen(map(str, one), stdout=said, stderr=said) for one in commands]
        while running:
            time.sleep(0.005)
            for process in running.copy():
                # The kernel's own figure would count what this process held when it forked.
                peak_mb[process] = max(peak_mb.get(process, 0), megabytes(process, "VmHWM"))
                ended, status, used = os.wait4(process.pid, os.WNOHANG)
                if ended:
                    process.returncode = status
                    running.remove(process)
                    cpu_s += used.ru_utime + used.ru_stime
        if any(process.returncode for process in peak_mb):
            said.seek(0)
            sys.exit(f"{commands[0][:3]} failed:\n{said.read().decode()[-2000:]}")
    return Cost(time.perf_counter() - began_s, cpu_s, max(peak_mb.values()))


@contextmanager
def started(command: Command, ready: str) -> Iterator[subprocess.Popen]:
    """A daemon, once it has logged `ready`."""
    how = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, command)), **how) as process:
        try:
            if ready and not any(ready in line for line in process.stderr):
                sys.exit(f"{command[:2]} did not start")
            yield process
        finally:
            process.kill()


def megabytes(process: subprocess.Popen, name: str = "VmRSS") -> float:
    _, found, rest = Path(f"/proc/{process.pid}/status").read_text().partition(f"{name}:")
    return int(rest.split()[0]) * 1024 / 1e6 if found else 0


def cpu_s(process: subprocess.Popen) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
