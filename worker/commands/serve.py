"""`aiswake serve`: the map and its API, until a signal comes."""

import asyncio
import logging
import signal

from aiohttp import web

from worker import logs
from worker.errors import UserError
from worker.mongo.archive import Archive
from worker.mongo.connection import connected
from worker.page.site import site
from worker.patience import patiently
from worker.settings import Address, Page

log = logging.getLogger(__name__)


def serve(uri: str, page: Page) -> None:
    logs.set_up(page.log_format)
    logging.getLogger("aiohttp").setLevel(logging.CRITICAL)  # a client's bad request is no event
    asyncio.run(_serve(uri, page))


async def _serve(uri: str, page: Page) -> None:
    async with patiently(lambda: connected(uri), page.wait_s) as database:
        archive = Archive(database)
        if not await archive.exists():
            log.warning(
                "The database %r has no tracks yet. If `aiswake run` writes to another, end "
                "--mongo with its name.", database.name,
            )  # fmt: skip
        runner = web.AppRunner(site(archive, page), access_log=None, shutdown_timeout=5)
        await runner.setup()
        try:
            await _listen(runner, page.listen)
            stopping = asyncio.Event()
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, stopping.set)
            log.info("The map is at http://%s", page.listen._replace(port=runner.addresses[0][1]))
            await stopping.wait()
        finally:
            await runner.cleanup()


async def _listen(runner: web.AppRunner, address: Address) -> None:
    try:
        await web.TCPSite(runner, *address).start()
    except OSError as error:
        raise UserError(
            f"Cannot serve the map at {address}: {error.strerror or error}. "
            "Give --listen a free port on this machine."
        ) from None
