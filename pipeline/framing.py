"""Bytes to AIS sentences: lines, tag blocks (NMEA 0183 4.10) and checksums, in one pass."""

from typing import NamedTuple

import numpy as np

from model.arrays import Bytes, Ints, Rows, starts_of
from model.kernels import inner, int64, kernel
from pipeline import catcher
from pipeline.dating import Dating, begin_record, date, note
from pipeline.reports import LAST_TIME, NO_TIME, Fate, Tally
from pipeline.scanning import checksum, digest, find, number, sealed_up_to
from pipeline.sentences import SENTENCE, SIX_BITS, Sentences

LONGEST_LINE = 2048
LARGEST_RECORD = 16_000_000
_SHORTEST_STAMP = 10

_NEWLINE, _SPACE, _BANG, _DOLLAR, _STAR, _COMMA, _DASH, _DOT, _COLON, _BACKSLASH = b"\n !$*,-.:\\"
_C, _G, _S, _V, _D, _M, _O = b"cgsVDMO"
_HEX = np.array([int(chr(b), 16) if b in b"0123456789ABCDEFabcdef" else -999 for b in range(256)])


class Records(NamedTuple):
    """Texts of one line or several, each with the time for lines that have none, and an offset."""

    texts: list[bytes]
    times: Ints
    offsets: Ints

    @classmethod
    def untimed(cls, text: bytes) -> "Records":
        return cls([text], np.array([NO_TIME]), np.array([0]))

    def part(self, rows: slice) -> "Records":
        return Records(self.texts[rows], self.times[rows], self.offsets[rows])


def frame(records: Records, tally: Tally, dating: Dating | None = None) -> Sentences:
    """The sound AIS sentences in the records. Every other line that is not blank is counted."""
    texts = records.texts
    sizes = np.fromiter(map(len, texts), np.int64, len(texts))
    tally.bytes += int(sizes.sum())
    if refused := np.count_nonzero(sizes > LARGEST_RECORD):
        texts = [b"" if len(text) > LARGEST_RECORD else text for text in texts]
        sizes[sizes > LARGEST_RECORD] = 0
        tally.lines += int(refused)
        tally.fates[Fate.RECORD_TOO_LARGE] += int(refused)
    text = b"\n".join([*texts, b""])
    if catcher.MARK in text:
        texts = list(map(catcher.unwrapped, texts))
        text, sizes = b"\n".join([*texts, b""]), np.array(list(map(len, texts)))
    characters, dating = np.frombuffer(text, np.uint8), dating or Dating()
    rows, fates, stamps = _frame(
        characters, starts_of(sizes + 1), records.times, records.offsets, dating.clocks[0]
    )
    dating.read_stamps(text, rows, stamps)
    tally.lines += len(fates)
    tally.count(fates)
    return Sentences(text, rows)


