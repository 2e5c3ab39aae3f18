"""From a receiver's port to MongoDB."""

import asyncio
import os
import pty
import socket
import subprocess
import time
import tty
from pathlib import Path

import pyais
import pytest
from aiokafka import AIOKafkaConsumer

from demo.servers import free_port
from tests.fleet import T0, as_csv, harbour, in_order, nmea, read_csv, sail
from tests.site import EXACT, Site, eventually

REPORTS = harbour(8, 60)
LINES = nmea(REPORTS).splitlines(keepends=True)


def bare(mmsi):
    return nmea(sail(1, mmsi=mmsi)).split(b"\\")[-1].replace(b"\n", b"\r\n")


def records_of(site):
    async def read():
        how = {"bootstrap_servers": site.kafka, "auto_offset_reset": "earliest"}
        async with AIOKafkaConsumer(site.name, **how) as consumer:
            ends = await consumer.end_offsets(list(consumer.assignment()))
            return [await consumer.getone() for _ in range(sum(ends.values()))]

    return asyncio.run(read())


def plug_in(path):
    receiver, port = pty.openpty()
    tty.setraw(port)
    path.unlink(missing_ok=True)
    path.symlink_to(os.ttyname(port))
    os.close(port)
    return open(receiver, "wb", buffering=0)


def test_udp_tcp_a_serial_port_and_a_pipe_at_once_reach_mongodb_timed_and_named(site, tmp_path):
    udp, began = ("127.0.0.1", free_port()), int(time.time())
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(type=socket.SOCK_DGRAM) as radio,
        plug_in(tmp_path / "tty") as serial,
    ):
        sources = (
            f"roof=udp://127.0.0.1:{udp[1]}",
            f"coast=tcp://127.0.0.1:{server.getsockname()[1]}",
            f"usb={tmp_path / 'tty'}",
            "-",
        )
        feed = site.feed(*sources, stdin=subprocess.PIPE)
        feed.wait_for_log("Reading usb")
        static = pyais.encode_dict({"type": 5, "mmsi": 1, "shipname": "ANNA"})
        for datagram in (
            bare(1).strip(),
            b"noise\n",
            bare(2)[:20],
            bare(2)[20:],
            *map(str.encode, static),
        ):
            radio.sendto(datagram, udp)
        serial.write(bare(3))
        with server.accept()[0] as connection, feed.process.stdin as pipe:
            connection.sendall(bare(4))
            pipe.write(bare(5))
            pipe.flush()
            eventually(lambda: feed.metric("feed_sent_total") == 6)
        assert feed.metric("feed_lines_total", source="roof") == 5
        assert feed.metric("feed_rejected_total", source="roof", reason="not_nmea") == 1
        assert feed.page("/readyz")[0] == 200
        feed.stop()
    site.drain(*EXACT)
    tracks = list(site.db.tracks.find().sort("mmsi"))
    assert [track["mmsi"] for track in tracks] == [1, 2, 3, 4, 5]
    assert all(began <= track["start"].timestamp() <= time.time() for track in tracks)
    assert site.db.vessels.find_one({"_id": 1})["name"] == "ANNA"
    heard = set()
    for line in (line for record in records_of(site) for line in record.value.splitlines()):
        message = pyais.messages.NMEASentenceFactory.produce(line)
        message.tag_block.init()
        assert message.is_valid
        assert message.tag_block.is_valid
        heard.add((message.decode().mmsi, message.tag_block.source_station))
    assert heard == {(1, "roof"), (2, "roof"), (3, "usb"), (4, "coast"), (5, None)}


def test_it_connects_again_to_a_server_that_is_absent_drops_or_falls_silent(site):
    port = free_port()
    feed = site.feed(f"tcp://127.0.0.1:{port}", "--silence", "2s")
    feed.wait_for_log("failed")
    with socket.create_server(("127.0.0.1", port)) as server:
        with server.accept()[0] as dropped:
            dropped.sendall(b"".join(LINES[:100]) + LINES[100][:30])
        with server.accept()[0] as silent:
            silent.sendall(b"".join(LINES[100:200]))
            with server.accept()[0] as last:
                last.sendall(b"".join(LINES[200:]))
                eventually(lambda: feed.metric("feed_sent_total") == len(LINES))
    assert feed.metric("feed_reconnects_total") >= 3
    assert feed.metric("feed_rejected_total") == 1
    feed.stop()
    site.drain(*EXACT)
    site.assert_stored_exactly(REPORTS)


