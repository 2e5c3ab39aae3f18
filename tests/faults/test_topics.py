"""The topic is read again, made anew, grown, trimmed and damaged."""

import asyncio
import signal

import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import NewPartitions, RecordsToDelete

from tests.fleet import T0, harbour, in_order, nmea
from tests.site import EXACT, eventually

REPORTS = harbour()
LINES = nmea(REPORTS).splitlines()


def trim(site, offset):
    """Move the log's beginning, as retention does."""
    records = {TopicPartition(site.name, 0): RecordsToDelete(offset)}
    site.admin(lambda admin: admin.delete_records(records))


def test_offsets_reset_to_the_start_double_nothing(site):
    async def reset():
        # Or it may commit the position that it found, as it stops, and undo the reset.
        how = {"group_id": site.name, "enable_auto_commit": False}
        async with AIOKafkaConsumer(bootstrap_servers=site.kafka, **how) as consumer:
            consumer.assign([TopicPartition(site.name, 0)])
            await consumer.commit({TopicPartition(site.name, 0): 0})

    site.publish(LINES)
    site.drain(*EXACT)
    asyncio.run(reset())
    assert "covered 2,400" in site.drain("--max-window", "7m", *EXACT).log
    site.assert_stored_exactly(REPORTS)


@pytest.mark.parametrize("old", [600, 1800], ids=["longer", "shorter"])
def test_nothing_is_skipped_in_a_topic_made_anew_while_no_worker_ran(site, old):
    site.publish(LINES[:old])
    site.drain(*EXACT)
    site.delete()
    site.create()
    site.publish(LINES[old:])
    site.drain(*EXACT)
    site.assert_stored_exactly(REPORTS)


@pytest.mark.parametrize(("old", "unseen"), [(600, True), (1800, True), (600, False)])
def test_a_topic_made_anew_under_a_worker_costs_no_open_window_and_no_record(site, old, unseen):
    site.publish(LINES[:old])
    worker = site.start(*EXACT)
    worker.wait_for_lines(old)
    if unseen:
        worker.process.send_signal(signal.SIGSTOP)
    site.delete()
    if not unseen:
        eventually(lambda: site.reports == old)
    site.create()
    site.publish(LINES[old:])
    worker.process.send_signal(signal.SIGCONT)
    eventually(lambda: site.reports and worker.metric("open_reports") == len(LINES) - old)
    assert not unseen or "made anew" in worker.log
    worker.stop()
    site.assert_stored_exactly(REPORTS)


def test_new_partitions_are_read_from_their_start(site):
    site.create(1)
    site.publish_by_vessel(REPORTS[:1000], 1)
    worker = site.start(*EXACT)
    worker.wait_for_lines(1000)
    site.admin(lambda admin: admin.create_partitions({site.name: NewPartitions(3)}))
    site.publish_by_vessel(REPORTS[1000:], 3)
    worker.wait_for_log("2: 0")
    eventually(lambda: worker.metric("open_reports") == len(REPORTS))
    worker.stop()
    site.assert_stored_exactly(REPORTS)


def test_records_that_retention_took_while_no_worker_ran_are_counted(site):
    site.publish(LINES[:1000])
    site.drain(*EXACT)
    site.publish(LINES[1000:])
    trim(site, 1300)
    assert "retention removed 300 records" in site.drain(*EXACT).log
    site.assert_stored_exactly(in_order(REPORTS[:1000], REPORTS[1300:]))


def test_records_that_retention_takes_ahead_of_a_worker_are_counted(site):
    site.publish(LINES[:1000])
    worker = site.start(*EXACT)
    worker.wait_for_lines(1000)
    worker.process.send_signal(signal.SIGSTOP)
    site.publish([b"noise"] * 70_000)  # this answers the fetch that it left waiting
    site.publish(LINES[1000:])
    trim(site, 71_300)
    worker.process.send_signal(signal.SIGCONT)
    lost = eventually(lambda: worker.metric("lost_records_total", cause="retention"))
    eventually(lambda: worker.metric("lines_total") + lost == 70_000 + len(LINES))
    worker.stop()
    assert f"retention removed {lost:.0f} records" in worker.log
    site.assert_stored_exactly(in_order(REPORTS[:1000], REPORTS[1300:]))


def test_retention_too_short_for_the_windows_is_reported_at_the_start(site):
    site.create(retention_ms=7_200_000)
    assert "retention.ms is 7200000" in site.drain(*EXACT).log
    assert "retention" not in site.drain("--max-window", "30m", *EXACT).log


def test_a_damaged_or_huge_record_costs_itself_alone(site, kafka):
    for texts in (LINES[:1000], [b"to be damaged"], [b"!" * 16_000_001], LINES[1000:]):
        site.publish(texts, max_request_size=20_000_000)
    (segment,) = kafka.home.glob(f"log/{site.name}-0/*.log")
    with segment.open("r+b") as file:
        file.seek(file.read().index(b"to be damaged"))
        file.write(b"?")
    log = site.drain(*EXACT).log
    assert "Skipping offset 1000 of partition 0" in log
    assert "record_too_large 1" in log
    site.assert_stored_exactly(REPORTS)


@pytest.mark.parametrize("workers", [1, 3])
def test_a_topic_with_no_keys_gives_whole_tracks(site, workers):
    reports = harbour(8, 1500)
    lines = nmea(reports).splitlines()
    site.create(4)
    running = [site.start(*EXACT) for _ in range(workers)]
    for worker in running:
        worker.wait_for_log("Reading")
    site.send([(line, None, k % 3) for k, line in enumerate(lines)])
    eventually(lambda: site.reports == 8 * 1080)  # the first three hours
    assert sum(worker.metric("open_windows") > 0 for worker in running) == 1
    for worker in sorted(running, key=lambda worker: -worker.metric("open_windows")):
        worker.stop()
    site.drain(*EXACT)
    site.assert_stored_exactly(reports)
    assert site.db.tracks.distinct("voyage") == [T0]
    assert site.db.tracks.count_documents({"gaps": {"$exists": True}}) == 0


def test_a_backlog_with_no_keys_is_merged_by_time_whatever_order_it_was_written_in(site):
    reports = harbour(7, 15_000, step_s=2)
    lines = nmea(reports).splitlines()
    site.create(3)
    site.send([(line, b"station", p) for p in range(3) for line in lines[p::3]])
    site.drain(*EXACT)
    assert sorted(track["reports"] for track in site.db.tracks.find()) == [4200] * 7 + [5400] * 14
    assert site.db.tracks.distinct("voyage") == [T0]
