"""What a vessel says of itself, in message types 5, 19 and 24. pyais decodes these whole."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from pyais.bit_vector import bit_vector
from pyais.messages import MSG_CLASS

from pipeline.reports import Fate, Tally
from pipeline.sentences import SIX_BITS, Sentences

_WITH_POSITION = 19
# Transponders often leave out a message's last few bits; these reach the last field that is kept.
_NEEDED_BITS = {(5, 0): 422, (19, 0): 301, (24, 0): 160, (24, 1): 162}
_HAS_PARTICULARS = np.isin(np.arange(65), [message_type for message_type, _ in _NEEDED_BITS])
_COPIED = {
    "shipname": "name",
    "callsign": "callsign",
    "imo": "imo",
    "destination": "destination",
    "draught": "draught_m",
}
_SUMMED = {"length_m": ("to_bow", "to_stern"), "beam_m": ("to_port", "to_starboard")}

Facts = dict[str, str | int | float]


class Particulars(NamedTuple):
    mmsi: int
    t: int
    facts: Facts


def particulars(messages: Sentences, tally: Tally) -> tuple[list[Particulars], Sentences]:
    """Decode and count the messages that hold particulars alone; return the others with them."""
    text, rows = messages
    types = SIX_BITS[messages.characters[np.minimum(rows["start"], len(text) - 1)]]
    where = np.flatnonzero(_HAS_PARTICULARS[types])
    found = []
    for t, start, end, fill in rows.take(where)[["t", "start", "end", "fill"]].tolist():
        outcome = _decoded(text[start:end], fill)
        if not isinstance(outcome, Fate):
            found.append(Particulars(outcome[0], t, outcome[1]))
        if SIX_BITS[text[start]] != _WITH_POSITION:
            tally.fates[outcome if isinstance(outcome, Fate) else Fate.OTHER] += 1
    if len(where):
        rows = rows.compress(~_HAS_PARTICULARS[types] | (types == _WITH_POSITION))
    return found, Sentences(text, rows)


@lru_cache(maxsize=16384)  # a vessel repeats itself every six minutes
def _decoded(payload: bytes, fill: int) -> tuple[int, Facts] | Fate:
    """The MMSI and the facts that are available, or why there are none."""
    bits = bit_vector(payload, fill)
    if len(bits) < 40:
        return Fate.CUT_PAYLOAD
    message_type = bits.get(0, 6)
    part = bits.get(38, 2) if message_type == 24 else 0
    if len(bits) < _NEEDED_BITS.get((message_type, part), 0):
        return Fate.CUT_PAYLOAD
    try:
        message = MSG_CLASS[message_type].from_vector(bits)
    except Exception:  # whatever pyais makes of a payload, it costs that message alone
        return Fate.MALFORMED
    facts = {name: getattr(message, field, None) for field, name in _COPIED.items()}
    for name, fields in _SUMMED.items():
        facts[name] = sum(getattr(message, field, 0) or 0 for field in fields)
    # pyais folds the reserved ship types into a few, so the number is read as it was sent.
    for field, first, width, *_ in message.decoder_plan():
        if field == "ship_type":
            facts[field] = bits.get(first, width)
    return message.mmsi, {name: value for name, value in facts.items() if value}
