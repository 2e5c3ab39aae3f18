"""The columns in which AIS sentences travel: rows that point into a text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from model.arrays import Bytes, Ints, Rows, starts_of
from model.kernels import kernel
from pipeline.reports import joined

SENTENCE = np.dtype(
    [
        ("t", np.int64),
        ("offset", np.int64),
        ("start", np.int64),  # of the payload in the text
        ("end", np.int64),
        ("line", np.int64),  # its number in the text, blank lines aside
        ("station", np.int64),  # a digest of the tag block's s:, or 0
        ("group", np.int64),  # the id in the tag block's g:, or -1
        ("label", np.int64),  # a digest of the sequence id and the channel
        ("parts", np.int8),
        ("part", np.int8),
        ("fill", np.int8),
        ("dated", np.bool_),  # its time is its own, not its record's
    ],
    align=True,
)

SIX_BITS = np.array(
    [b - 48 if 48 <= b < 88 else b - 56 if 96 <= b < 120 else 64 for b in range(256)], np.uint8
)
"""The value of a payload character, or 64 if it is not one."""


class Sentences(NamedTuple):
    text: bytes
    rows: Rows

    @property
    def characters(self) -> Bytes:
        return np.frombuffer(self.text, np.uint8)

    @classmethod
    def join(cls, parts: Sequence["Sentences"]) -> "Sentences":
        """A copy of them all, whose text is their payloads alone."""
        rows = joined([part.rows for part in parts], SENTENCE)
        places = starts_of(rows["end"] - rows["start"])
        text, first = np.zeros(places[-1] + 1, np.uint8), 0
        for part in parts:
            copy_payloads(part.characters, part.rows, text, places[first:])
            first += len(part.rows)
        rows["start"], rows["end"] = places[:-1], places[1:]
        return cls(text.tobytes(), rows)

    def part(self, rows: slice) -> "Sentences":
        return Sentences(self.text, self.rows[rows])


@kernel
def copy_payloads(source: Bytes, rows: Rows, text: Bytes, places: Ints) -> None:
    for k, row in enumerate(rows):
        for i in range(row["end"] - row["start"]):
            text[np.uint64(places[k] + i)] = source[np.uint64(row["start"] + i)]
