"""Merge partitions by time, for a topic in which one vessel's lines are in several of them."""

from collections.abc import Collection

import numpy as np

from model.arrays import Flags, Ints, starts_of
from model.kernels import kernel
from pipeline.clock import WITNESSES, running_median
from pipeline.reports import LAST_TIME
from pipeline.sentences import SENTENCE, Sentences

_CONTEXT = WITNESSES // 2
_ENOUGH_ROWS = 20_000
_NOTHING = Sentences(b"", np.empty(0, SENTENCE))


class Merger:
    """A sentence waits until every other partition has a later one, or has no more to read."""

    def __init__(self, partitions: Collection[int]) -> None:
        self._queues = dict.fromkeys(partitions, _NOTHING)

    @property
    def waiting_offsets(self) -> dict[int, int]:
        return {p: int(rows["offset"][0]) for p, (_, rows) in self._queues.items() if len(rows)}

    @property
    def ahead(self) -> set[int]:
        """The partitions that should not be read until the others have caught up with them."""
        return {p for p, queue in self._queues.items() if len(queue.rows) > _ENOUGH_ROWS}

    def merge(self, arrived: dict[int, Sentences], caught_up: Collection[int]) -> Sentences:
        for partition, sentences in arrived.items():
            self._queues[partition] = Sentences.join([self._queues[partition], sentences])
        queues = list(self._queues.values())
        starts = starts_of(np.array([len(queue.rows) for queue in queues]))
        more = np.array([partition not in caught_up for partition in self._queues])
        turns = _turns(np.concatenate([_keys(queue) for queue in queues]), starts, more)
        heads = []
        counts = np.bincount(turns, minlength=len(queues)).tolist()
        for (partition, queue), count in zip(self._queues.items(), counts, strict=True):
            heads.append(queue.part(slice(count)))
            self._queues[partition] = queue.part(slice(count, None))
        text, rows = Sentences.join(heads)
        rows = rows.take(turns.argsort(kind="stable").argsort())
        rows["line"] = np.arange(len(rows))
        return Sentences(text, rows)


def _keys(queue: Sentences) -> Ints:
    """The median of the times around each: its own where they rise, and not a wrong clock's.

    Within a second, first fragments go before second ones.
    """
    padded = np.pad(queue.rows["t"], _CONTEXT, constant_values=(0, LAST_TIME))
    return np.asarray(running_median(padded)[2 * _CONTEXT :] * 16 + queue.rows["part"])


@kernel
def _turns(keys: Ints, starts: Ints, more: Flags) -> Ints:
    """Which queue gives each next sentence, until one that has more to read runs low."""
    turns, heads = np.empty(len(keys), np.int64), starts[:-1].copy()
    for turn in range(len(keys)):
        best = -1
        for q in range(len(heads)):
            if more[q] and starts[q + 1] - heads[q] <= _CONTEXT:
                return turns[:turn]
            if heads[q] < starts[q + 1] and (best < 0 or keys[heads[q]] < keys[heads[best]]):
                best = q
        turns[turn] = best
        heads[best] += 1
    return turns
