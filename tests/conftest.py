import os
import socket
import sys
import uuid
from typing import NamedTuple

import hypothesis
import pytest

from worker import cli

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command has it

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,  # a kernel compiles on its first call
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


def pytest_configure(config):
    """Compile once, and not in each of several processes while servers wait for the CPU."""
    if getattr(config.option, "numprocesses", None):
        from model.methods import method_named
        from pipeline.compression import Compressor
        from pipeline.rehearsal import rehearse

        rehearse(Compressor(method_named("tccnn"), 25.0, true_fixes=False))


@pytest.fixture(scope="session")
def nowhere():
    """An address that is ours, and refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def _away_from_the_users_servers(monkeypatch, nowhere):
    for name in [name for name in os.environ if name.startswith("AISWAKE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AISWAKE_KAFKA", nowhere)
    monkeypatch.setenv("AISWAKE_MONGO", f"mongodb://{nowhere}/x?serverSelectionTimeoutMS=200")
    monkeypatch.setenv("AISWAKE_LISTEN", "127.0.0.1:0")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def aiswake(monkeypatch, capsys, tmp_path):
    """Runs a command in this process, in the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words, fails=False):
        monkeypatch.setattr(sys, "argv", ["aiswake", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        code, (out, err) = ended.value.code, capsys.readouterr()
        outcome = Outcome(1, out, err + code) if isinstance(code, str) else Outcome(code, out, err)
        assert bool(outcome.code) == fails, outcome
        return outcome

    return run


@pytest.fixture(scope="session")
def kafka():
    from demo import servers

    with servers.kafka({"message.max.bytes": 20_000_000}) as server:
        yield server


@pytest.fixture(scope="session")
def mongo():
    from demo import servers

    flags = ("--setParameter", "enableTestCommands=1", "--setParameter", "ttlMonitorSleepSecs=1")
    with servers.mongo(*flags) as server:
        yield server


@pytest.fixture
def site(kafka, mongo, monkeypatch, tmp_path):
    """A topic, a group and a database of the test's own, which every command then uses."""
    from tests.site import Site

    name = f"t{uuid.uuid4().hex}"
    with Site(
        kafka.address, f"mongodb://{mongo.address}/{name}?appName={name}", name, tmp_path
    ) as site:
        for option, value in {
            "KAFKA": site.kafka,
            "TOPIC": name,
            "GROUP": name,
            "MONGO": site.uri,
        }.items():
            monkeypatch.setenv(f"AISWAKE_{option}", value)
        yield site
