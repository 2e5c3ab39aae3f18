"""The one way into a file: a log gives whole messages with a time, and a table gives reports."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta, timezone
from itertools import chain
from pathlib import Path

from model.arrays import Rows
from pipeline.decoder import decode
from pipeline.framing import Records
from pipeline.log import Log
from pipeline.reports import Fate, Tally
from pipeline.sentences import Sentences
from pipeline.times import Times
from pipeline.vessels import Vessels
from worker.errors import UserError
from worker.files.blocks import texts_in
from worker.files.header import Header, find_header
from worker.files.table import Table
from worker.settings import Spelling
from worker.terminal import progress_bars

_SENTENCE = re.compile(rb"!..VD[MO],\d")


@dataclass(frozen=True)
class Files:
    paths: tuple[Path, ...]
    spelling: Spelling = field(default_factory=Spelling)
    vessels: Vessels = field(default_factory=Vessels)
    """Is told what tables say of their vessels, and what `reports` decodes of logs."""

    def contents(self, tally: Tally) -> Iterator[Sentences | Rows]:
        """A file that gives nothing at all is refused, unless it is an empty one among others."""
        total, done, empty = sum(path.stat().st_size for path in self.paths), 0, []
        with progress_bars() as show:

            def advance(size: int) -> None:
                nonlocal done
                done += size
                show("Reading", done, total)

            for path in self.paths:
                lines_before = tally.lines
                for name, blocks in texts_in(path, advance):
                    yield from self._contents(name, blocks, tally)
                empty += [str(path)] * (tally.lines == lines_before)
        if len(empty) == len(self.paths):
            raise UserError(nothing_in(", ".join(empty), Counter()))
        if empty:
            tally.notes["Empty files"] = ", ".join(empty)

    def reports(self, tally: Tally) -> Iterator[Rows]:
        found = 0
        for part in self.contents(tally):
            reports, told = decode(part, tally) if isinstance(part, Sentences) else (part, [])
            self.vessels.described(told)
            found += len(reports)
            yield reports
        if not found:
            raise UserError(nothing_in(", ".join(map(str, self.paths)), tally.fates))

    def _contents(
        self, name: str, rest: Iterator[bytes], tally: Tally
    ) -> Iterator[Sentences | Rows]:
        before, found = tally.fates.copy(), 0
        first = next(rest, b"")
        parts: Iterable[Sentences | Rows]
        if header := header_of(first, name):
            parts = self._rows(
                Table(header, name, self.spelling), chain([first[header.end :]], rest), tally
            )
        else:
            parts = self._messages(name, chain([first], rest), tally)
        for part in parts:
            found += len(part.rows if isinstance(part, Sentences) else part)
            yield part
        if not found and tally.fates != before:
            raise UserError(nothing_in(name, tally.fates - before))

    def _rows(self, table: Table, texts: Iterable[bytes], tally: Tally) -> Iterator[Rows]:
        for text in texts:
            reports, told = table.read(text, tally)
            self.vessels.described(told)
            yield reports

    def _messages(self, name: str, texts: Iterable[bytes], tally: Tally) -> Iterator[Sentences]:
        log = Log(Times(self.spelling.timezone, self.spelling.date_order, name))
        for text in texts:
            messages = log.messages(Records.untimed(text), tally)
            check_zone(name, log, messages, tally)
            yield messages
        log.fragments.flush(tally)


def header_of(first_block: bytes, name: str) -> Header | None:
    """None if it is a log, or nothing that can be read."""
    return None if _SENTENCE.search(first_block) else find_header(first_block, name)


def check_zone(name: str, log: Log, messages: Sentences, tally: Tally) -> None:
    """A zone that was given stands, since the stations' clocks may be the wrong ones."""
    if not (ahead_s := log.ahead_of_stations_s(messages)):
        return
    said = f"{name} is {ahead_s / 3600:+g} h from its base stations' own clocks"
    if log.times.zone:
        tally.notes["Check --timezone"] = f"{said}, even so"
        return
    offset = str(timezone(timedelta(seconds=ahead_s))).removeprefix("UTC")
    raise UserError(
        f"{said}, so its times are local. Pass --timezone {offset}, or better the zone's name, "
        "such as Europe/Paris; or --timezone UTC if the stations are wrong."
    )


def nothing_in(name: str, fates: Counter[Fate]) -> str:
    counts = ", ".join(f"{count:,} {fate.label}" for fate, count in fates.most_common() if count)
    if fates[Fate.NO_TIME]:
        return (
            f"{name} has no time that can be read (lines: {counts}). Write a time such as "
            "2023-11-14T22:13:20Z before each sentence or in each row; `aiswake feed` times a "
            "live receiver itself. A time that ends in a name such as CET needs --timezone."
        )
    return (
        f"{name} has no position report (lines: {counts or 'none'}). It must be UTF-8: NMEA, "
        "AIS-catcher's JSON, or CSV with the columns mmsi, time, lon and lat. Parquet and "
        "compressed files must be named .parquet, .gz, .bz2, .xz, .zst or .zip."
    )
