"""Find a CSV file's header, below any title, and which of its columns hold what."""

import csv
import re
from dataclasses import dataclass

from worker.errors import UserError

REQUIRED = ("mmsi", "time", "lon", "lat")
_ALIASES = {  # the best name first
    "mmsi": "mmsi mmsinumber userid",
    "time": "timestamp basedatetime datetime datetimeutc timestamputc time timeutc msgtime epoch t",
    "date": "date dateutc",
    "lon": "lon longitude long lng",
    "lat": "lat latitude",
    "sog": "sog speedoverground speed",
    "cog": "cog courseoverground course",
    "heading": "heading trueheading",
    "status": "status navstatus navigationalstatus navigationstatus",
    "name": "vesselname shipname name",
    "ship_type": "shiptype vesseltype",
    "kind": "typeofmobile messagenr messagetype msgtype",
}
# The Danish Maritime Authority's older files have these columns, and no header.
_DANISH = b"Timestamp;Type of mobile;MMSI;Latitude;Longitude;Status;ROT;SOG;COG;Heading"
_DANISH_ROW = re.compile(
    rb"^\W{0,3}\d\d/\d\d/\d{4} \d\d:\d\d:\d\d([;,])[A-Z][A-Za-z ]+\1\d+\1.*", re.MULTILINE
)
_SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE = 100
_LONGEST_HEADER = 65_536


@dataclass(frozen=True)
class Header:
    line: bytes
    separator: str
    width: int
    columns: dict[str, int]
    end: int  # where the rows begin in the first block
    is_utc: bool = False  # the name of its time column says so

    @property
    def is_danish(self) -> bool:
        """The Danish Maritime Authority's layout, whose dates have the day first."""
        return b"type of mobile" in self.line.lower()


def find_header(block: bytes, name: str) -> Header | None:
    """None if the text does not look like a table of positions at all."""
    nearest: dict[str, int] = {}
    for _, found in zip(range(_MOST_LINES_ABOVE), re.finditer(rb"[^\n]+", block), strict=False):
        line = found[0][:_LONGEST_HEADER].decode("utf-8-sig", "replace")
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            columns = _columns(cells)
            if columns.keys() >= set(REQUIRED):
                is_utc = "utc" in cells[columns["time"]].lower()
                return Header(found[0], separator, len(cells), columns, found.end(), is_utc)
            nearest = max(nearest, columns, key=len)
    if row := _DANISH_ROW.search(block, 0, _LONGEST_HEADER):
        cells = next(csv.reader([row[0].decode("latin-1")], delimiter=row[1].decode()))
        columns = _columns(_DANISH.decode().split(";")[: len(cells)])
        if columns.keys() >= set(REQUIRED):
            return Header(_DANISH, row[1].decode(), len(cells), columns, 0)
    if len(nearest) < 2:
        return None
    missing = [column for column in REQUIRED if column not in nearest]
    raise UserError(
        f"{name} has no column for {' or '.join(missing)}. "
        f"Its header must name at least these: {', '.join(REQUIRED)}."
    )


def _columns(cells: list[str]) -> dict[str, int]:
    """Case, punctuation and a remark in brackets make no difference to a name."""
    names = [re.sub(r"[(\[].*|[^a-z0-9]", "", cell.lower()) for cell in cells]
    columns = {}
    for column, aliases in _ALIASES.items():
        if known := [alias for alias in aliases.split() if alias in names]:
            columns[column] = names.index(known[0])
    if "time" not in columns and "date" in columns:
        columns["time"] = columns.pop("date")
    return columns
