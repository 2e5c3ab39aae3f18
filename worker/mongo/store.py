"""Store closed windows exactly once, however often their records are read.

1. Read each vessel's highest track id, and only then its tracks.
2. Drop the reports that those tracks cover, and compress what that changed again.
3. Insert in order, under the next ids. If another worker stored a track of the vessel since step 1,
   its id is taken: go back to step 1, as after an answer that was lost.

Step 3 also makes it safe to remember a vessel, and skip step 1 for a window after its latest end.
"""

import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from model.arrays import Floats, Ints
from pipeline.coverage import apart, covered
from pipeline.reach import SILENCE_S
from pipeline.reports import Fate
from pipeline.ship_classes import SHIP_CLASSES, UNKNOWN
from pipeline.tracks import Track, points_of
from pipeline.unpacking import DamagedTrackError
from pipeline.voyages import Voyages
from pipeline.windows import Closing, Windows
from worker import metrics
from worker.computing import computed
from worker.mongo.documents import Document, document_of, first_id, seconds, track_of
from worker.mongo.retry import until_done
from worker.mongo.tracks import Tracks

_MOST_REMEMBERED, _GONE_S = 100_000, 86_400

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Known:
    next_id: int
    end_t: int  # no stored track ends later


class _Compressed(NamedTuple):
    windows: Windows
    tracks: list[Track]
    error_m: Floats


class Prepared(NamedTuple):
    now: _Compressed
    later: Windows  # they overlap some of the others


async def _unknown(mmsis: Ints) -> Ints:
    return np.full(len(mmsis), SHIP_CLASSES.index(UNKNOWN))


