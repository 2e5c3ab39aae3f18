import csv
import json
import re
from pathlib import Path

import geopandas
import numpy as np
import pandas
import pytest

from tests.fleet import T0, misses_m, read_csv, sail
from tests.stored import in_windows, store

pytestmark = pytest.mark.filterwarnings("ignore:Missing optional dependencies")

STEPS_S = np.where(np.arange(200) == 80, 1200, 10)
GAPPED = sail(200, mmsi=1, step_s=STEPS_S)
CROSSING = sail(90, mmsi=2, lon=179.98, wander=1)
NAME = '<B> & "CO", INC'


@pytest.fixture
def exported(site, aiswake):
    windows = *in_windows(GAPPED, 70), CROSSING, sail(1, mmsi=3)
    store(site.uri, *windows, facts={1: {"name": NAME}})

    def export(name, *options):
        aiswake("export", "-o", name, *options)
        return name

    return export


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_movingpandas_places_every_report_within_the_bound(exported, name):
    import movingpandas

    if name.endswith(".csv"):
        frame = pandas.read_csv(exported(name), parse_dates=["time"])
        frame = geopandas.GeoDataFrame(
            frame, geometry=geopandas.points_from_xy(frame.lon, frame.lat), crs="OGC:CRS84"
        )
    else:
        frame = geopandas.read_parquet(exported(name))
    assert frame.crs.equals("OGC:CRS84")
    assert frame.loc[0, ["name", "bound_m", "true_fixes"]].tolist() == [NAME, 25, True]
    frame["time"] = frame["time"].dt.tz_localize(None).astype("datetime64[ns]")
    voyage = movingpandas.TrajectoryCollection(frame, "voyage", t="time").get_trajectory(f"1-{T0}")
    placed = GAPPED[::9].copy()
    for row in placed:
        point = voyage.get_position_at(pandas.Timestamp(row["t"], unit="s"))
        row["lon"], row["lat"] = point.x, point.y
    assert misses_m(GAPPED[::9], placed).max() <= 25


def test_geojson_has_a_feature_a_voyage_cut_at_gaps_and_at_180(exported):
    frame = geopandas.read_file(exported("out.geojson"))
    assert frame["voyage"].tolist() == [f"{mmsi}-{T0}" for mmsi in (1, 2, 3)]
    assert frame["reports"].tolist() == [200, 90, 1]
    assert frame.count_geometries().tolist() == [2, 2, 1]
    assert frame.loc[0, ["name", "bound_m", "true_fixes"]].tolist() == [NAME, 25, True]
    gapped, crossing, _ = json.loads(Path("out.geojson").read_text())["features"]
    before, after = (pandas.to_datetime(times) for times in gapped["properties"]["times"])
    assert [before[-1].timestamp(), after[0].timestamp()] == GAPPED["t"][80:82].tolist()
    west, east = crossing["geometry"]["coordinates"]
    assert (west[-1][0], east[0][0]) == (180, -180)
    assert west[-1][1] == east[0][1] == pytest.approx(54.2, abs=0.005)


def test_gpx_has_a_track_a_voyage_and_a_segment_between_gaps(exported):
    import movingpandas

    tracks = geopandas.read_file(exported("out.gpx", "--mmsi", "1,2"), layer="tracks")
    assert tracks["name"].tolist() == [f"{name} 2023-11-14T22:13:20Z" for name in (NAME, 2)]
    assert tracks.count_geometries().tolist() == [2, 1]
    assert tracks["aiswake_bound_m"].astype(float).tolist() == [25, 25]
    points = geopandas.read_file("out.gpx", layer="track_points")
    points["time"] = points["time"].dt.tz_localize(None)
    first, _ = movingpandas.TrajectoryCollection(points, "track_fid", t="time")
    assert first.get_duration().total_seconds() == GAPPED["t"][-1] - T0


def test_every_gives_a_row_each_minute_but_none_in_a_gap(exported):
    rows = read_csv(exported("out.csv", "--every", "1m", "--mmsi", 1))
    times = [pandas.Timestamp(row["time"]).timestamp() for row in rows]
    t = GAPPED["t"]
    assert times == [s for s in range(T0 + 40, t[-1] + 1, 60) if not t[80] < s < t[81]]
    assert {row["true_fixes"] for row in rows} == {"false"}
    assert len(geopandas.read_file(exported("out.geojson", "--every", "1m")).explode()) == 4


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.geojson", "out.gpx"])
def test_an_export_of_nothing_is_a_sound_and_empty_file(exported, name):
    exported(name, "--mmsi", 9)
    read = geopandas.read_parquet if name.endswith(".parquet") else geopandas.read_file
    assert len(read(name, **{"layer": "tracks"} if name.endswith(".gpx") else {})) == 0


def test_a_name_cannot_become_a_formula_whatever_separator_is_expected(site, aiswake):
    names = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "A;=1+1", 'A",=1+1', "ANNA-LENA"]
    facts = {k: {"name": name} for k, name in enumerate(names, 1)}
    store(site.uri, *(sail(1, mmsi=k) for k in facts), facts=facts)
    aiswake("export", "-o", "out.csv")
    assert [row["name"].replace("'", "") for row in read_csv("out.csv")] == names
    assert read_csv("out.csv")[-1]["name"] == "ANNA-LENA"
    for separator in ",;":
        rows = csv.reader(Path("out.csv").read_text().splitlines(), delimiter=separator)
        assert not [cell for row in rows for cell in row if re.match(r"\s*[-+=@]", cell)]
