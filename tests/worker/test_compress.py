import bz2
import gzip
import io
import lzma
import re
import subprocess
import sys
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pyais
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

from tests.fleet import T0, as_csv, as_reports, harbour, nmea, read_csv, worst_miss_m
from tests.site import COMMAND

REPORTS = harbour(4, 200)
CSV = as_csv(REPORTS)


@pytest.fixture
def compress(aiswake):
    def run(name, content, *options, fails=False):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        outcome = aiswake("compress", name, "-o", "out.csv", *options, fails=fails)
        return outcome.err if fails else (as_reports(read_csv("out.csv")).tolist(), outcome.out)

    return run


def test_the_output_has_the_contracts_columns_and_holds_the_bound(compress):
    points, summary = compress("in.nm4", nmea(REPORTS))
    header, first, *_ = Path("out.csv").read_text().splitlines()
    assert header == "mmsi,voyage,time,lon,lat,sog,cog,heading,status,bound_m,true_fixes,name"
    assert first.startswith("211999000,211999000-1700000000,2023-11-14T22:13:20Z,")
    assert worst_miss_m(REPORTS, "out.csv") <= 25
    assert len(points) < len(REPORTS) / 5
    assert re.search(r"Reports +800\n", summary)


def zipped():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", "About these files")
        archive.writestr("later/b.nm4", nmea(REPORTS[400:]))
        archive.writestr("a.csv", as_csv(REPORTS[:400]))
    return file.getvalue()


def as_parquet():
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(io.BytesIO(CSV.encode())), file)
    return file.getvalue()


def old_danish():
    lines = ["14/11/2023 22:13:20;Base Station;2190067;55,5;9,5;Unknown value;;;;;"]
    for mmsi, time, lon, lat, sog in (line.split(",") for line in CSV.splitlines()[1:]):
        lines.append(f"14/11/2023 {time[11:-1]};Class A;{mmsi};{lat};{lon};Moored;;{sog};;;")
    return "\r\n".join(lines).replace(".", ",")


def rows(change):
    head, *lines = CSV.splitlines()
    return "\n".join([head, *change(lines)])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.nm4", nmea(REPORTS)),
        ("in.nm4.gz", gzip.compress(nmea(REPORTS))),
        ("in.nm4.bz2", bz2.compress(nmea(REPORTS))),
        ("in.nm4.xz", lzma.compress(nmea(REPORTS))),
        ("in.csv.zst", pa.compress(CSV.encode(), "zstd", asbytes=True)),
        ("in.zip", zipped()),
        ("in.parquet", as_parquet()),
        ("noaa-2025.csv", CSV.replace("time,lon,lat", "base_date_time,longitude,latitude")),
        (
            "kystverket.csv",
            "#" + CSV.replace("time", "date_time_utc").replace(",", ";").replace("Z", ""),
        ),
        ("denmark-2015.csv", old_danish()),
        ("in.CSV.GZ", gzip.compress(CSV.encode())),
        ("excel.csv", "\ufeffMy boats\r\n\r\n" + CSV.upper().replace("\n", "\r\n,,,,\r\n")),
        (
            "german.csv",
            CSV.replace(",", ";").replace(".", ",").replace("2023-11-14T", "14.11.2023 "),
        ),
        ("american.csv", CSV.replace("2023-11-14T", "11/14/2023 ").replace("Z", "")),
        ("tabs.txt", CSV.replace(",", "\t")),
        ("unsorted.csv", rows(reversed)),
        ("twice.csv", rows(lambda lines: lines * 2)),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_file_saved_another_way_gives_the_same_points(compress, name, content):
    exact = "--max-error", "0"
    assert compress(name, content, *exact)[0] == compress("clean.csv", CSV, *exact)[0]


