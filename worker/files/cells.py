"""Columns of CSV cells to numbers. A cell that cannot be read gives NaN."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.arrays import Floats, Ints
from pipeline.reports import AIRBORNE, COARSE, LAST_TIME, NO_TIME, PRECISE

_DECIMAL = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# A spreadsheet's 2.12E+08 has lost digits, and would name another vessel.
_MMSI = re.compile(
    r"(\d{1,10}|\d{1,3}(?:[\s,.'\u2019]\d{3}){1,2})(?:[.,]0*)?|(\d[.,]\d{8})0*[eE]\+0?8"
)
_STATUSES = (  # ITU-R M.1371-5, table 48, by a word that each spelling of the status has
    "engine", "anchor", "command", "restricted", "constrained", "moored", "aground", "fishing",
    "sailing",
)  # fmt: skip
_SHIP_TYPES = {  # ITU-R M.1371-5, table 53, in the words of the Danish Maritime Authority
    "fishing": 30, "towing": 31, "towing long/wide": 32, "dredging": 33, "diving": 34,
    "military": 35, "sailing": 36, "pleasure": 37, "hsc": 40, "pilot": 50, "sar": 51, "tug": 52,
    "port tender": 53, "anti-pollution": 54, "law enforcement": 55, "medical": 58,
    "passenger": 60, "cargo": 70, "tanker": 80, "other": 90,
}  # fmt: skip
_KINDS: dict[str, float] = {"sar airborne": AIRBORNE, "9": AIRBORNE, "27": COARSE}
_KINDS |= dict.fromkeys(("base station", "aton", "4", "21"), np.nan)

Cells = Any
"""A pyarrow array of bytes."""


def numbers(cells: Cells) -> Floats:
    try:
        values = pc.cast(cells, pa.float64())
    except pa.ArrowInvalid:
        cells = pc.utf8_normalize(cells.cast(pa.string()), "NFKC")
        cells = pc.replace_substring_regex(cells, r'^[\s"]+|[\s"]+$', "")
        cells = pc.replace_substring(pc.replace_substring(cells, ",", "."), "\u2212", "-")
        sound = pc.if_else(pc.match_substring_regex(cells, _DECIMAL), cells, None)
        values = pc.cast(sound, pa.float64())
    return np.asarray(values.to_numpy(zero_copy_only=False))


def iso_seconds(cells: Cells, *, with_offset: bool) -> Ints | None:
    """The quick way, if every cell is an ISO 8601 date and time: all with an offset, or none."""
    kind = pa.timestamp("us", "UTC" if with_offset else None)
    try:
        pc.cast(cells[:1].cast(pa.string()), kind)  # another spelling is refused by one cell
        times = pc.cast(cells.cast(pa.string()), kind)
    except pa.ArrowInvalid:
        return None
    if cells.null_count or pc.min(pc.binary_length(cells)).as_py() < len("2024-05-31T14:00"):
        return None
    t: Ints = times.cast(pa.int64()).to_numpy() // 1_000_000
    return np.where((t > 0) & (t <= LAST_TIME), t, NO_TIME)


def distinct(cells: Cells) -> tuple[list[str], Ints]:
    """Each text once, and which of them each cell has."""
    coded = pc.dictionary_encode(cells, null_encoding="encode")
    found = coded.dictionary.to_pylist()
    texts = [(cell or b"").decode(errors="replace").strip().strip("\"'") for cell in found]
    return texts, coded.indices.to_numpy()


def by_distinct(cells: Cells, read: Callable[[list[str]], list[float]]) -> Floats:
    texts, which = distinct(cells)
    return np.array(read(texts), np.float64)[which]


def kinds(texts: list[str]) -> list[float]:
    """From a type of transmitter or of message; NaN for one that is no vessel."""
    return [_KINDS.get(text.lower(), PRECISE) for text in texts]


def mmsis(texts: list[str]) -> list[float]:
    found = map(_MMSI.fullmatch, texts)
    return [float(re.sub(r"\D", "", mmsi[1] or mmsi[2])) if mmsi else np.nan for mmsi in found]


def statuses(texts: list[str]) -> list[float]:
    return [_status(text.lower()) for text in texts]


def ship_type(text: str) -> int:
    """0 if it is not known."""
    number = re.fullmatch(r"(\d\d?)([.,]0*)?", text)
    return int(number[1]) if number else _SHIP_TYPES.get(text.lower(), 0)


def _status(text: str) -> float:
    if number := re.fullmatch(r"(\d\d?)([.,]0*)?", text):
        return float(number[1])
    return next((code for code, word in enumerate(_STATUSES) if word in text), np.nan)
