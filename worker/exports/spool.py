"""Tracks in order of vessel, voyage and time, however they came, in bounded memory."""

from collections.abc import Iterator
from itertools import pairwise
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.arrays import Ints
from worker.exports.stored import in_order

_RUN_BYTES = 16 << 20
_SAMPLES_A_RUN = 256
_FIELD_BYTES = 100


class Spool:
    """Sorted runs wait in a temporary file, and are merged a range of vessels at a time."""

    def __init__(self, spill: IO[bytes]) -> None:
        self._spill = spill
        self._held: list[pa.Table] = []
        self._held_bytes = 0
        self._runs: list[tuple[int, int]] = []  # where each starts and ends in the file
        self._samples: list[Ints] = []  # MMSIs at even steps of bytes
        self.tracks = 0

    def add(self, table: pa.Table) -> None:
        self._held.append(table)
        self._held_bytes += table.nbytes
        self.tracks += len(table)
        if self._held_bytes >= _RUN_BYTES:
            self._spill_run()

    def by_vessel(self) -> Iterator[pa.Table]:
        """Each table holds whole vessels."""
        if not self._runs:
            yield in_order(self._held)
            return
        self._spill_run()
        self._spill.flush()
        inner = np.sort(np.concatenate(self._samples))[::_SAMPLES_A_RUN]
        for vessels in pairwise(np.unique([*inner, np.iinfo(np.int64).max])):
            yield self._between(*vessels)

    def _spill_run(self) -> None:
        run, start = in_order(self._held).combine_chunks(), self._spill.tell()
        if len(run):
            with pa.ipc.new_stream(self._spill, run.schema) as writer:
                writer.write_table(run)
            self._runs.append((start, self._spill.tell()))
            sizes = np.cumsum(pc.binary_length(run["data"]).to_numpy() + _FIELD_BYTES)
            steps = np.arange(0, sizes[-1], _RUN_BYTES // _SAMPLES_A_RUN)
            self._samples.append(run["mmsi"].to_numpy()[sizes.searchsorted(steps)])
        self._held, self._held_bytes = [], 0

    def _between(self, first_mmsi: int, end_mmsi: int) -> pa.Table:
        """The file is mapped anew each time, so that what was read leaves memory."""
        file, parts = np.memmap(self._spill, mode="r"), []
        for start, end in self._runs:
            run = pa.ipc.open_stream(pa.py_buffer(file[start:end])).read_all()
            first, last = run["mmsi"].to_numpy().searchsorted([first_mmsi, end_mmsi])
            parts.append(run.slice(first, last - first))
        return in_order(parts)
