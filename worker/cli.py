"""The `aiswake` command. Each subcommand imports what it needs only when it runs."""

import os
import signal
import sys
from dataclasses import fields
from datetime import tzinfo
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from model.errors import ModelError
from worker import options
from worker.errors import UserError
from worker.settings import Compression, Feeding, Inlet, Kafka, Operation, Page, Source, Spelling

_Settings = TypeVar("_Settings", Compression, Feeding, Kafka, Operation, Page, Spelling)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="aiswake")
def aiswake() -> None:
    """Store AIS tracks compactly, within an error bound."""


@aiswake.command()
@options.topic
@options.mongo
@options.daemon
@options.spelling
@options.compression
def run(
    topic: str, group: str, drain: bool, mongo: str, filed_mongo: str | None, **rest: Any
) -> None:
    """Read NMEA from Kafka, and store compressed tracks in MongoDB."""
    for stop in (signal.SIGTERM, signal.SIGINT):  # while it starts, there is nothing to store
        signal.signal(stop, lambda *_: os._exit(0))
    from worker.commands.run import run

    source = Source(_kafka(rest), topic, group, drain, _settings(Spelling, rest))
    run(source, filed_mongo or mongo, _settings(Operation, rest), _settings(Compression, rest))


@aiswake.command()
@options.topic
@options.feeding
def feed(inlets: tuple[Inlet, ...], topic: str, **rest: Any) -> None:
    """Send receivers, files or another topic to a Kafka topic, timed and keyed by vessel.

    A SOURCE is a file, - for standard input, udp://HOST:PORT to listen at, tcp://HOST:PORT to
    connect to, serial:///dev/NAME?baud=N or kafka://HOST:PORT/TOPIC. STATION= before it names it.
    """
    from worker.commands.feed import feed

    feed(inlets, _settings(Spelling, rest), _kafka(rest), topic, _settings(Feeding, rest))


@aiswake.command()
@options.files
@options.output
@options.compression
@options.keep
def compress(paths: tuple[Path, ...], out: Path, keep: float | None, **rest: Any) -> None:
    """Compress logs or tables of reports to the formats of export, with no servers."""
    source = click.get_current_context().get_parameter_source
    if keep is not None and source("max_error_m") == source("keep"):
        raise UserError("--keep and --max-error each decide how many points stay. Pass one.")
    if source("max_error_m") == ParameterSource.COMMANDLINE:
        keep = None
    _spare_inputs(paths, out)
    from worker.commands.compress import compress
    from worker.files.reader import Files

    compress(Files(paths, _settings(Spelling, rest)), out, _settings(Compression, rest), keep)


@aiswake.command()
@options.mongo
@options.output
@options.selection
@options.every
def export(
    mongo: str,
    filed_mongo: str | None,
    out: Path,
    mmsi: tuple[tuple[int, ...], ...],
    from_t: int | None,
    to_t: int | None,
    bbox: tuple[float, float, float, float] | None,
    every_s: int | None,
) -> None:
    """Write stored tracks to .csv, .parquet, .geojson or .gpx."""
    if from_t is not None and to_t is not None and from_t > to_t:
        raise UserError("--from is later than --to. Swap them.")
    from pipeline.reports import LAST_TIME
    from pipeline.selection import Selection
    from worker.commands.export import export

    mmsis = tuple(one for several in mmsi for one in several)
    selection = Selection(mmsis, from_t or 0, LAST_TIME if to_t is None else to_t, bbox)
    export(filed_mongo or mongo, out, selection, every_s)


@aiswake.command()
@options.mongo
@options.page
def serve(mongo: str, filed_mongo: str | None, **rest: Any) -> None:
    """Serve a map of the stored tracks, and a read-only API."""
    from worker.commands.serve import serve

    serve(filed_mongo or mongo, _settings(Page, rest))


@aiswake.command()
@options.files
@options.evaluation
def evaluate(
    paths: tuple[Path, ...],
    keep: float | None,
    sample: int,
    json_path: Path | None,
    plots: Path | None,
    **rest: Any,
) -> None:
    """Compare the methods, and several bounds, on logs or tables of reports."""
    if json_path:
        _spare_inputs(paths, json_path)
    from worker.commands.evaluate import evaluate
    from worker.files.reader import Files

    settings = _settings(Compression, rest | {"method": "tccnn"})
    evaluate(Files(paths, _settings(Spelling, rest)), settings, keep, sample, json_path, plots)


@aiswake.command()
@options.files
@options.output
@options.training
def train(
    paths: tuple[Path, ...], timezone: tzinfo | None, date_order: str | None, out: Path, **rest: Any
) -> None:
    """Train a network on logs or tables of reports, and write its weights."""
    if not rest["max_error_m"]:
        raise UserError(
            "At --max-error 0 no network is used. Train at the bound that you run with."
        )
    _spare_inputs(paths, out)
    from worker.commands.train import train
    from worker.files.reader import Files

    train(Files(paths, Spelling(timezone, date_order)), out, **rest)


def _settings(kind: type[_Settings], given: dict[str, Any]) -> _Settings:
    return kind(**{field.name: given[field.name] for field in fields(kind)})


def _kafka(given: dict[str, Any]) -> Kafka:
    return _settings(Kafka, given | {"password": given["filed_password"] or given["password"]})


def _spare_inputs(paths: tuple[Path, ...], out: Path) -> None:
    if out.exists() and any(out.samefile(path) for path in paths):
        raise UserError(f"{out} is also an input, which would be lost. Name another file.")


def main() -> None:
    try:
        aiswake()
    except (UserError, ModelError, OSError) as error:
        sys.exit(f"Error: {error}")
