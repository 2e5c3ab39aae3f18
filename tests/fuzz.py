"""Fuzz with atheris: `python -m tests.fuzz lines|points [libFuzzer's options and folders]`.

It needs the extra `fuzz`.
The kernels run as plain Python here, where atheris sees their branches and a bad index raises.
Put what it finds in `tests/fuzzed/`, which `test_fuzzed.py` runs.
"""

import os
import sys
import warnings


def lines(data):
    from pipeline.decoder import decode
    from pipeline.framing import Records
    from pipeline.log import Log
    from pipeline.reports import Tally
    from pipeline.times import Times

    log, tally = Log(Times()), Tally()
    messages = log.messages(Records.untimed(_resealed(data)), tally)
    log.ahead_of_stations_s(messages)
    assert ((messages.rows["t"] > 0) & (messages.rows["t"] < 2**32)).all()
    reports, _ = decode(messages, tally)
    log.fragments.flush(tally)
    assert tally.lines == len(reports) + tally.fates.total()


def points(data):
    import numpy as np

    from pipeline.unpacking import DamagedTrackError, unpack

    count = data[0] % 8 if data else 0
    try:
        rows = unpack([data[1:]], np.array([1_700_000_000]), np.array([count])).rows
    except DamagedTrackError:
        return
    assert len(rows) == count
    assert (np.diff(rows["t"]) > 0).all()
    assert ((abs(rows["lon"]) <= 180) & (abs(rows["lat"]) <= 90)).all()


def _resealed(data):
    """`*??` becomes the right checksum, or no mutation would get past it."""
    import re
    from functools import reduce
    from operator import xor

    def seal(found):
        return b"%s%s*%02X" % (found[1], found[2], reduce(xor, found[2], 0))

    return re.sub(rb"([!$\\])([^!$\\*\n]*)\*\?\?", seal, data)


if __name__ == "__main__":
    os.environ["NUMBA_DISABLE_JIT"] = "1"
    warnings.simplefilter("ignore", RuntimeWarning)  # digests overflow on purpose
    import atheris

    with atheris.instrument_imports(include=["pipeline"]):
        lines(b"")
        points(b"")
    atheris.Setup([sys.argv[0], *sys.argv[2:]], {"lines": lines, "points": points}[sys.argv[1]])
    atheris.Fuzz()