def test_bad_rows_are_counted_and_cost_themselves_alone(compress):
    bad = f'1,yesterday,8,54,0\n1,{T0},east,54,0\n"\xe9\n1,{T0},181,91,'
    points, summary = compress("in.csv", CSV + bad, "--max-error", "0")
    assert len(points) == len(REPORTS)
    assert "4 (no_time 1, bad_row 2, no_position 1)" in summary


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("empty.csv", "", "no position report"),
        ("in.csv", CSV.replace("lat", "y"), "no column for lat"),
        ("in.csv", CSV.replace("2023-11-14T", "03/11/2023 "), "--date-order"),
        ("cut.nm4.gz", gzip.compress(nmea(REPORTS))[:-99], "not a whole .gz file"),
        ("cut.zip", zipped()[:-99], "not a whole .zip file"),
        ("cut.parquet", as_parquet()[:-99], "not a whole .parquet file"),
        ("noise.bin", bytes(range(256)) * 99, "no position report"),
    ],
    ids=lambda value: value if len(value) < 25 else "",
)
def test_a_file_that_cannot_be_used_is_named_and_spares_the_output(compress, name, content, words):
    Path("out.csv").write_text("good")
    said = compress(name, content, fails=True)
    assert name in said
    assert words in said
    assert Path("out.csv").read_text() == "good"


@pytest.mark.parametrize("method", ["tccnn", "paper", "dp", "spm", "tdtr", "atc"])
def test_keep_gives_that_share_in_true_fixes_and_states_the_bound_it_met(compress, method):
    points, _ = compress("in.csv", CSV, "--keep", "15%", "--method", method)
    assert len(points) == 120
    assert set(points) <= set(as_reports(read_csv("in.csv")).tolist())
    stated_m = max(float(row["bound_m"]) for row in read_csv("out.csv"))
    assert worst_miss_m(REPORTS, "out.csv") == pytest.approx(stated_m, abs=0.05)


@pytest.mark.parametrize("name", ["own.csv", "own.parquet"])
def test_its_own_output_is_read_back_whole(aiswake, name):
    Path("in.nm4").write_bytes(nmea(REPORTS))
    Path("empty.nm4").touch()
    for source, out in (("in.nm4", "first.csv"), ("in.nm4", name), (name, "second.csv")):
        said = aiswake("compress", source, "empty.nm4", "-o", out, "--max-error", 0).out
    assert Path("second.csv").read_text() == Path("first.csv").read_text()
    assert re.search("Empty files +empty.nm4", said)


def test_the_default_method_on_a_cpu_loads_neither_torch_nor_pandas(tmp_path):
    (tmp_path / "in.csv").write_text(CSV)
    command = [
        sys.executable,
        "-v",
        COMMAND,
        "compress",
        "in.csv",
        "-o",
        "out.csv",
        "--device",
        "cpu",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = re.findall(r"^import '(\w+)'", done.stderr, re.MULTILINE)
    assert {"numba", "torch", "pandas"} & set(loaded) == {"numba"}


def local_log(hours_ahead):
    lines = []
    for t, line in zip(REPORTS["t"].tolist(), nmea(REPORTS).splitlines(), strict=True):
        true, local = (datetime.fromtimestamp(t + 3600 * hours, UTC) for hours in (0, hours_ahead))
        clock = dict(
            zip(
                ("year", "month", "day", "hour", "minute", "second"), true.timetuple(), strict=False
            )
        )
        (station,) = pyais.encode_dict({"type": 4, "mmsi": 2190067} | clock)
        lines += [f"{local:%F %T}, {one}" for one in (line.decode().split("\\")[-1], station)]
    return "\n".join(lines)


def test_a_log_in_local_time_is_refused_with_the_zone_to_pass(compress):
    clean = compress("clean.csv", CSV, "--max-error", 0)[0]
    assert "--timezone +01:00" in compress("in.log", local_log(1), fails=True)
    assert "--timezone -05:00" in compress("in.log", local_log(-5), fails=True)
    for zone in ("+01:00", "europe/paris", "UTC+1"):
        assert compress("in.log", local_log(1), "--timezone", zone, "--max-error", 0)[0] == clean
    assert "+1 h from its base stations" in compress("in.log", local_log(1), "--timezone", "utc")[1]
    assert re.search("Times with no zone +read as UTC", compress("in.log", local_log(0))[1])


def test_numbers_that_a_spreadsheet_dressed_up_are_read(compress):
    rows = ["mmsi;time;lon;lat", f"305.036;{T0};\uff18,5;\u221254", f"211 999 001;{T0}; 8,5 ;54"]
    compress("in.csv", "\n".join(rows))
    got = [(row["mmsi"], row["lon"], row["lat"]) for row in read_csv("out.csv")]
    assert got == [("305036", "8.5", "-54"), ("211999001", "8.5", "54")]
