"""Messages and reports back to NMEA: one tagged sentence each, as `feed` sends them."""

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np

from model.arrays import Bytes, Ints, Rows, starts_of
from model.kernels import kernel
from pipeline.layouts import COG, HEADING, LAT, LAYOUTS, LON, MMSI, SECOND, SOG, STATUS
from pipeline.particulars import Facts
from pipeline.reports import UNITS_A_DEGREE
from pipeline.scanning import checksum
from pipeline.sentences import SENTENCE, SIX_BITS, Sentences

_LENGTH = 28  # of types 1 and 24
_NO_TURN_RATE_BIT = 42  # the rate of turn is -128 when it is not available
_ARMOUR = np.flatnonzero(SIX_BITS < 64).astype(np.uint8)
_HEX = np.frombuffer(b"0123456789ABCDEF", np.uint8)
_HEAD = np.frombuffer(b"c:0000000000*00\\!AIVDM,1,1,,A,", np.uint8)
_TAIL = np.frombuffer(b",0*00\n", np.uint8)
_TAG_STAR, _BANG = 12, 16


def as_messages(reports: Rows) -> Sentences:
    """Each report as a type 1 message, whose speed ends at 102.2 knots."""

    def given(name: str, unavailable: int) -> Ints:
        return np.where(reports[name] < 0, unavailable, np.minimum(reports[name], unavailable - 1))

    values = np.empty((len(reports), LAYOUTS.shape[1]), np.int64)
    values[:, MMSI], values[:, SECOND] = reports["mmsi"], reports["t"] % 60
    values[:, LON] = np.rint(reports["lon"] * UNITS_A_DEGREE)
    values[:, LAT] = np.rint(reports["lat"] * UNITS_A_DEGREE)
    values[:, SOG], values[:, COG] = given("sog", 1023), given("cog", 3600)
    values[:, HEADING], values[:, STATUS] = given("heading", 511), given("status", 15)
    return _as_sentences(_type_1_payloads(values, LAYOUTS[1]), reports["t"])


def as_descriptions(vessels: dict[int, tuple[int, Facts]]) -> Sentences:
    """Each name as part A of a type 24 message, and each type as part B (ITU-R M.1371-5, 3.22).

    AIS has 20 capitals, digits and signs for a name.
    """
    times: list[int] = []
    numbers = []
    for mmsi, (t, facts) in vessels.items():
        head = (24 << 32 | mmsi) << 2
        if "name" in facts:
            name = re.sub("[^ -_]", "?", str(facts["name"]).upper()).ljust(20, "@")[:20]
            numbers.append(reduce(lambda so_far, c: so_far << 6 | c & 63, name.encode(), head) << 8)
        if "ship_type" in facts:
            numbers.append(((head | 1) << 8 | int(facts["ship_type"])) << 120)
        times += [t] * (len(numbers) - len(times))
    data = b"".join(number.to_bytes(_LENGTH * 6 // 8) for number in numbers)
    bits = np.unpackbits(np.frombuffer(data, np.uint8)).reshape(-1, 6)
    return _as_sentences(np.packbits(bits, axis=1) >> 2, np.array(times, np.int64))


def _as_sentences(sixes: Ints, t: Ints) -> Sentences:
    rows = np.zeros(len(t), SENTENCE)
    rows["t"], rows["start"] = t, np.arange(len(t)) * _LENGTH
    rows["end"] = rows["start"] + _LENGTH
    return Sentences(_ARMOUR[sixes].tobytes(), rows)


def as_lines(messages: Sentences, stations: Sequence[str] = ("",)) -> tuple[bytes, Ints]:
    """The text, and where each line starts in it and the last ends.

    Here a message's `station` is an index of `stations`; one with no name gets no `s:`.
    """
    openings = [f"\\s:{name},".encode() if name else b"\\" for name in stations]
    cuts = starts_of(np.array([len(opening) for opening in openings]))
    joined = np.frombuffer(b"".join(openings), np.uint8)
    text, starts = _lines(messages.characters, messages.rows, joined, cuts)
    return text.tobytes(), starts


@kernel
def _type_1_payloads(values: Ints, layout: Ints) -> Bytes:
    sixes = np.zeros((len(values), _LENGTH), np.uint8)
    for k in range(len(values)):
        sixes[k, 0], sixes[k, _NO_TURN_RATE_BIT // 6] = 1, 32
        for field in range(len(layout)):
            first, end = layout[field, 0], layout[field, 0] + layout[field, 1]
            value = (values[k, field] & (1 << layout[field, 1]) - 1) << (-end % 6)
            for i in range((end - 1) // 6, first // 6 - 1, -1):
                sixes[k, i] |= value & 63
                value >>= 6
    return sixes


@kernel
def _lines(source: Bytes, messages: Rows, openings: Bytes, cuts: Ints) -> tuple[Bytes, Ints]:
    starts = np.zeros(len(messages) + 1, np.int64)
    for k, message in enumerate(messages):
        opening = cuts[message["station"] + 1] - cuts[message["station"]]
        starts[k + 1] = (
            starts[k] + opening + len(_HEAD) + message["end"] - message["start"] + len(_TAIL)
        )
    text = np.empty(starts[-1], np.uint8)
    for k, message in enumerate(messages):
        at, tail, t = starts[k], starts[k + 1] - len(_TAIL), message["t"]
        for i in range(cuts[message["station"]], cuts[message["station"] + 1]):
            text[at], at = openings[i], at + 1
        for i in range(len(_HEAD)):
            text[at + i] = _HEAD[i]
        for i in range(message["end"] - message["start"]):
            text[at + len(_HEAD) + i] = source[message["start"] + i]
        for i in range(len(_TAIL)):
            text[tail + i] = _TAIL[i]
        for i in range(at + _TAG_STAR - 1, at + 1, -1):
            text[i] += t % 10
            t //= 10
        text[tail + 1] += message["fill"]
        for first, star in ((starts[k] + 1, at + _TAG_STAR), (at + _BANG + 1, tail + 2)):
            seal = checksum(text, first, star)
            text[star + 1], text[star + 2] = _HEX[seal >> 4], _HEX[seal & 15]
    return text, starts
