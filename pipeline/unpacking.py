"""Packed bytes back to points. In NumPy alone, so that reading tracks needs no compiler."""

from typing import NamedTuple

import numpy as np

from model.arrays import Bytes, Flags, Ints, Rows, owners_of, ranges, starts_of
from model.errors import ModelError
from pipeline.reports import LAST_TIME, UNAVAILABLE, UNITS_A_DEGREE

POINT = np.dtype(
    [
        ("t", np.int64),
        ("lon", np.float64),
        ("lat", np.float64),
        ("sog", np.int16),
        ("cog", np.int16),
        ("heading", np.int16),
        ("status", np.int8),
    ],
    align=True,
)
FIELDS = 6  # a point's status comes from the list of changes
LONGEST_NUMBER = 5
_LEAST = np.array([0, -180 * UNITS_A_DEGREE, -90 * UNITS_A_DEGREE, -1, -1, -1])[:, None]
_MOST = np.array([LAST_TIME, 180 * UNITS_A_DEGREE, 90 * UNITS_A_DEGREE, 10_229, 3599, 359])[:, None]
_LAST_STATUS = 14


class DamagedTrackError(ModelError):
    """Bytes that are not the points that their track says they are."""


class Points(NamedTuple):
    """Track `k` has the points `rows[starts[k] : starts[k + 1]]`."""

    rows: Rows
    starts: Ints


class Statuses(NamedTuple):
    """Every change of navigational status, which may fall between two points."""

    moments: Ints
    values: Ints

    def at(self, moments: Ints) -> Ints:
        before = self.moments.searchsorted(moments, "right") - 1
        same_track = self.moments[before] >> 32 == moments >> 32
        return np.where(same_track, self.values[before], UNAVAILABLE)


def moments_of(tracks: Ints, t: Ints) -> Ints:
    """One number for a track of a batch and a time, so that one search serves all tracks."""
    return tracks << 32 | t


def unpack(packed: list[bytes], start_t: Ints, counts: Ints) -> Points:
    """Decode tracks, given when each starts and how many points it has."""
    cuts = starts_of(np.array([len(data) for data in packed], np.int64))
    return unpack_joined(np.frombuffer(b"".join(packed), np.uint8), cuts, start_t, counts)[0]


def unpack_joined(data: Bytes, cuts: Ints, start_t: Ints, counts: Ints) -> tuple[Points, Statuses]:
    """Track `k` has the bytes from `cuts[k]` to `cuts[k + 1]`."""

    def check(sound: Flags, starts: Ints | None = None) -> None:
        if not sound.all():
            k = sound.argmin()
            k = k if starts is None else starts.searchsorted(k, "right") - 1
            raise DamagedTrackError(
                f"The points of a track that starts at {np.datetime64(int(start_t[k]), 's')}Z are "
                "damaged. Restore its document from a backup, or delete it."
            )

    check((counts > 0) & (counts <= np.diff(cuts) // FIELDS))
    check(data[cuts[1:] - 1] < 128)
    ends = np.flatnonzero(data < 128)
    firsts, sizes = ends.searchsorted(cuts), np.diff(ends, prepend=-1)
    check(sizes <= LONGEST_NUMBER, firsts)
    changes, odd = np.divmod(np.diff(firsts) - FIELDS * counts, 2)
    check((changes >= 0) & (odd == 0))
    numbers = _numbers(data, ends, sizes)

    starts, owners = starts_of(counts), owners_of(counts)
    at = FIELDS * np.arange(starts[-1]) + (firsts[:-1] - FIELDS * starts[:-1])[owners]
    fields = _summed(numbers[at + np.arange(FIELDS)[:, None]], starts[:-1])
    fields[0] += start_t[owners]
    check(np.logical_and.reduce((fields >= _LEAST) & (fields <= _MOST)), starts)
    moments = moments_of(owners, fields[0])
    check(np.diff(moments, prepend=-1) > 0, starts)

    since_s, status = numbers[ranges(firsts[1:] - 2 * changes, 2 * changes)].reshape(-1, 2).T
    changed, theirs = owners_of(changes), starts_of(changes)
    check((since_s >= 0) & (status >= UNAVAILABLE) & (status <= _LAST_STATUS), theirs)
    changed_t = _summed(since_s[None], theirs[:-1][changes > 0])[0] + start_t[changed]
    check((changed_t >= 0) & (changed_t <= LAST_TIME), theirs)
    statuses = Statuses(np.append(-1, moments_of(changed, changed_t)), np.append(0, status))

    rows = np.empty(starts[-1], POINT)
    rows["t"], rows["sog"], rows["cog"], rows["heading"] = fields[0], *fields[3:]
    rows["lon"], rows["lat"] = fields[1:3] / UNITS_A_DEGREE
    rows["status"] = statuses.at(moments)
    return Points(rows, starts), statuses


def _numbers(data: Bytes, ends: Ints, sizes: Ints) -> Ints:
    """Each number is read from its last byte, which has its highest bits, back to its first."""
    numbers, longer = data[ends].astype(np.int64), np.flatnonzero(sizes > 1)
    for back in range(1, LONGEST_NUMBER):
        numbers[longer] = numbers[longer] << 7 | data[ends[longer] - back] & 127
        longer = longer[sizes[longer] > back + 1]
    return numbers >> 1 ^ -(numbers & 1)


def _summed(steps: Ints, firsts: Ints) -> Ints:
    """Running sums along each row, in place, that begin anew at each of `firsts`."""
    if len(firsts):
        steps[:, firsts[1:]] -= np.add.reduceat(steps, firsts, axis=1)[:, :-1]
    return np.cumsum(steps, axis=1, out=steps)
