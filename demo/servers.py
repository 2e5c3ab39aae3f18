"""A new, empty Kafka, MongoDB or Prometheus on a free port of loopback, gone with its block."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from demo import programs
from worker.errors import UserError

_START_S = 90
_SMALL_JVM = (
    "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true", "-Dzookeeper.jmx.log4j.disable=true",
)  # fmt: skip
_ONE_BROKER: dict[str, object] = {
    "broker.id": 1,
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "zookeeper.connection.timeout.ms": 30_000,
    "zookeeper.session.timeout.ms": 20_000,
    "auto.create.topics.enable": "false",
    "log.cleaner.enable": "false",
    "log.retention.ms": -1,  # captures have old timestamps
}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class Server:
    def __init__(
        self, name: str, command: list[str], port: int, home: Path, ready: str = ""
    ) -> None:
        """It has started once it listens, and has logged `ready`."""
        self._name, self._command, self._ready, self._port = name, command, ready, port
        self.home, self.address = home, f"127.0.0.1:{port}"

    def __enter__(self) -> "Server":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        log, until_s = self.home / f"{self._name}.log", time.monotonic() + _START_S
        with log.open("w") as out:
            self.process = subprocess.Popen(self._command, stdout=out, stderr=out)
        try:
            while not (self._listens() and self._ready in log.read_text()):
                if self.process.poll() is not None or time.monotonic() > until_s:
                    said = log.read_text()[-2000:]
                    raise UserError(f"{self._name} did not start. It said:\n{said}")
                time.sleep(0.05)
        except BaseException:
            self.kill()
            raise

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def _listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0


def java(main: str, *arguments: str) -> list[str]:
    """The command for one of Kafka's programs."""
    return [
        str(programs.java()),
        *_SMALL_JVM,
        "-cp",
        f"{programs.kafka_jars()}/*",
        main,
        *arguments,
    ]


@contextmanager
def kafka(settings: dict[str, object] | None = None) -> Iterator[Server]:
    """Its address is that of a plaintext listener; `listeners` in the settings adds others."""
    with tempfile.TemporaryDirectory(prefix="aiswake-kafka-") as folder:
        home, port = Path(folder), free_port()
        keeper = {"dataDir": home / "keeper", "clientPortAddress": "127.0.0.1", "clientPort": port}
        file = _properties(home / "keeper.cfg", keeper | {"forceSync": "no", "tickTime": 1000})
        command = java("org.apache.zookeeper.server.ZooKeeperServerMain", file)
        with Server("ZooKeeper", command, port, home) as zookeeper:
            port, broker = free_port(), _ONE_BROKER | (settings or {})
            broker["listeners"] = f"PLAINTEXT://127.0.0.1:{port},{broker.get('listeners', '')}"
            broker |= {"log.dirs": home / "log", "zookeeper.connect": zookeeper.address}
            command = java("kafka.Kafka", _properties(home / "broker.cfg", broker))
            with Server("Kafka", command, port, home, ready="] started\n") as server:
                yield server


@contextmanager
def mongo(*options: str) -> Iterator[Server]:
    mongod, port = str(programs.mongod()), free_port()
    with tempfile.TemporaryDirectory(prefix="aiswake-mongo-") as folder:
        where = ["--dbpath", folder, "--bind_ip", "127.0.0.1", "--port", str(port)]
        command = [mongod, *where, "--nounixsocket", *options]
        with Server("MongoDB", command, port, Path(folder)) as server:
            yield server


@contextmanager
def prometheus(config: Path) -> Iterator[Server]:
    program, port = str(programs.prometheus()), free_port()
    with tempfile.TemporaryDirectory(prefix="aiswake-prometheus-") as folder:
        where = [f"--storage.tsdb.path={folder}", f"--web.listen-address=127.0.0.1:{port}"]
        command = [program, f"--config.file={config}", *where]
        with Server("Prometheus", command, port, Path(folder), ready="is ready") as server:
            yield server


def _properties(path: Path, settings: dict[str, object]) -> str:
    path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    return str(path)
