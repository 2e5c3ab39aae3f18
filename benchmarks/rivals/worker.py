"""A plain worker: pyais a line, a list a vessel, compiled TD-TR, and GeoJSON documents.

It drains a topic of one tagged line a record. It cleans nothing, and a crash loses its windows.
"""

import asyncio
import sys

import numba
import numpy as np
import pymongo
from aiokafka import AIOKafkaConsumer
from pyais.messages import AISSentence


@numba.njit(cache=True)
def td_tr(t, x, y, bound_m):
    kept = np.zeros(len(t), np.bool_)
    kept[-1], first, ends = True, 0, [len(t) - 1]
    while ends:
        last, farthest, most = ends[-1], 0, bound_m**2
        kept[first] = True
        for i in range(first + 1, last):
            share = (t[i] - t[first]) / max(t[last] - t[first], 1)
            east = x[first] + share * (x[last] - x[first]) - x[i]
            north = y[first] + share * (y[last] - y[first]) - y[i]
            if east * east + north * north > most:
                farthest, most = i, east * east + north * north
        if farthest:
            ends.append(farthest)
        else:
            first = ends.pop()
    return kept


def track(mmsi, rows):
    rows = np.array(rows)
    t, lon, lat = rows.T[:3]
    kept = rows[td_tr(t.copy(), 111_320 * np.cos(np.radians(lat[0])) * lon, 111_320 * lat, 25.0)]
    return {
        "mmsi": mmsi,
        "reports": len(rows),
        "times": kept[:, 0].astype(int).tolist(),
        "geometry": {"type": "LineString", "coordinates": kept[:, 1:3].tolist()},
        "sog": kept[:, 3].tolist(),
        "cog": kept[:, 4].tolist(),
    }


async def main(broker, topic, uri):
    tracks, windows = pymongo.AsyncMongoClient(uri).get_database().tracks, {}
    how = {"bootstrap_servers": broker, "group_id": uri, "auto_offset_reset": "earliest"}
    async with AIOKafkaConsumer(topic, **how) as consumer:
        unread = sum((await consumer.end_offsets(list(consumer.assignment()))).values())
        while unread:
            fetched, closed = await consumer.getmany(timeout_ms=500, max_records=1000), []
            for record in (record for records in fetched.values() for record in records):
                unread -= 1
                tag, _, line = record.value.rpartition(b"\\")
                if not (sentence := AISSentence(line)).is_valid:
                    continue
                t, report = int(tag[3:13]), sentence.decode()
                rows = windows.setdefault(report.mmsi, [])
                if rows and (t - rows[-1][0] >= 1800 or t - rows[0][0] >= 3 * 3600):
                    closed.append(track(report.mmsi, rows))
                    rows.clear()
                rows.append((t, report.lon, report.lat, report.speed, report.course))
            if closed:
                await tracks.insert_many(closed)
    await tracks.insert_many([track(*window) for window in windows.items()])


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
