"""Files, merged in order of time whatever their own, as fast as can be or at a speed."""

import asyncio
import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from model.arrays import Rows
from pipeline.encoding import as_descriptions, as_messages
from pipeline.pieces import as_pieces, from_pieces
from pipeline.reach import SILENCE_S
from pipeline.reports import Tally
from pipeline.sentences import Sentences
from worker.feeding.outbox import Outbox
from worker.feeding.threads import TICK_S, by_the_tick
from worker.files.ordering import in_time_order
from worker.files.reader import Files
from worker.settings import Spelling
from worker.terminal import progress_bars


class Playback:
    """All is read before any is sent, so a file that is refused leaves the topic as it was."""

    def __init__(
        self, files: list[tuple[int, Path]], spelling: Spelling, speed: float | None
    ) -> None:
        self._files, self._spelling, self._speed = files, spelling, speed
        self._messages = 0
        self._began: tuple[float, float] | None = None  # by the wall, and by the files' clock
        self.tally = Tally()

    async def play(self, outbox: Outbox, stopping: asyncio.Event) -> None:
        slices, done = map(from_pieces, in_time_order(self._pieces())), 0
        with progress_bars() as show:
            async for some in by_the_tick(slices, 1, stopping):
                for messages in some:
                    while len(messages.rows) and not stopping.is_set():
                        count = self._due(messages)
                        await outbox.add_in_turn(messages.part(slice(count)))
                        messages, done = messages.part(slice(count, None)), done + count
                        show("Sending", done, self._messages)
                        await asyncio.sleep(TICK_S if len(messages.rows) else 0)
        if stopping.is_set():
            self.tally.notes["Stopped"] = (
                "before the files' end; feeding them again doubles nothing"
            )

    def _pieces(self) -> Iterator[Rows]:
        for station, files in groupby(self._files, lambda file: file[0]):
            for messages in self._messages_in(
                Files(tuple(path for _, path in files), self._spelling)
            ):
                messages.rows["station"] = station
                self._messages += len(messages.rows)
                yield as_pieces(messages)

    def _messages_in(self, files: Files) -> Iterator[Sentences]:
        for part in files.contents(self.tally):
            yield part if isinstance(part, Sentences) else as_messages(part)
        yield as_descriptions(files.vessels.take().facts)

    def _due(self, messages: Sentences) -> int:
        """How many have come by now. A silence that would end every voyage is skipped."""
        if not self._speed:
            return len(messages.rows)
        t, now_s = messages.rows["t"], time.monotonic()
        began_s, began_t = self._began or (now_s, t[0])
        now_t = began_t + (now_s - began_s) * self._speed
        if not self._began or t[0] - now_t > SILENCE_S:
            self._began, now_t = (now_s, t[0]), t[0]
        return int(t.searchsorted(now_t, "right"))