@kernel
def _frame(
    text: Bytes, starts: Ints, times: Ints, offsets: Ints, clocks: np.void
) -> tuple[Rows, Ints, Ints]:
    rows = np.empty(len(text) // 16 + 1, SENTENCE)  # no sentence is shorter
    fates = np.empty(len(text) // 2 + 1, np.int8)
    stamps = np.empty((len(rows), 5), np.int64)
    sound = lines = stamped = 0
    for record in range(len(times)):
        at = starts[record]
        begin_record(clocks)
        while at < starts[record + 1]:
            end = at
            while text[np.uint64(end)] != _NEWLINE:
                end += 1
            following = end + 1
            while end > at and text[end - 1] <= _SPACE:
                end -= 1
            if end > at:
                row = rows[sound]
                row["t"], row["offset"], row["line"] = NO_TIME, offsets[record], lines
                row["station"], row["group"] = 0, -1
                fate = (
                    Fate.TOO_LONG if end - at > LONGEST_LINE else _line(text, at, end, row, clocks)
                )
                if fate == Fate.PASSED and date(row, times[record], clocks):
                    stamps[stamped, 0] = sound
                    stamped += _note_stamp(text, at, end, row, stamps[stamped])
                fates[lines] = fate.value
                sound, lines = sound + (fate == Fate.PASSED), lines + 1
            at = following
    return rows[:sound], fates[:lines], stamps[:stamped]


@inner
def _note_stamp(text: Bytes, at: int, end: int, row: np.void, stamp: Ints) -> bool:
    """Note what stands before a line's NMEA and after it. Return whether a time fits there."""
    first = at
    while text[first] != _BANG and text[first] != _DOLLAR and text[first] != _BACKSLASH:
        first += 1
    stamp[1], stamp[2], stamp[3], stamp[4] = at, first, row["end"] + len(",0*00"), end
    return bool(first - at + end - stamp[3] >= _SHORTEST_STAMP)


@inner
def _stated_checksum(text: Bytes, star: int, end: int) -> int:
    return int(16 * _HEX[text[star + 1]] + _HEX[text[star + 2]]) if star + 2 < end else -1


@inner
def _line(text: Bytes, at: int, end: int, row: np.void, clocks: np.void) -> Fate:
    """Pass over whatever a logger wrote first, read the tag blocks, then the sentence."""
    tagged = False
    while at < end:
        if text[at] == _BANG or text[at] == _DOLLAR:
            fate = _sentence(text, at, end, row)
            if fate == Fate.OTHER:
                note(text, at, find(text, at, end, _STAR), clocks)
            elif fate != Fate.PASSED:
                clocks["next_t"] = NO_TIME
            return fate
        if text[at] == _BACKSLASH:
            close = find(text, at + 1, end, _BACKSLASH)
            if close == end:
                return Fate.MALFORMED
            fate = _tag_block(text, at + 1, close, row)
            if fate != Fate.PASSED:
                return fate
            at, tagged = close, True
        at += 1
    if row["t"] != NO_TIME:
        clocks["next_t"], clocks["next_station"] = row["t"], row["station"]
    return Fate.OTHER if tagged else Fate.NOT_NMEA


@inner
def _tag_block(text: Bytes, at: int, end: int, row: np.void) -> Fate:
    star, seal = sealed_up_to(text, at, end, _STAR)
    stated = _stated_checksum(text, star, end)
    sealed = star == end or seal == stated
    while at + 1 < star:
        comma = find(text, at, star, _COMMA)
        key = text[at] if text[at + 1] == _COLON else 0
        if key == _C:
            # Some relays add fields and leave the checksum as it was, over the time alone.
            sealed = sealed or checksum(text, at, comma) == stated
            t = number(text, at + 2, find(text, at, comma, _DOT))
            while t >= 10**11:  # milliseconds or finer
                t //= 1000
            if not 0 <= t <= LAST_TIME:
                return Fate.MALFORMED
            if t > 0:  # a receiver with no clock writes 0
                row["t"] = t
        elif key == _S:
            row["station"] = digest(text, at + 2, comma)
        elif key == _G:
            dash = find(text, find(text, at, comma, _DASH) + 1, comma, _DASH)
            row["group"] = number(text, dash + 1, comma)
        at = comma + 1
    return Fate.PASSED if sealed else Fate.CHECKSUM


@inner
def _sentence(text: Bytes, at: int, end: int, row: np.void) -> Fate:
    """`!ccVDM,parts,part,sequence,channel,payload,fill*hh`, from any talker, or VDO."""
    star, seal = sealed_up_to(text, at + 1, end, _STAR)
    if seal != _stated_checksum(text, star, end):
        return Fate.CHECKSUM
    is_vd = star - at > 6 and text[at + 3] == _V and text[at + 4] == _D
    if not is_vd or (text[at + 5] != _M and text[at + 5] != _O):
        return Fate.OTHER
    if find(text, star, end, _BANG) < end:  # two sentences that lost the line end between them
        return Fate.MALFORMED
    if star - at < 15:
        return Fate.MALFORMED
    for comma in (at + 6, at + 8, at + 10, star - 2):
        if text[comma] != _COMMA:
            return Fate.MALFORMED
    parts, part = number(text, at + 7, at + 8), number(text, at + 9, at + 10)
    fill = number(text, star - 1, star)
    payload = find(text, find(text, at + 11, star, _COMMA) + 1, star, _COMMA) + 1
    if not (1 <= part <= parts and 0 <= fill <= 5 and payload <= star - 2):
        return Fate.MALFORMED
    bits = 0
    for i in range(payload, star - 2):
        bits |= int64(SIX_BITS[text[np.uint64(i)]])
    if bits > 63:
        return Fate.MALFORMED
    row["start"], row["end"], row["label"] = payload, star - 2, digest(text, at + 11, payload)
    row["parts"], row["part"], row["fill"] = parts, part, fill
    return Fate.PASSED
