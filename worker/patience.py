"""Wait at the start for servers that are still coming up."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import TypeVar

from worker.errors import UnreachableError, UserError

_Connected = TypeVar("_Connected")

log = logging.getLogger(__name__)


@asynccontextmanager
async def patiently(
    connect: Callable[[], AbstractAsyncContextManager[_Connected]],
    wait_s: int,
    *early: type[UserError],
) -> AsyncIterator[_Connected]:
    """An error of the `early` kinds is a mistake, unless the servers have only just come up."""
    until_s, waited, connected = time.monotonic() + wait_s, False, None
    kinds: tuple[type[UserError], ...] = UnreachableError, *early
    async with AsyncExitStack() as stack:
        while connected is None:
            try:
                connected = await stack.enter_async_context(connect())
            except kinds as error:
                waited |= isinstance(error, UnreachableError)
                if not waited or time.monotonic() >= until_s:
                    raise
                log.warning("%s Trying again for up to %d s.", error, wait_s)
                await asyncio.sleep(1)
        yield connected
