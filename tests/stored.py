"""Invented ships put into MongoDB by the worker's own stores, with no Kafka in between."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from model.methods import method_named
from pipeline.compression import Compressor
from pipeline.particulars import Particulars
from pipeline.vessels import Vessels
from pipeline.voyages import Voyages
from tests.fleet import T0, windows_of
from worker.exports.stored import from_tracks, in_order, routes_of
from worker.mongo.connection import connected
from worker.mongo.store import TrackStore
from worker.mongo.tracks import Tracks
from worker.mongo.vessels import VesselStore

TDTR = Compressor(method_named("tdtr"), 25.0, true_fixes=True)
EVERY_REPORT = Compressor(None, 0, true_fixes=True)


def in_windows(ship, size):
    return np.split(ship, range(size, len(ship), size))


def routes_for(*windows, compressor=EVERY_REPORT):
    tracks, _ = compressor(windows_of(*windows))
    return routes_of(in_order([from_tracks(tracks, Voyages().assign(tracks))]))


def store(uri, *windows, facts=None, positions=(), compressor=TDTR):
    async def write():
        async with connected(uri) as database:
            await Tracks(database).create_indexes(None)
            await VesselStore(database).create_indexes()
            vessels = Vessels()
            if windows:
                tracks = TrackStore(Tracks(database), compressor)
                await tracks.store(tracks.prepared(windows_of(*windows)))
            for reports in (*windows, *positions):
                vessels.moved(reports)
            vessels.described([Particulars(mmsi, T0, told) for mmsi, told in (facts or {}).items()])
            await VesselStore(database).store(vessels.take())

    with ThreadPoolExecutor(1) as thread:  # Playwright keeps an event loop in the test's own
        thread.submit(asyncio.run, write()).result()
