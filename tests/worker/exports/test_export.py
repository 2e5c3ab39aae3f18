import os
import pty
import subprocess
from pathlib import Path

import pytest

from tests.fleet import T0, read_csv, sail
from tests.site import COMMAND
from tests.stored import EVERY_REPORT, in_windows, store
from worker.exports import output, spool


def test_export_selects_by_vessel_time_and_box(site, aiswake):
    def vessels(*options):
        aiswake("export", "-o", "out.csv", *options)
        return {int(row["mmsi"]) for row in read_csv("out.csv")}

    assert "no tracks collection" in aiswake("export", "-o", "out.csv", fails=True).err
    store(site.uri, sail(9, mmsi=1), sail(90, mmsi=2, lon=179.99), sail(9, mmsi=3, t=T0 + 86_400))
    assert vessels() == {1, 2, 3}
    assert vessels("--mmsi", "1,3", "--mmsi", "4") == {1, 3}
    assert vessels("--from", "2023-11-15") == {3}
    assert vessels("--to", "2023-11-14") == {1, 2}
    assert vessels("--bbox", "8,54,9,55") == {1, 3}
    assert vessels("--bbox", "-180,54,-179,55") == {2}
    assert vessels("--bbox", "170,54,-170,55") == {2}
    assert vessels("--mmsi", "4", "--every", "1m") == set()


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        ({"$set": {"v": 2}}, "Upgrade aiswake"),
        ({"$set": {"data": b"\xff" * 40}}, "damaged"),
        ({"$set": {"points": "two"}}, "8589934592 lacks a field"),
        ({"$unset": {"start": 1}}, "8589934592 lacks a field"),
    ],
)
def test_an_export_that_fails_says_why_and_leaves_the_good_file(site, aiswake, damage, said):
    store(site.uri, sail(9, mmsi=1), sail(9, mmsi=2))
    aiswake("export", "-o", "out.csv")
    good = Path("out.csv").read_bytes()
    site.db.tracks.update_one({"mmsi": 2}, damage)
    assert said in aiswake("export", "-o", "out.csv", fails=True).err
    assert Path("out.csv").read_bytes() == good
    assert os.listdir() == ["out.csv"]


def test_an_export_that_is_terminated_leaves_no_part_of_a_file(site, tmp_path):
    store(site.uri, sail(9))
    blocked = {"blockConnection": True, "blockTimeMS": 3000, "appName": site.name}
    met = site.fail_point("failCommand", {"times": 1}, {"failCommands": ["find"]} | blocked)
    with subprocess.Popen([COMMAND, "export", "-o", tmp_path / "out.csv"]) as export:
        met()
        export.terminate()
    assert export.returncode != 0
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("options", [(), ("--every", "7s"), ("--from", "2023-11-14T22:20:05")])
def test_a_store_larger_than_memory_gives_the_same_rows(site, aiswake, monkeypatch, options):
    ships = [in_windows(sail(40 * k, mmsi=k, seed=k), 20) for k in range(1, 9)]
    for turn in range(16):
        store(site.uri, *(one[turn] for one in ships if turn < len(one)), compressor=EVERY_REPORT)
    whole = aiswake("export", "-o", "out.csv", *options).out, Path("out.csv").read_text()
    monkeypatch.setattr("worker.mongo.archive._TRACKS_A_READ", 5)
    monkeypatch.setattr(spool, "_RUN_BYTES", 4096)
    monkeypatch.setattr(output, "_POINTS_A_WRITE", 30)
    monkeypatch.setattr(output, "_LONGEST_WHOLE_VOYAGE", 50)
    assert (aiswake("export", "-o", "out.csv", *options).out, Path("out.csv").read_text()) == whole
    rows = [(int(row["mmsi"]), row["time"]) for row in read_csv("out.csv")]
    assert rows == sorted(set(rows))
    assert len(rows) > 1000


def test_a_long_track_is_found_by_its_first_hour_in_a_store_of_any_version(site, aiswake):
    def rows():
        aiswake("export", "-o", "out.csv", "--to", "2023-11-14T23:00")
        return len(read_csv("out.csv"))

    store(site.uri, sail(300, step_s=300), sail(2, mmsi=2, t=T0 + 86_400), compressor=EVERY_REPORT)
    assert rows() == 11
    stored = list(site.db.tracks.find())
    site.db.tracks.drop_index("aiswake_spans")  # as version 0.1 left it
    site.db.tracks.update_many({}, {"$unset": {"span": 1}})
    assert rows() == 11
    store(site.uri, positions=[sail(1)])
    assert list(site.db.tracks.find()) == stored
    assert rows() == 11


def test_progress_shows_at_a_terminal(site, tmp_path):
    store(site.uri, sail(9))
    ours, theirs = pty.openpty()
    command = [COMMAND, "export", "-o", tmp_path / "out.csv"]
    subprocess.run(command, stderr=theirs, check=True, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        assert b"Reading" in terminal.read(65_536)
