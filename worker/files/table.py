"""The rows of a CSV file to reports. A row that cannot be read costs that row alone."""

import csv
import io
import re
from datetime import UTC

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from model.arrays import Floats, Ints, Rows
from pipeline.particulars import Particulars
from pipeline.reports import REPORT, UNAVAILABLE, Fate, Tally, located
from pipeline.times import Times
from worker.files import cells
from worker.files.header import REQUIRED, Header
from worker.settings import Spelling

_LONGEST_ROW = 65_536
_ODD_QUOTES = re.compile(rb'^[^"\n]*+(?:"[^"\n]*+"[^"\n]*+)*+"[^"\n]*+$', re.MULTILINE)
_MMSI_END = 1 << 30


class Table:
    def __init__(self, header: Header, name: str, spelling: Spelling) -> None:
        self._header = header
        self._known: dict[tuple[int, str], object] = {}
        order = spelling.date_order or ("dmy" if header.is_danish else None)
        self._times = Times(UTC if header.is_utc else spelling.timezone, order, name)

    def read(self, block: bytes, tally: Tally) -> tuple[Rows, list[Particulars]]:
        tally.bytes += len(block)
        columns = self._columns(block, tally)
        if not len(columns["mmsi"]):
            return np.empty(0, REPORT), []
        mmsi, t = cells.by_distinct(columns["mmsi"], cells.mmsis), self._seconds(columns)
        lon, lat = cells.numbers(columns["lon"]), cells.numbers(columns["lat"])
        reports = np.zeros(len(t), REPORT)
        reports["t"], reports["lon"], reports["lat"] = t, lon, lat
        reports["mmsi"] = np.where(mmsi < _MMSI_END, mmsi, 0)
        _fill_in_motion(reports, columns)
        kind = (
            cells.by_distinct(columns["kind"], cells.kinds)
            if "kind" in columns
            else np.zeros(len(t))
        )
        reports["kind"] = np.nan_to_num(kind)
        faults = ~(mmsi < _MMSI_END) | np.isnan(lon) | np.isnan(lat), np.isnan(kind), t < 0
        fates = np.select(faults, (Fate.BAD_ROW.value, Fate.OTHER.value, Fate.NO_TIME.value), 0)
        tally.note_zone(self._times.zone, self._times.met_no_zone and not self._header.is_utc)
        tally.lines += len(reports)
        told = self._particulars(reports, np.flatnonzero(fates == 0), columns)
        return located(tally.passed(reports, fates), tally), told

    def _particulars(
        self, reports: Rows, sound: Ints, columns: dict[str, cells.Cells]
    ) -> list[Particulars]:
        """Each vessel's last name and type in the block, where they are news."""
        told = []
        for field, read in (("name", str), ("ship_type", cells.ship_type)):
            if field in columns:
                texts, which = cells.distinct(columns[field])
                values = list(map(read, texts))
                rows = sound[np.array(list(map(bool, values)))[which[sound]]][::-1]
                rows = rows[np.unique(reports["mmsi"][rows], return_index=True)[1]]
                lasts = reports[["mmsi", "t"]][rows].tolist()
                for (mmsi, t), k in zip(lasts, which[rows].tolist(), strict=True):
                    if self._known.get((mmsi, field)) != values[k]:
                        self._known[mmsi, field] = values[k]
                        told.append(Particulars(mmsi, t, {field: values[k]}))
        return told

    def _seconds(self, columns: dict[str, cells.Cells]) -> Ints:
        if (t := cells.iso_seconds(columns["time"], with_offset=True)) is not None:
            return t
        is_utc = self._times.zone in (None, UTC)
        if is_utc and (t := cells.iso_seconds(columns["time"], with_offset=False)) is not None:
            self._times.met_no_zone = True
            return t
        t = self._times(*cells.distinct(columns["time"]))
        if "date" in columns and (t < 0).any():  # the time column may hold the time of day alone
            both = pc.binary_join_element_wise(columns["date"], columns["time"], b" ")
            t = np.where(t < 0, self._times(*cells.distinct(both)), t)
        return t

    def _columns(self, block: bytes, tally: Tally) -> dict[str, cells.Cells]:
        """The cells of the rows that are not empty."""
        if b'"' in block:  # a stray quote must not swallow the rows after it
            block = _ODD_QUOTES.sub(lambda line: line[0].replace(b'"', b""), block)
        ragged: list[str] = []
        table = self._parsed(
            block if block.isascii() else block.decode("utf-8-sig", "replace").encode(), ragged
        )
        if ragged:
            table = pa.concat_tables(
                [table, self._parsed(self._evened(ragged, tally).encode(), [])]
            )
        filled = np.any([column.is_valid().to_numpy() for column in table.columns], axis=0)
        table = table if filled.all() else table.filter(filled)
        names = self._header.columns
        return {name: table[str(index)].combine_chunks() for name, index in names.items()}

    def _parsed(self, text: bytes, ragged: list[str]) -> pa.Table:
        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged.append(row.text)
            return "skip"

        header, data = self._header, text + b"\n"
        wanted = {str(index): pa.binary() for index in header.columns.values()}
        names = [str(index) for index in range(header.width)]
        return pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data)),
            pyarrow.csv.ParseOptions(delimiter=header.separator, invalid_row_handler=set_aside),
            pyarrow.csv.ConvertOptions(
                column_types=wanted, include_columns=list(wanted), strings_can_be_null=True
            ),
        )

    def _evened(self, ragged: list[str], tally: Tally) -> str:
        """Add or remove empty cells at the end. A row that ends in a needed cell may be cut."""
        header, text = self._header, io.StringIO()
        last_needed = max(header.columns[name] for name in REQUIRED)
        writer = csv.writer(text, delimiter=header.separator)
        for line in ragged:
            reader = csv.reader(
                [line[:_LONGEST_ROW]], delimiter=header.separator, skipinitialspace=True
            )
            row = next(reader, [])
            if len(row) >= min(last_needed + 2, header.width) and not any(row[header.width :]):
                writer.writerow([*row, *[""] * header.width][: header.width])
            elif any(cell.strip() for cell in row):
                tally.lines += 1
                tally.fates[Fate.BAD_ROW] += 1
        return text.getvalue()


def _fill_in_motion(reports: Rows, columns: dict[str, cells.Cells]) -> None:
    absent = np.full(len(reports), np.nan)
    sog, cog, heading = (
        cells.numbers(columns[name]) if name in columns else absent
        for name in ("sog", "cog", "heading")
    )
    status = cells.by_distinct(columns["status"], cells.statuses) if "status" in columns else absent
    # MarineCadastre wrote the 12 bits of the course as a signed number.
    cog = np.where(cog < -49.5, cog + 409.6, cog)
    reports["sog"] = _below(np.where(sog == 102.3, np.nan, sog) * 10, 10_230)
    reports["cog"] = _below(np.where((cog >= 359.95) & (cog < 360), 0, cog) * 10, 3600)
    reports["heading"], reports["status"] = _below(heading, 360), _below(status, 15)


def _below(values: Floats, unavailable: int) -> Ints:
    whole = np.rint(values)
    return np.where((whole >= 0) & (whole < unavailable), whole, UNAVAILABLE).astype(np.int16)
