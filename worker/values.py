"""Read the values of options. Each reader raises ValueError with what it expected."""

import math
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from worker.settings import Address, Inlet

_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_WIDEST_BOUND_M = 10_000
_LONGEST_DAYS = 20_000


def address(text: str) -> Address:
    found = re.fullmatch(
        r"(?:\[([\w:.%]+)\]|([\w-]{1,63}(?:\.[\w-]{1,63})*\.?)):(\d{1,5})", text.strip(), re.ASCII
    )
    if not found or int(found[3]) > 65_535:
        raise ValueError("give HOST:PORT, such as 127.0.0.1:9092, with nothing before the host")
    return Address(found[1] or found[2], int(found[3]))


def addresses(text: str) -> tuple[Address, ...]:
    return tuple(address(part) for part in text.split(","))


def topic(text: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,249}", text, re.ASCII) or text in (".", ".."):
        raise ValueError("a topic's name has only letters, digits, dots, dashes and underscores")
    return text


def group(text: str) -> str:
    if not 0 < len(text) <= 255:
        raise ValueError("a group's name has from 1 to 255 characters")
    return text


def hosts(text: str) -> tuple[str, ...]:
    names = tuple(name.strip().lower() for name in text.split(","))
    if not all(re.fullmatch(r"[\w.-]{1,253}", name, re.ASCII) for name in names):
        raise ValueError("give a host's name alone, such as ais.example.org")
    return names


def tiles(text: str) -> str:
    server = re.match(r"https?://(\{s\}\.)?[\w.-]+(:\d+)?/", text, re.ASCII)
    if not server or not all(part in text for part in ("{z}", "{x}", "y}")):
        raise ValueError("give a URL such as https://HOST/{z}/{x}/{y}.png")
    return text


def metres(text: str) -> float:
    value = _number(text.removesuffix("m"))
    if not 0 <= value <= _WIDEST_BOUND_M:
        raise ValueError(f"give metres from 0 to {_WIDEST_BOUND_M}, such as 25")
    return value


def share(text: str) -> float:
    value = _number(text[:-1]) / 100 if text.endswith("%") else _number(text)
    if not 0 < value <= 1:
        raise ValueError("give a share over 0 and up to 1, such as 0.12 or 12%")
    return value


def duration(text: str) -> int:
    found = re.fullmatch(r"([\d.]+) ?(s|m|min|h|d)", text.strip().lower())
    seconds = _number(found[1]) * _SECONDS[found[2]] if found else math.nan
    if not 1 <= seconds <= _LONGEST_DAYS * 86_400:
        raise ValueError(
            f"give a time from 1s to {_LONGEST_DAYS}d with its unit, such as 90m or 7d"
        )
    return round(seconds)


def size(text: str) -> int:
    found = re.fullmatch(r"([\d.]+) ?([mgt])(i?)b?", text.strip().lower())
    unit = (1024 if found[3] else 1000) ** (2 + "mgt".index(found[2])) if found else math.nan
    if not found or not 1e6 <= _number(found[1]) * unit < 1e15:
        raise ValueError("give a size from 1MB up with its unit, such as 500MB or 2GB")
    return round(_number(found[1]) * unit)


def secret(path: str) -> str:
    """A file's text, without its line end. No message repeats the name, which may be the secret."""
    try:
        return Path(path).read_text("utf-8-sig", "replace").strip("\r\n")
    except OSError as error:
        raise ValueError(f"give a file that can be read: {error.strerror}") from None


def zone(text: str) -> tzinfo:
    if offset := re.fullmatch(r"(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?", text.strip().upper()):
        minutes = 60 * int(offset[2]) + int(offset[3] or 0)
        return timezone(timedelta(minutes=-minutes if offset[1] == "-" else minutes))
    names = {name.lower(): name for name in available_timezones()} | {"z": "UTC"}
    if text.strip().lower() not in names:
        raise ValueError("give a zone such as Europe/Paris, or an offset such as +02:00")
    return ZoneInfo(names[text.strip().lower()])


def speed(text: str) -> float:
    if not 0 < (value := _number(text.lower().removesuffix("x"))) < math.inf:
        raise ValueError("give how many times as fast as it was heard, such as 1 or 60")
    return value


def inlet(text: str) -> Inlet:
    named = not Path(text).exists() and re.fullmatch(r"([\w.-]{1,15})=(.+)", text, re.ASCII)
    station, text = named.groups() if named else ("", text)
    scheme, _, rest = text.partition("://")
    match scheme.lower() if rest else None:
        case "udp" | "tcp" as kind:
            return Inlet(kind, addresses=(address(rest.rstrip("/")),), station=station)
        case "kafka":
            brokers, _, name = rest.partition("/")
            return Inlet(
                "kafka", topic(name), addresses(brokers) if brokers else (), station=station
            )
        case "serial" if port := re.fullmatch(r"([^?]+)(?:\?baud=([1-9]\d{2,6}))?", rest):
            return Inlet("serial", port[1], baud=int(port[2] or Inlet.baud), station=station)
        case None if text in ("-", "/dev/stdin"):
            return Inlet("stdin", "stdin", station=station)
        case None if Path(text).exists() and not Path(text).is_dir():
            return Inlet("serial" if Path(text).is_char_device() else "file", text, station=station)
    raise ValueError(
        f"{'that' if rest else repr(text)} is not a file, -, udp://HOST:PORT, tcp://HOST:PORT, "
        "serial:///dev/NAME?baud=N or kafka://HOST:PORT/TOPIC. A STATION= before it has up to 15 "
        "letters, digits, dots or dashes"
    )


def mmsis(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d{1,10}(, ?\d{1,10})*", text):
        raise ValueError("give an MMSI such as 211999001, or several with commas between")
    return tuple(int(part) for part in text.split(","))


def start_time(text: str) -> int:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise ValueError("give a date or a time such as 2024-05-31 or 2024-05-31T14:00Z") from None
    return math.floor(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def end_time(text: str) -> int:
    """A date alone means the end of that day."""
    return start_time(text) + (86_399 if len(text.strip()) <= len("2024-05-31") else 0)


def box(text: str) -> tuple[float, float, float, float]:
    west, south, east, north, *more = *map(_number, text.split(",")), *[math.nan] * 4
    if len(more) != 4 or not (abs(west) <= 180 >= abs(east) and -90 <= south <= north <= 90):
        raise ValueError("give WEST,SOUTH,EAST,NORTH in degrees, such as 1.2,49.0,1.6,49.3")
    return west, south, east, north


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
