"""Compose, the image, systemd and Kubernetes, each by its own checker and by aiswake's options."""

import json
import os
import re
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from demo import programs
from worker import cli
from worker.commands.feed import _STOP_PATIENCE_S as FEED_STOP_S
from worker.scrapes import LONGEST_WAIT_S

ROOT = Path(__file__).parents[2]
DEPLOY, BIN = ROOT / "deploy", Path(sys.executable).parent
STOPS_S = re.findall(r"\| (\d+) s \|$", (ROOT / "docs/operations.md").read_text(), re.MULTILINE)
STOP_S = {"run": max(map(int, STOPS_S)) + LONGEST_WAIT_S, "feed": FEED_STOP_S, "serve": 0}


def run(*command, fails=False):
    done = subprocess.run(command, capture_output=True, text=True, env={"PATH": os.environ["PATH"]})
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done


@pytest.fixture
def parsed(monkeypatch, tmp_path):
    """What aiswake makes of a command line and its variables; it refuses what it does not know."""
    (tmp_path / "mongo").write_text("mongodb://HOST/DB")

    def parse(words, variables):
        name, *words = (word.replace("${CREDENTIALS_DIRECTORY}", str(tmp_path)) for word in words)
        command = cli.aiswake.commands[name]
        ours = {key: value for key, value in variables.items() if key.startswith("AISWAKE_")}
        assert ours.keys() <= {option.envvar for option in command.params}
        with monkeypatch.context() as patch:
            patch.delenv("AISWAKE_LISTEN")
            for key, value in ours.items():
                patch.setenv(key, value.replace("/etc/aiswake", str(tmp_path)))
            return command.make_context(name, words).params

    return parse


@pytest.fixture
def copy(tmp_path):
    """So that a user's own .env is neither read nor written."""
    return shutil.copytree(DEPLOY, tmp_path / "deploy", ignore=shutil.ignore_patterns(".env"))


def compose(folder, *files, fails=False):
    names = [word for file in ("compose.yaml", *files) for word in ("-f", folder / file)]
    done = run(programs.docker_compose(), *names, "config", "--format", "json", fails=fails)
    assert fails or not done.stderr
    return done.stderr if fails else json.loads(done.stdout)["services"]


@pytest.fixture
def services(copy):
    run("sh", copy / "docker/passwords.sh")
    return compose(copy)


def test_compose_has_no_password_until_random_ones_are_made_which_then_stay(copy):
    assert "is missing a value" in compose(copy, fails=True)
    run("sh", copy / "docker/passwords.sh")
    made = (copy / ".env").read_text().split()
    run("sh", copy / "docker/passwords.sh")
    assert (copy / ".env").read_text().split() == made
    passwords = {re.fullmatch(r"\w+=([0-9a-f]{32})", line)[1] for line in made}
    assert len(passwords) == 4
    assert stat.S_IMODE((copy / ".env").stat().st_mode) == 0o600
    for service in compose(copy).values():
        assert not any(
            one in str([service["command"], service["healthcheck"]]) for one in passwords
        )


def test_every_service_is_checked_and_on_loopback_and_its_files_exist(services):
    assert services.keys() == {"kafka", "mongo", "feed", "worker", "page", "prometheus", "grafana"}
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))
        bound = [one["source"] for one in service.get("volumes", []) if one["type"] == "bind"]
        assert all(map(os.path.exists, bound))


@pytest.mark.parametrize("files", [(), ("compose.gpu.yaml",)], ids=["cpu", "gpu"])
@pytest.mark.usefixtures("services")
def test_compose_passes_options_that_exist_and_looks_where_each_listens(copy, parsed, files):
    services, scraped = compose(copy, *files), (copy / "prometheus/prometheus.yaml").read_text()
    for name in ("feed", "worker", "page"):
        service = services[name]
        options = parsed(service["command"], service["environment"])
        assert f":{options['listen'].port}/" in service["healthcheck"]["test"][-1]
        assert name == "page" or str(options["listen"].port) in scraped
        assert options.get("device") in (None, "cuda" if files else "auto")
        grace = re.fullmatch(r"(?:(\d+)m)?(\d+)s", service.get("stop_grace_period", "10s"))
        assert 60 * int(grace[1] or 0) + int(grace[2]) > STOP_S[service["command"][0]]