def test_a_serial_port_is_read_again_when_it_is_plugged_back_in(site, tmp_path):
    feed = site.feed(f"serial://{tmp_path / 'tty'}?baud=4800")
    feed.wait_for_log("failed")
    for count, lines in ((20, LINES[:20]), (len(LINES), LINES[20:])):
        with plug_in(tmp_path / "tty") as serial:
            eventually(lambda: feed.metric("feed_source_up"))
            for line in lines:
                serial.write(line)
            eventually(lambda count=count: feed.metric("feed_sent_total") == count)
        (tmp_path / "tty").unlink()
        eventually(lambda: not feed.metric("feed_source_up"))
    feed.stop()
    site.drain(*EXACT)
    site.assert_stored_exactly(REPORTS)


@pytest.mark.parametrize(
    "text", [nmea(REPORTS), as_csv(REPORTS[::-1]).encode()], ids=["log", "table"]
)
def test_a_file_in_a_pipe_is_read_as_a_file_is(site, text):
    feed = site.feed("-", stdin=subprocess.PIPE)
    feed.process.communicate(text)
    assert feed.ended() == 0, feed.log
    site.drain(*EXACT)
    site.assert_stored_exactly(REPORTS)


def test_files_of_several_stations_are_merged_by_time(site, aiswake):
    reports = sail(3000)
    for k in range(2):
        Path(f"{k}.nm4").write_bytes(nmea(reports[k::2][::-1]))
    aiswake("feed", "north=0.nm4", "south=1.nm4")
    site.drain(*EXACT)
    assert [track["reports"] for track in site.db.tracks.find()] == [1080, 1080, 840]


def test_a_replay_at_a_speed_is_paced_and_skips_long_silences(site, aiswake):
    Path("in.nm4").write_bytes(nmea(in_order(sail(3, step_s=60), sail(1, t=T0 + 10**7))))
    began_s = time.monotonic()
    aiswake("feed", "in.nm4", "--speed", "60x")
    assert time.monotonic() - began_s >= 2
    assert sum(len(record.value.splitlines()) for record in records_of(site)) == 4


def test_last_years_log_in_a_live_topic_is_stored_and_leaves_the_live_voyages_whole(site, aiswake):
    old = harbour(8, 2000, t=T0 - 365 * 86_400)
    for name, reports in (("a", REPORTS[:240]), ("old", old), ("b", REPORTS[240:])):
        Path(name).write_bytes(nmea(reports))
        aiswake("feed", name)
    site.drain(*EXACT)
    site.assert_stored_exactly(in_order(old, REPORTS))
    assert [track["reports"] for track in site.db.tracks.find({"voyage": T0})] == [60] * 8
    assert len(site.db.tracks.distinct("voyage")) == 2
    assert {one["position"]["time"].timestamp() for one in site.db.vessels.find()} == {T0 + 590}


def test_a_topic_with_no_keys_is_keyed_anew_and_a_restart_goes_on_from_its_commit(site, tmp_path):
    with Site(site.kafka, site.uri, f"{site.name}-raw", tmp_path) as raw:
        raw.create(3)
        for lines in (LINES[:300], LINES[300:]):
            raw.send([(line, None, k % 3) for k, line in enumerate(lines)])
            feed = site.feed(f"kafka://{site.kafka}/{raw.name}")
            feed.wait_for_log("Reading")
            eventually(lambda feed=feed, lines=lines: feed.metric("feed_sent_total") == len(lines))
            feed.stop()
    assert "merged" not in site.drain(*EXACT).log
    site.assert_stored_exactly(REPORTS)
    assert site.db.tracks.count_documents({}) == 8


def test_a_tables_names_and_types_reach_the_vessels_and_the_output(site, aiswake):
    rows = [
        "mmsi,time,lon,lat,VesselName,Ship type",
        f"1,{T0},8,54,OLD NAME,",
        f'1,{T0 + 9},8,54,"Søby, the longest of all names",Tanker',
        f"2,{T0},9,54,,36.0",
    ]
    Path("in.csv").write_text("\n".join(rows), "utf-8")
    aiswake("feed", "in.csv")
    site.drain("--method", "dp")
    told = [(one.get("name"), one["ship_type"]) for one in site.db.vessels.find(sort=["_id"])]
    assert told == [("S?BY, THE LONGEST OF", 80), (None, 36)]
    aiswake("compress", "in.csv", "-o", "out.csv", "--method", "dp")
    assert [row["name"] for row in read_csv("out.csv")][1:] == [
        "Søby, the longest of all names",
        "",
    ]