class TrackStore:
    def __init__(
        self,
        tracks: Tracks,
        compressor: Callable[[Windows], tuple[list[Track], Floats]],
        retention_s: int | None = None,
        classes: Callable[[Ints], Awaitable[Ints]] = _unknown,
    ) -> None:
        self._tracks, self._compressor, self._classes = tracks, compressor, classes
        # Once a vessel's tracks expire, its ids start again, and a remembered one fences nobody.
        self._memory_s, self._forgot_at_s = min((retention_s or np.inf) / 2, 86_400), time.time()
        self._known: dict[int, _Known] = {}
        self._voyages, self._tidy_at = Voyages(), 0

    def prepared(self, windows: Windows) -> Prepared:
        """Seldom is anything covered, so this need not wait for the batch before to be stored."""
        now, later = apart(windows)
        return Prepared(self._compressed(now), later)

    async def store(self, batch: Prepared) -> None:
        """Returns once every report is durably stored, by this worker or by another."""

        async def attempts() -> None:
            nonlocal batch
            while True:
                try:
                    left = Windows.join([await self._attempt(batch.now), batch.later])
                except BaseException:
                    self._forget(batch.now.windows.firsts["mmsi"].tolist())
                    raise
                if not left.size:
                    return
                batch = await computed(self.prepared, left)

        await until_done(attempts)

    async def _attempt(self, whole: _Compressed) -> Windows:
        """Store windows that do not overlap. Return those that found their id taken."""
        windows = whole.windows
        self._tidy(int(windows.reports["t"].min()))
        with metrics.timed("look_up"):
            stored, partly_known = await self._look_up(windows)
        fresh, tracks, error_m = await computed(self._uncovered, whole, stored) if stored else whole
        classes, documents = await self._classes(fresh.firsts["mmsi"]), []
        for track, voyage in zip(tracks, self._voyages.assign(tracks), strict=True):
            known = self._known[track.mmsi]
            documents.append(document_of(track, known.next_id, voyage))
            known.next_id, known.end_t = known.next_id + 1, max(known.end_t, track.end)
            self._voyages.forget_before(track.mmsi, track.start)
        with metrics.timed("write"):
            inserted = await self._tracks.insert(documents) if documents else 0
        metrics.REJECTED.labels(Fate.COVERED.label).inc(len(windows.reports) - len(fresh.reports))
        sizes = [len(document.raw) for document in documents[:inserted]]
        metrics.count_stored(
            tracks[:inserted], sizes, classes[:inserted], error_m[: fresh.starts[inserted]]
        )
        # A vessel is remembered only if its last track is ours, and its next is on the way.
        last_closings = dict(
            zip(fresh.firsts["mmsi"].tolist(), fresh.closings.tolist(), strict=True)
        )
        ended = [
            mmsi
            for mmsi in windows.firsts["mmsi"].tolist()
            if last_closings.get(mmsi) not in (Closing.AGE, Closing.ARRIVAL)
        ]
        self._forget([*partly_known, *ended, *(track.mmsi for track in tracks[inserted:])])
        return fresh.take(np.arange(inserted, fresh.size))

    async def _look_up(self, windows: Windows) -> tuple[list[Track], list[int]]:
        """The tracks near these windows, and the vessels that have later tracks than those."""
        spans = self._unknown_spans(windows)
        self._forget(list(spans))
        last_ids = await self._tracks.highest("_id", list(spans)) if spans else {}
        ends = await self._tracks.highest("end", list(last_ids)) if last_ids else {}
        for mmsi in spans:
            end_t = seconds(ends[mmsi]) if mmsi in ends else -1
            self._known[mmsi] = _Known(last_ids.get(mmsi, first_id(mmsi) - 1) + 1, end_t)
        near = [(mmsi, *spans[mmsi]) for mmsi in ends if self._known[mmsi].end_t >= spans[mmsi][0]]
        if near:  # another's write can be seen before it is safe from a crash of the server
            await self._tracks.make_durable()
        found = await self._tracks.during(near)
        documents = [one for one in found if one["_id"] < self._known[one["mmsi"]].next_id]
        stored, voyages = await computed(_readable, documents) if documents else ([], [])
        self._voyages.recall(stored, voyages)
        return stored, [mmsi for mmsi, _, to_t in near if self._known[mmsi].end_t > to_t]

    def _unknown_spans(self, windows: Windows) -> dict[int, tuple[int, int]]:
        """For each vessel that memory cannot answer for, the time whose tracks matter."""
        firsts, spans = windows.firsts, dict[int, tuple[int, int]]()
        for mmsi, start_t, end_t in zip(
            firsts["mmsi"].tolist(), firsts["t"].tolist(), windows.lasts["t"].tolist(), strict=True
        ):
            if mmsi in spans:
                spans[mmsi] = spans[mmsi][0], end_t + SILENCE_S
            elif mmsi not in self._known or start_t <= self._known[mmsi].end_t:
                spans[mmsi] = start_t - SILENCE_S, end_t + SILENCE_S
        return spans

    def _uncovered(self, whole: _Compressed, stored: list[Track]) -> _Compressed:
        dropped = covered(whole.windows, stored)
        return self._compressed(whole.windows.without(dropped)) if dropped.any() else whole

    def _compressed(self, windows: Windows) -> _Compressed:
        with metrics.timed("compress"):
            made = self._compressor(windows) if windows.size else ([], np.empty(0))
        return _Compressed(windows, *made)

    def _tidy(self, now_t: int) -> None:
        if len(self._known) > _MOST_REMEMBERED or time.time() - self._forgot_at_s > self._memory_s:
            self._forget(list(self._known))
            self._forgot_at_s = time.time()
        if len(self._known) > self._tidy_at:
            self._forget([mmsi for mmsi, one in self._known.items() if one.end_t < now_t - _GONE_S])
            self._tidy_at = 2 * len(self._known)

    def _forget(self, mmsis: list[int]) -> None:
        for mmsi in mmsis:
            self._known.pop(mmsi, None)
            self._voyages.forget(mmsi)


def _readable(documents: list[Document]) -> tuple[list[Track], list[int]]:
    """Tracks and their voyages. A damaged one covers nothing, so its reports are stored anew."""
    try:
        tracks = [track_of(document) for document in documents]
        points_of(tracks)
        return tracks, [int(document["voyage"]) for document in documents]
    except (DamagedTrackError, KeyError, TypeError, ValueError):
        if len(documents) == 1:
            metrics.DAMAGED_TRACKS.inc()
            log.error("The stored track %s is damaged; restore or delete it", documents[0]["_id"])
            return [], []
    half = len(documents) // 2
    (some, theirs), (more, others) = _readable(documents[:half]), _readable(documents[half:])
    return some + more, theirs + others
