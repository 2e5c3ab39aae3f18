"""Every option, declared once. Each is also a variable: `--max-error` is AISWAKE_MAX_ERROR."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from worker import values
from worker.settings import METHODS

_Command = Callable[..., None]
_Decorator = Callable[[_Command], _Command]
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _option(flag: str, *names: str, help: str, **more: Any) -> _Decorator:
    variable = "AISWAKE_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(
        flag, *names, envvar=variable, show_envvar=True, show_default=True, help=help, **more
    )


def _choice(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


def _all(*options: _Decorator) -> _Decorator:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


spelling = _all(
    _option(
        "--timezone", type=values.zone, metavar="ZONE",
        help="Of times that name none, such as Europe/Paris or +02:00, if not UTC.",
    ),
    _option(
        "--date-order", type=_choice("dmy", "mdy"),
        help="How to read a date such as 03/11/2023, where the input does not show which.",
    ),
)  # fmt: skip
files = _all(
    click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=_FILE), spelling
)
output = _option(
    "--output", "-o", "out", required=True, type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.",
)  # fmt: skip
topic = _all(
    _option(
        "--kafka", "brokers", type=values.addresses, default="127.0.0.1:9092", metavar="HOST:PORT",
        help="A Kafka broker, or several with commas between.",
    ),
    _option("--topic", type=values.topic, default="ais", metavar="NAME", help="The NMEA topic."),
    _option("--kafka-tls", "tls", is_flag=True, help="Use TLS, and verify the broker."),
    _option("--kafka-ca", "ca", type=_FILE, help="Use TLS, and trust this PEM authority alone."),
    _option("--kafka-cert", "cert", type=_FILE, help="Use TLS, and show this PEM certificate."),
    _option("--kafka-key", "key", type=_FILE, help="Its key, unless that is in the same file."),
    _option("--kafka-user", "user", metavar="NAME", help="Log in with SASL."),
    _option(
        "--kafka-password", "password", metavar="TEXT",
        help="The user's password. Prefer the variable or the file: `ps` shows options.",
    ),
    _option(
        "--kafka-password-file", "filed_password", type=values.secret, metavar="FILE",
        help="A file with the password.",
    ),
    _option(
        "--kafka-sasl", "sasl", type=_choice("scram-sha-512", "scram-sha-256", "plain"),
        default="scram-sha-512", help="How to log in. Without TLS, plain exposes the password.",
    ),
)  # fmt: skip
_log_format = _option(
    "--log-format", type=_choice("plain", "json"), default="plain",
    help="Of the lines on standard error.",
)  # fmt: skip
feeding = _all(
    click.argument("inlets", metavar="SOURCE...", nargs=-1, required=True, type=values.inlet),
    spelling,
    _option(
        "--partitions", type=click.IntRange(1, 1000), default=4, metavar="N",
        help="For a topic that has to be created: the most workers that can share it.",
    ),
    _option(
        "--speed", type=values.speed, metavar="TIMES",
        help="Replay files this many times as fast as they were heard, not as fast as can be.",
    ),
    _option(
        "--buffer", "buffer_bytes", type=values.size, default="256MB", metavar="SIZE",
        help="How much to hold while Kafka is down, at about 100 bytes a message.",
    ),
    _option(
        "--silence", "silence_s", type=values.duration, default="5m", metavar="TIME",
        help="Connect again to a TCP or serial source that says nothing for this long.",
    ),
    _option(
        "--listen", type=values.address, default="127.0.0.1:9472", metavar="HOST:PORT",
        help="Where to serve /metrics, if a source is a socket, a serial port or a topic.",
    ),
    _log_format,
)  # fmt: skip
mongo = _all(
    _option(
        "--mongo", default="mongodb://127.0.0.1:27017/aiswake", metavar="URI/DB",
        help="MongoDB's URI, with the database.",
    ),
    _option(
        "--mongo-file", "filed_mongo", type=values.secret, metavar="FILE",
        help="A file with that URI, used in its place.",
    ),
)  # fmt: skip
_wait = _option(
    "--wait", "wait_s", type=values.duration, default="60s", metavar="TIME",
    help="How long to wait at the start for a server to come up.",
)  # fmt: skip
daemon = _all(
    _option(
        "--group", type=values.group, default="aiswake", metavar="NAME",
        help="The consumer group. A new one starts at the earliest record.",
    ),
    _option(
        "--listen", type=values.address, default="127.0.0.1:9470", metavar="HOST:PORT",
        help="Where to serve /metrics, /healthz and /readyz.",
    ),
    _option(
        "--drain", is_flag=True,
        help="Read to the end, store every window and exit. It does not --wait for a server.",
    ),
    _option(
        "--max-memory", "memory_bytes", type=values.size, default="1.2GB", metavar="SIZE",
        help="For open windows, shared evenly by the partitions. At it the oldest close early.",
    ),
    _option(
        "--retention", "retention_s", type=values.duration, metavar="TIME",
        help="Have MongoDB delete tracks this long after their write. Without it, none expires.",
    ),
    _wait,
    _option(
        "--stuck-after", "stuck_after_s", type=values.duration, default="2m", metavar="TIME",
        help="/healthz fails after this long with no progress while both servers answer.",
    ),
    _log_format,
)  # fmt: skip
max_error = _option(
    "--max-error", "max_error_m", type=values.metres, default="25", metavar="METRES",
    help="The bound: how far a report may lie from the track. 0 keeps every report.",
)  # fmt: skip
device = _option(
    "--device", type=_choice("auto", "cpu", "cuda"), default="auto",
    help="Where the network runs; auto takes CUDA where there is one.",
)  # fmt: skip
_shaping = _all(
    _option("--true-fixes", is_flag=True, help="Leave each point where its report was."),
    _option(
        "--max-window", "max_window_s", type=values.duration, default="3h", metavar="TIME",
        help="The age at which a window closes; its voyage goes on in the next.",
    ),
    device,
)  # fmt: skip
compression = _all(
    max_error,
    _option("--method", type=_choice(*METHODS), default="tccnn", help="How points are chosen."),
    _shaping,
    _option("--weights", type=_FILE, help="A file from `aiswake train`, for tccnn or paper."),
)  # fmt: skip
keep = _option(
    "--keep", type=values.share, metavar="SHARE",
    help="In place of a bound: keep this share of all reports, as true fixes.",
)  # fmt: skip
evaluation = _all(
    max_error,
    _option(
        "--keep", type=values.share, metavar="SHARE",
        help="The share of reports at which to compare, if not what tccnn keeps at the bound.",
    ),
    _shaping,
    _option("--weights", type=_FILE, help="A file from `aiswake train`, for tccnn."),
    _option(
        "--sample", type=click.IntRange(1), default=500_000, metavar="REPORTS",
        help="Of a larger input, take windows at random until they hold this many reports.",
    ),
    _option(
        "--json", "json_path", type=click.Path(dir_okay=False, path_type=Path),
        help="Also write every figure to this file.",
    ),
    _option(
        "--plots", type=click.Path(file_okay=False, path_type=Path),
        help="Draw errors.png and track.png in this folder.",
    ),
)  # fmt: skip
selection = _all(
    _option(
        "--mmsi", type=values.mmsis, multiple=True, metavar="MMSI",
        help="Only this vessel. Repeat it, or put commas between several.",
    ),
    _option(
        "--from", "from_t", type=values.start_time, metavar="TIME",
        help="Only from this ISO 8601 date or time on; UTC unless it names an offset.",
    ),
    _option(
        "--to", "to_t", type=values.end_time, metavar="TIME",
        help="Only up to this time, or to the end of this date.",
    ),
    _option(
        "--bbox", type=values.box, metavar="W,S,E,N", help="Only tracks that pass through this box."
    ),
)  # fmt: skip
every = _option(
    "--every", "every_s", type=values.duration, metavar="TIME",
    help="In place of the stored points, a position this often, such as 1m; none within a gap.",
)  # fmt: skip
page = _all(
    _option(
        "--listen", type=values.address, default="127.0.0.1:9471", metavar="HOST:PORT",
        help="Where to serve the map and the API. They have no login.",
    ),
    _option(
        "--host", "hosts", type=values.hosts, multiple=True, metavar="NAME",
        help="Also answer to this name, as behind a proxy. IP addresses and localhost always work.",
    ),
    _option(
        "--tiles", type=values.tiles, metavar="URL",
        help="A tile server in place of the built-in coastline, as https://HOST/{z}/{x}/{y}.png.",
    ),
    _option("--tiles-credit", default="", metavar="TEXT", help="The credit that its map asks for."),
    _wait,
    _log_format,
)  # fmt: skip
training = _all(
    _option(
        "--method", type=_choice("tccnn", "paper"), default="tccnn", help="Whose network to train."
    ),
    max_error,
    device,
    _option(
        "--seed", type=click.IntRange(0, 2**32), default=0, metavar="N",
        help="The same seed, files and machine give the same weights on the CPU.",
    ),
    _option(
        "--epochs", type=click.IntRange(1, 10_000), metavar="N",
        help="Passes over the data, if not the method's own number.",
    ),
)  # fmt: skip