def test_grafana_finds_its_dashboards_and_prometheus(services):
    mounts = {one["target"]: Path(one["source"]) for one in services["grafana"]["volumes"]}

    def provisioned(kind):
        (file,) = mounts[f"/etc/grafana/provisioning/{kind}"].iterdir()
        return yaml.safe_load(file.read_text())

    folder = provisioned("dashboards")["providers"][0]["options"]["path"]
    home = Path(services["grafana"]["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])
    assert (mounts[folder] / home.relative_to(folder)).exists()
    (source,) = provisioned("datasources")["datasources"]
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"


def test_the_image_passes_hadolint_runs_as_a_user_and_has_the_makefiles_torch():
    run(BIN / "hadolint", DEPLOY / "Dockerfile")
    text = (DEPLOY / "Dockerfile").read_text()
    assert re.findall(r"^USER (\d+)", text.split("FROM")[-1], re.MULTILINE) == ["10001"]
    (torch,) = set(re.findall(r"torch==\S+", text))
    assert torch in (ROOT / "Makefile").read_text()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="there is no systemd-analyze")
@pytest.mark.parametrize("gpu", [False, True], ids=["cpu", "gpu"])
def test_systemd_takes_the_units_and_finds_them_hardened(copy, gpu):
    folder = copy / "systemd"
    if gpu:
        (folder / "aiswake-run.service.d").mkdir()
        shutil.move(folder / "gpu.conf", folder / "aiswake-run.service.d")
    for unit in (units := list(folder.glob("*.service"))):
        unit.write_text(unit.read_text().replace("/opt/aiswake/bin", str(BIN)))
    said = run("systemd-analyze", "verify", *units).stderr
    assert "aiswake" not in said  # an unknown setting is only a warning
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", *units)  # 2.0 of 10


@pytest.mark.parametrize("command", STOP_S)
def test_a_unit_passes_options_that_exist_and_allows_time_to_stop(parsed, command):
    text = (DEPLOY / f"systemd/aiswake-{command}.service").read_text()
    text += (DEPLOY / "systemd/gpu.conf").read_text() * (command == "run")
    variables = dict(re.findall(r"^Environment=(\w+)=(.*)", text, re.MULTILINE))
    settings = dict(re.findall(r"^(\w+)=(.*)", text, re.MULTILINE))
    line = re.sub(r"\$(\w+)", lambda found: variables[found[1]], settings["ExecStart"])
    assert parsed(shlex.split(line)[1:], variables)["listen"].host == "127.0.0.1"
    assert int(settings.get("TimeoutStopSec", 90)) > STOP_S[command]


def test_kubernetes_takes_the_manifests():
    run(BIN / "kubernetes-validate", "--strict", *DEPLOY.glob("kubernetes/*.yaml"))


@pytest.mark.parametrize("name", ["feed", "worker", "page"])
def test_a_pod_passes_options_that_exist_is_probed_and_has_time_to_stop(parsed, name):
    deployment, service = yaml.safe_load_all((DEPLOY / f"kubernetes/{name}.yaml").read_text())
    template = deployment["spec"]["template"]
    (container,) = template["spec"]["containers"]
    shared = yaml.safe_load((DEPLOY / "kubernetes/settings.yaml").read_text())["data"]
    variables = {one["name"]: one["value"] for one in container["env"]}
    options = parsed(container["args"], (shared if "envFrom" in container else {}) | variables)
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        assert ports[container[probe]["httpGet"]["port"]] == options["listen"].port
    assert {port["name"]: port["port"] for port in service["spec"]["ports"]} == ports
    assert service["spec"]["selector"] == template["metadata"]["labels"]
    assert template["spec"]["terminationGracePeriodSeconds"] > STOP_S[container["args"][0]]
