"""Read a blocking iterator in a thread of its own, which never holds up an exit."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Future
from contextlib import suppress
from queue import Queue
from typing import TypeVar

TICK_S = 0.4  # a tick costs as much as hundreds of lines

_Item = TypeVar("_Item")


async def by_the_tick(
    items: Iterator[_Item], most: int, stopping: asyncio.Event
) -> AsyncIterator[list[_Item]]:
    """What has come in a tick, or sooner if that is `most` items, at which the thread waits."""
    queue: Queue[_Item] = Queue(most)
    ended: Future[None] = Future()
    loop, urgent = asyncio.get_running_loop(), asyncio.Event()

    def wake(*_: object) -> None:
        with suppress(RuntimeError):  # the loop has ended
            loop.call_soon_threadsafe(urgent.set)

    def pull() -> None:
        try:
            for item in items:
                queue.put(item)
                if queue.full():
                    wake()
        except Exception as error:
            ended.set_exception(error)
        else:
            ended.set_result(None)

    ended.add_done_callback(wake)
    threading.Thread(target=pull, daemon=True).start()
    while True:
        urgent.clear()
        has_ended, is_last = ended.done(), stopping.is_set()
        some = [queue.get() for _ in range(queue.qsize())]
        if some:
            yield some
        if has_ended:
            ended.result()
        if has_ended or is_last:
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(TICK_S):
                await urgent.wait()
