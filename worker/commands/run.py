"""`aiswake run`: wait for the servers, put the daemon together, and see it stopped."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from aiokafka.admin import AIOKafkaAdminClient
from prometheus_client import REGISTRY

from pipeline.rehearsal import rehearse
from pipeline.times import Times
from worker import logs, metrics
from worker.compressor import compressor_for, device_for, fallbacks_for
from worker.computing import computed
from worker.daemon import Daemon
from worker.endpoints import serving
from worker.errors import UserError
from worker.fallback import WithFallbacks
from worker.health import Health
from worker.kafka import connection as kafka
from worker.kafka.consumer import consuming
from worker.kafka.survey import MissingTopicError, find_topic, warn_of_short_retention
from worker.mongo import connection as mongo
from worker.mongo.ship_types import ShipTypes
from worker.mongo.store import TrackStore
from worker.mongo.tracks import Tracks
from worker.mongo.vessels import VesselStore
from worker.partitions import Partitions
from worker.patience import patiently
from worker.preview import Preview
from worker.scrapes import Scrapes
from worker.settings import Compression, Operation, Source

_STOP_PATIENCE_S = 60

log = logging.getLogger(__name__)


def run(source: Source, uri: str, operation: Operation, settings: Compression) -> None:
    logs.set_up(operation.log_format)
    # Each NumPy call in the computing thread must win the GIL back from the reading one.
    sys.setswitchinterval(0.0005)
    health, device = Health(operation.stuck_after_s), device_for(settings)
    compress = WithFallbacks(compressor_for(settings, holds_bound=True), *fallbacks_for(settings))
    metrics.WORKER.info(
        {"version": version("aiswake"), "method": settings.method, "device": device}
    )
    metrics.BOUND.set(settings.max_error_m)
    REGISTRY.register(scrapes := Scrapes())

    @asynccontextmanager
    async def assembled() -> AsyncIterator[Daemon]:
        async with (
            mongo.connected(uri) as database,
            kafka.connected(AIOKafkaAdminClient, source.kafka) as admin,
            consuming(source, admin) as topic,
        ):
            await find_topic(admin, source)
            await warn_of_short_retention(admin, source.topic, settings.max_window_s)
            tracks, vessels = Tracks(database), VesselStore(database)
            await tracks.create_indexes(operation.retention_s)
            await vessels.create_indexes()
            metrics.LAG.set_function(lambda: topic.lag)
            times = Times(source.spelling.timezone, source.spelling.date_order)
            partitions = Partitions(settings.max_window_s, operation.memory_bytes, times)
            classes = ShipTypes(database, partitions.ship_types).classes
            store = TrackStore(tracks, compress, operation.retention_s, classes)
            show = Preview(partitions, compress.uncounted)
            async with (
                health.watching("Kafka", admin.describe_cluster),
                health.watching("MongoDB", lambda: database.command("ping")),
            ):
                yield Daemon(topic, partitions, store, vessels, health, preview=show)

    async def main() -> None:
        wait_s = 0 if source.drain else operation.wait_s
        async with patiently(assembled, wait_s, MissingTopicError) as daemon:
            log.info(
                "Starting %s on %s within %g m; metrics at http://%s/metrics",
                settings.method, device, settings.max_error_m, operation.listen,
            )  # fmt: skip
            await computed(rehearse, compress.uncounted)
            gc.freeze()  # or every full collection walks all of Numba
            await _until_stopped(daemon)
        await scrapes.one_more()

    with serving(operation.listen, REGISTRY, health.checks):
        asyncio.run(main())
    log.info("Stopped, with every window stored: %s", metrics.totals())


async def _until_stopped(daemon: Daemon) -> None:
    stopping = asyncio.Event()

    def stop() -> None:
        if not stopping.is_set():
            log.info("Stopping: storing the open windows")
            stopping.set()
            daemon.health.progressed()

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    daemon.health.progressed()
    work = asyncio.create_task(daemon.work(stopping))
    while not (await asyncio.wait([work], timeout=1))[0]:
        if stopping.is_set() and daemon.health.idle_s > _STOP_PATIENCE_S:
            work.cancel()
            raise UserError(
                f"MongoDB took no open window for {_STOP_PATIENCE_S} s of the stop. Nothing is "
                "lost: check MongoDB and start again, and they are read from Kafka anew."
            )
    work.result()
