"""A request's parameters, read as the options of `export` are."""

import re
from collections.abc import Callable
from typing import Any

from aiohttp import web

from pipeline.reports import LAST_TIME
from pipeline.selection import Selection
from worker import values

MOST_VESSELS, MOST_MMSIS = 10_000, 100
SELECTING = ("mmsi", "voyage", "from", "to", "bbox")


def _matching(pattern: str, expected: str) -> Callable[[str], tuple[int, ...]]:
    def read(text: str) -> tuple[int, ...]:
        if not (found := re.fullmatch(pattern, text, re.ASCII)):
            raise ValueError(f"give {expected}")
        return tuple(map(int, found.groups()))

    return read


def _limit(text: str) -> int:
    if not re.fullmatch("[0-9]{1,5}", text) or not 0 < int(text) <= MOST_VESSELS:
        raise ValueError(f"give a number from 1 to {MOST_VESSELS}")
    return int(text)


def _mmsis(text: str) -> tuple[int, ...]:
    if len(mmsis := values.mmsis(text)) > MOST_MMSIS:
        raise ValueError(f"give at most {MOST_MMSIS} vessels")
    return mmsis


def _words(text: str) -> str:
    if len(text) > 100 or not text.isprintable():
        raise ValueError("give up to 100 characters of a name, or the first digits of an MMSI")
    return text.strip()


_READERS: dict[str, Callable[[str], Any]] = {
    "mmsi": _mmsis,
    "voyage": _matching(r"(\d{1,10})-(\d{1,10})", "a voyage's id, such as 211999001-1700000000"),
    "from": values.start_time,
    "to": values.end_time,
    "time": values.start_time,
    "bbox": values.box,
    "every": values.duration,
    "q": _words,
    "limit": _limit,
    "after": _matching(r"(\d{1,10})", "an MMSI"),
    "page": _matching(r"(\d{1,10})\.(\d{1,6})", "it as `next` has it"),
}


def parameters(request: web.Request, *allowed: str) -> dict[str, Any]:
    """A misspelt name is refused, since to pass over a filter would give a wrong answer."""
    given = {}
    for name in dict.fromkeys(request.query):
        if name not in allowed:
            known = ", ".join(allowed) or "none"
            raise web.HTTPBadRequest(
                text=f"There is no parameter {name!r}. This path has: {known}."
            )
        text = ",".join(request.query.getall(name))
        try:
            given[name] = _READERS[name](
                _with_plus(text) if name in ("from", "to", "time") else text
            )
        except ValueError as error:
            raise web.HTTPBadRequest(text=f"Invalid {name}: {error}.") from None
    return given


def selection_of(given: dict[str, Any]) -> Selection:
    from_t, to_t = given.get("from", 0), given.get("to", LAST_TIME)
    if from_t > to_t:
        raise web.HTTPBadRequest(text="`from` is later than `to`. Swap them.")
    if "voyage" not in given:
        return Selection(given.get("mmsi", ()), from_t, to_t, given.get("bbox"))
    mmsi, voyage = given["voyage"]
    if given.get("mmsi", (mmsi,)) != (mmsi,):
        raise web.HTTPBadRequest(text="A voyage's id names its vessel. Leave `mmsi` out.")
    return Selection((mmsi,), max(from_t, voyage), to_t, given.get("bbox"), voyage)


def _with_plus(time: str) -> str:
    """In a URL, the plus of an offset such as +02:00 stands for a space."""
    return re.sub(r"(:\d\d(?:\.\d+)?) (?=\d\d(:?\d\d)?$)", r"\1+", time)
