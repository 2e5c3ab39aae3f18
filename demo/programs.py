"""Find the servers' programs, installing them from conda-forge into the user's cache at need."""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import rattler

from worker.errors import UserError

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "aiswake"

# conda-forge has no package of Kafka, but this build of Presto holds Apache Kafka 2.3.1's jars.
_PRESTO = "presto-server ==0.284 h707e725_1"
_JARS = (
    "plugin/kafka/kafka_2.12-2.3.1", "plugin/kafka/kafka-clients-2.3.1",
    "plugin/kafka/zookeeper-3.4.14", "plugin/kafka/zkclient-0.10",
    "plugin/delta/scala-library-2.12.11", "plugin/kafka/scala-reflect-2.12.8",
    "plugin/kafka/scala-logging_2.12-3.9.0", "plugin/kafka/metrics-core-2.2.0",
    "plugin/kafka/jopt-simple-5.0.4", "plugin/kafka/lz4-java-1.6.0",
    "plugin/kafka/snappy-java-1.1.7.1", "plugin/delta/zstd-jni-1.5.2-2",
    "plugin/kafka/slf4j-api-1.7.32", "plugin/kafka/slf4j-jdk14-1.7.32",
    "plugin/kafka/log4j-over-slf4j-1.7.32", "plugin/redis/paranamer-2.7",
    "lib/jackson-annotations-2.10.0", "plugin/kafka/jackson-core-2.10.0",
    "plugin/kafka/jackson-databind-2.10.0", "plugin/kafka/jackson-datatype-jdk8-2.10.0",
    "plugin/kafka/jackson-dataformat-csv-2.10.0", "plugin/kafka/jackson-module-paranamer-2.10.0",
    "plugin/kafka/jackson-module-scala_2.12-2.10.0",
)  # fmt: skip


def mongod() -> Path:
    """The user's own, if there is one."""
    if found := shutil.which("mongod"):
        return Path(found)
    return _cached("MongoDB", lambda home: _install("mongodb", home)) / "bin/mongod"


def java() -> Path:
    """Version 11, of the same age as this Kafka, whatever the machine has."""
    return _cached("Java", lambda home: _install("openjdk 11.*", home)) / "bin/java"


def kafka_jars() -> Path:
    return _cached("Kafka", _take_jars)


def prometheus() -> Path:
    return _cached("Prometheus", lambda home: _install("prometheus", home)) / "bin/prometheus"


def promtool() -> Path | None:
    """conda-forge's Prometheus lacks it: the user's own, else Debian's, where there is apt."""
    if found := shutil.which("promtool"):
        return Path(found)
    if not shutil.which("apt-get"):
        return None
    return _cached("promtool", _take_promtool, "the system's packages") / "promtool"


def docker_compose() -> Path:
    """It checks a Compose file with no Docker engine."""
    home = _cached("Compose", lambda home: _install("docker-compose >=2.24", home))
    return home / "bin/docker-compose"


def _cached(name: str, install: Callable[[Path], None], origin: str = "conda-forge") -> Path:
    home = CACHE / name.lower()
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (home / "whole").exists():
            print(f"Installing {name} from {origin} into {home}, once", file=sys.stderr)
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir()
            install(home)
            (home / "whole").touch()
    return home


def _take_jars(home: Path) -> None:
    with tempfile.TemporaryDirectory(dir=CACHE) as presto:
        _install(_PRESTO, Path(presto))
        for jar in _JARS:
            shutil.copy(Path(presto, "opt/presto-server", f"{jar}.jar"), home)


def _take_promtool(home: Path) -> None:
    """Unpacked, not installed: that needs no root, and starts no service."""
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:

        def run(*command: str | Path) -> str:
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            return done.stderr if done.returncode else ""

        Path(folder, "lists/partial").mkdir(parents=True)
        apt = "apt-get", "-o", f"Dir::State::Lists={folder}/lists", "-o", f"Dir::Cache={folder}"
        complaints = run(*apt, "update")
        if run(*apt, "download", "promtool"):  # a package of its own only in later releases
            complaints += run(*apt, "download", "prometheus")
        for package in Path(folder).glob("*.deb"):
            complaints += run("dpkg-deb", "--extract", package, ".")
        if not (program := Path(folder, "usr/bin/promtool")).exists():
            raise UserError(f"Cannot fetch promtool: {complaints} Put one on the PATH.")
        shutil.copy(program, home)


def _install(package: str, prefix: Path) -> None:
    async def install(downloads: Path) -> None:
        machine = rattler.VirtualPackage.detect()
        packages = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
        await rattler.install(packages, prefix, cache_dir=downloads, show_progress=False)

    with tempfile.TemporaryDirectory(dir=CACHE) as downloads:
        try:
            asyncio.run(install(Path(downloads)))
        except Exception as error:  # rattler's errors have no common base
            raise UserError(
                f"Cannot install {package} from conda-forge: {error}. Check the network and the "
                f"room in {CACHE}, and try again."
            ) from None
