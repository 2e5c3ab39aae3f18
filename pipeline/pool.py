"""The memory of the open windows: linked lists in flat arrays, so that a kernel can work on them.

Reports are nodes, each linked to the one before it in time. Windows are slots, chained by a hash of
the MMSI. Both return to a free list, so memory follows what is open and not what has passed.
"""

from typing import NamedTuple

import numpy as np

from model.arrays import Ints, Rows
from model.kernels import inner, int64, kernel
from pipeline.reports import REPORT

NONE = -1
_BUCKETS = 1 << 18

SLOT = np.dtype(
    [
        ("mmsi", np.int64),
        ("next", np.int64),  # in its bucket, or in the free list
        ("head", np.int64),  # its earliest report
        ("tail", np.int64),  # its latest
        ("count", np.int64),  # 0 in a free slot
        ("heard", np.int64),  # reports of this vessel, those of earlier windows included
        ("first_t", np.int64),
        ("last_t", np.int64),
        ("offset", np.int64),  # the oldest that it needs
        ("grew_t", np.int64),  # the event clock when it last grew
        ("grew_idle_s", np.float64),  # the idle time that had passed by then
        ("outvoted", np.bool_),  # a longer track of this MMSI disagrees with it
        ("under_way", np.bool_),
        ("unseen", np.bool_),  # it grew since its latest position was collected
    ],
    align=True,
)

REPORT_BYTES = REPORT.itemsize + 4  # with its link

COUNTS = np.dtype(
    [(name, np.int64) for name in ("nodes", "free_node", "held", "slots", "free_slot", "open")]
)


class Pool(NamedTuple):
    reports: Rows
    earlier: Ints  # of each node: the report before it, or the next free node
    slots: Rows
    buckets: Ints
    counts: Rows  # one row: nodes and slots ever used, the free lists, and those in use

    @classmethod
    def empty(cls) -> "Pool":
        counts = np.zeros(1, COUNTS)
        counts["free_node"] = counts["free_slot"] = NONE
        buckets = np.full(_BUCKETS, NONE, np.int32)
        return cls(np.empty(0, REPORT), np.empty(0, np.int32), np.empty(0, SLOT), buckets, counts)

    def make_room_for(self, more: int) -> None:
        """In place, so that growing never holds two copies. No view may outlive this call."""
        nodes, slots = int(self.counts["held"][0]) + more, int(self.counts["open"][0]) + more
        for array, size in ((self.reports, nodes), (self.earlier, nodes), (self.slots, slots)):
            if len(array) < size:
                array.resize(size + size // 64, refcheck=False)

    @property
    def used_slots(self) -> Rows:
        return self.slots[: self.counts["slots"][0]]


@inner
def bucket_of(mmsi: int) -> int:
    return (mmsi * 0x9E3779B1 >> 16) & (_BUCKETS - 1)


@inner
def open_slot(pool: Pool, mmsi: int) -> int:
    counts = pool.counts[0]
    index: int = counts["free_slot"]
    if index == NONE:
        index = counts["slots"]
        counts["slots"] += 1
    else:
        counts["free_slot"] = pool.slots[index]["next"]
    counts["open"] += 1
    slot = pool.slots[index]
    slot["mmsi"], slot["next"] = mmsi, pool.buckets[bucket_of(mmsi)]
    slot["head"] = slot["tail"] = NONE
    slot["count"] = slot["heard"] = 0
    slot["outvoted"] = slot["under_way"] = False
    pool.buckets[bucket_of(mmsi)] = index
    return index


@inner
def _free_slot(pool: Pool, index: int) -> None:
    slots, counts = pool.slots, pool.counts[0]
    bucket = bucket_of(slots[index]["mmsi"])
    before = int64(pool.buckets[bucket])
    if before == index:
        pool.buckets[bucket] = slots[index]["next"]
    else:
        while slots[before]["next"] != index:
            before = slots[before]["next"]
        slots[before]["next"] = slots[index]["next"]
    slots[index]["next"], counts["free_slot"] = counts["free_slot"], index
    counts["open"] -= 1


@inner
def neighbours(pool: Pool, index: int, t: int) -> tuple[int, int]:
    """A window's last report at or before `t`, and its first after; NONE where there is none."""
    slot = pool.slots[index]
    if t < slot["first_t"]:
        return NONE, slot["head"]
    before, after = slot["tail"], NONE
    while before != NONE and pool.reports[before]["t"] > t:
        before, after = int64(pool.earlier[before]), before
    return before, after


@inner
def insert(pool: Pool, index: int, report: np.void, before: int, after: int) -> None:
    counts, slot = pool.counts[0], pool.slots[index]
    node = counts["free_node"]
    if node == NONE:
        node = counts["nodes"]
        counts["nodes"] += 1
    else:
        counts["free_node"] = pool.earlier[node]
    counts["held"] += 1
    pool.reports[node], pool.earlier[node] = report, before
    if before == NONE:
        slot["head"], slot["first_t"] = node, report["t"]
    if after == NONE:
        slot["tail"], slot["last_t"] = node, report["t"]
    else:
        pool.earlier[after] = node
    slot["offset"] = min(slot["offset"], report["offset"]) if slot["count"] else report["offset"]
    slot["count"] += 1
    slot["heard"] += 1


@inner
def detach(pool: Pool, index: int, until_t: int) -> tuple[int, int]:
    """Cut off a window's reports up to a time; return the last of them and their number.

    They stay in the pool until they are taken out. A window left empty frees its slot.
    """
    slot = pool.slots[index]
    node, count, head = slot["tail"], slot["count"], NONE
    slot["count"], slot["offset"] = 0, np.iinfo(np.int64).max
    while pool.reports[node]["t"] > until_t:
        slot["count"] += 1
        slot["offset"] = min(slot["offset"], pool.reports[node]["offset"])
        node, head = int64(pool.earlier[node]), node
    if head == NONE:
        _free_slot(pool, index)
    else:
        slot["head"], slot["first_t"], pool.earlier[head] = head, pool.reports[head]["t"], NONE
    return node, count - slot["count"]


@kernel
def take_out(pool: Pool, tails: Ints, starts: Ints) -> Rows:
    """Copy out the detached lists that end at `tails`, end to end, and free their nodes."""
    reports, counts = np.empty(starts[-1], REPORT), pool.counts[0]
    for w, tail in enumerate(tails):
        node = head = tail
        for i in range(starts[w + 1] - 1, starts[w] - 1, -1):
            reports[i] = pool.reports[node]
            node, head = int64(pool.earlier[node]), node
        pool.earlier[head], counts["free_node"] = counts["free_node"], tail
    counts["held"] -= len(reports)
    return reports
