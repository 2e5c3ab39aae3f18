"""Crashes, rebalances and stale workers in any order, one request to MongoDB at a time.

The workers are the real main loop and stages on a real MongoDB. Only the order of events is played:
which worker moves next, how much it reads, who owns the partitions, and what a commit leaves.
"""

import asyncio
from collections import Counter

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from pymongo.errors import AutoReconnect

from pipeline.compression import Compressor
from pipeline.framing import Records
from pipeline.tracks import points_of
from tests.fleet import T0, in_order, nmea, sail
from worker.daemon import Daemon
from worker.health import Health
from worker.kafka.delivery import Assignment, Delivery
from worker.mongo.connection import connected
from worker.mongo.documents import track_of
from worker.mongo.store import TrackStore
from worker.mongo.tracks import Tracks
from worker.mongo.vessels import VesselStore
from worker.partitions import Partitions

REPORTS = in_order(
    sail(40, mmsi=1, step_s=60),
    sail(25, mmsi=1, step_s=90, lat=50),  # a twin
    sail(8, mmsi=2, step_s=60),
    sail(8, mmsi=2, step_s=60, t=T0 + 2400),
    sail(30, mmsi=3, step_s=100),
)
LINES = nmea(REPORTS).splitlines()
PARTITIONS = (0, 1)
LOSSLESS = Compressor(None, 0, true_fixes=True)


class Played(Tracks):
    """A worker's topic and collection. It halts before each request, until it is let go on."""

    def __init__(self, database, log, commits, merged):
        super().__init__(database)
        self._log, self._commits, self._merged = log, commits, merged
        self.halted, self._waiting = asyncio.Event(), []
        self.stopping, self._assignment = asyncio.Event(), None
        parts = (
            Partitions(600, 10**6, clock=lambda: 0.0),
            TrackStore(self, LOSSLESS),
            VesselStore(database),
        )
        self.task = asyncio.create_task(Daemon(self, *parts, Health(60), 0).work(self.stopping))
        self.task.add_done_callback(lambda _: self.halted.set())

    def assign(self, partitions):
        self._assignment = Assignment({p: self._commits[p] for p in partitions}, self._merged)

    async def step(self, amount=99, fault=False):
        await self.halted.wait()
        if self.task.done():
            return self.task.cancelled() or self.task.result()
        # A write may be on its way while the next delivery is asked for; either can go first.
        self._waiting.pop(amount % len(self._waiting)).set_result((amount, fault))
        if not self._waiting:
            self.halted.clear()
        return await self.halted.wait()

    async def _halt(self):
        self._waiting.append(go := asyncio.get_running_loop().create_future())
        self.halted.set()
        return await go

    async def deliveries(self, stopping):
        at = {}
        while (amount := (await self._halt())[0]) and not stopping.is_set():
            assignment, self._assignment = self._assignment, None
            at = {p: max(k - 5, 0) for p, k in assignment.resume_at.items()} if assignment else at
            records = {}
            for p in at:
                if texts := self._log[p][at[p] : at[p] + amount * (1 + p)]:
                    offsets = at[p] + np.arange(len(texts))
                    records[p], at[p] = Records(texts, offsets * 0, offsets), offsets[-1] + 1
            yield Delivery(
                records, frozenset(p for p in at if at[p] == len(self._log[p])), assignment
            )

    def hold_back(self, partitions):
        pass

    async def commit(self, offsets):
        """Even a stale worker's is taken, which Kafka would refuse."""
        if not (await self._halt())[1]:
            self._commits.update(offsets)

    async def highest(self, *query):
        await self._halt()
        return await super().highest(*query)

    async def during(self, spans):
        await self._halt()
        return await super().during(spans)

    async def insert(self, documents):
        amount, fault = await self._halt()
        if not fault:
            return await super().insert(documents)
        await super().insert(documents[:amount])
        raise AutoReconnect("the answer was lost")


def test_no_schedule_loses_or_doubles_a_report(site, monkeypatch):
    monkeypatch.setattr("worker.mongo.retry._LONGEST_PAUSE_S", 0)
    with asyncio.Runner() as runner:
        connection = connected(site.uri)
        database = runner.run(connection.__aenter__())

        class Schedules(RuleBasedStateMachine):
            @initialize(merged=st.booleans())
            def begin(self, merged):
                site.db.tracks.delete_many({})
                homes = np.arange(len(LINES)) % 2 if merged else REPORTS["mmsi"] % 2
                self.log = [[LINES[k] for k in np.flatnonzero(homes == p)] for p in PARTITIONS]
                self.merged, self.commits = merged, dict.fromkeys(PARTITIONS, 0)
                self.workers = [self.started(), self.started()]

            def started(self):
                async def start():
                    worker = Played(database, self.log, self.commits, self.merged)
                    worker.assign(PARTITIONS)
                    await worker.halted.wait()
                    return worker

                return runner.run(start())

            @rule(
                which=st.integers(0, 1),
                steps=st.integers(1, 6),
                amount=st.integers(1, 12),
                fault=st.booleans(),
            )
            def move(self, which, steps, amount, fault):
                for step in range(steps):
                    runner.run(self.workers[which].step(amount, fault and step == 0))

            @rule(which=st.integers(0, 1))
            def crash(self, which):
                self.workers[which].task.cancel()
                self.workers[which] = self.started()

            @rule(which=st.integers(0, 1), share=st.sampled_from([(), (0,), (1,), (0, 1)]))
            def rebalance(self, which, share):
                """The other worker is not told, and goes on as a stale one."""
                self.workers[which].assign(PARTITIONS if self.merged and share else share)

            @rule(which=st.integers(0, 1))
            def stop(self, which):
                self.workers[which].stopping.set()

            def teardown(self):
                if not hasattr(self, "workers"):
                    return
                last = self.started()
                runner.run(last.step())
                for worker in (last, *self.workers):
                    worker.stopping.set()
                    while not worker.task.done():
                        runner.run(worker.step())
                    worker.task.result()
                tracks = list(map(track_of, runner.run(database.tracks.find().to_list())))
                stored = Counter(points_of(tracks).rows[["t", "lon", "lat"]].tolist())
                assert stored == Counter(REPORTS[["t", "lon", "lat"]].tolist())

        try:
            run_state_machine_as_test(Schedules, settings=settings(max_examples=60))
        finally:
            runner.run(connection.__aexit__(None, None, None))
