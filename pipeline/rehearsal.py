"""Run every stage once on a made-up track, so that each kernel is compiled before it is needed."""

from collections.abc import Callable

import numpy as np

from model.arrays import Floats
from pipeline.coverage import covered
from pipeline.encoding import as_lines, as_messages
from pipeline.framing import Records
from pipeline.keys import Keys
from pipeline.reports import REPORT, Tally
from pipeline.stream import MergedStream
from pipeline.tracks import Track
from pipeline.voyages import Voyages
from pipeline.windows import Windows


def rehearse(compress: Callable[[Windows], tuple[list[Track], Floats]]) -> None:
    reports = np.zeros(40, REPORT)
    turn = np.linspace(0, 3, len(reports))
    reports["t"], reports["mmsi"] = 1_700_000_000 + 60 * np.arange(len(reports)), 1
    reports["lon"], reports["lat"] = 8 + np.cos(turn) / 20, 54 + np.sin(turn) / 20
    text, tally = as_lines(as_messages(reports))[0], Tally()
    Keys().by_vessel([(None, text)])
    stream = MergedStream(max_window_s=86_400, memory_bytes=0, resume_at={0: 0})
    reports, _ = stream.decode({0: Records.untimed(text)}, tally, caught_up=[0])
    closed = list(stream.add(reports, tally))
    stream.windows.sample(1)
    windows = Windows.join([*closed, *stream.flush(tally)])
    tracks, _ = compress(windows)
    covered(windows, tracks)
    Voyages().assign(tracks)
