import re
from datetime import UTC, datetime
from pathlib import Path

import pymongo
import pytest

from demo import servers
from tests.fleet import T0, WGS84, sail
from tests.served import CROSSER, FERRY, HOMEWARD, OUTWARD, TWINS, UNSTORED, Served, harbour_in
from tests.stored import store
from worker.page import api


@pytest.fixture(scope="module")
def served(mongo, tmp_path_factory):
    with Served(harbour_in(mongo), tmp_path_factory.mktemp("api"), "--host", "ais.test") as served:
        yield served


def iso(t):
    return f"{datetime.fromtimestamp(t, UTC):%Y-%m-%dT%H:%M:%SZ}"


def each(collection, name):
    return [feature["properties"][name] for feature in collection["features"]]


def pages(served, path):
    while path:
        yield (page := served.get(path))
        path = page["next"]


def test_the_summary_agrees_with_mongodb(served):
    with pymongo.MongoClient(served.uri) as client:
        points = sum(track["points"] for track in client.get_database().tracks.find())
    summary = served.get("/api/summary")
    assert summary.items() >= {"vessels": 4, "reports": 450, "ratio": 450 / points}.items()
    assert not summary["estimated"]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("nny+g", [FERRY]),
        ("211999003", [CROSSER]),
        (".*", []),
        ("(1)", [TWINS]),
        ("2119", [*range(FERRY, FERRY + 4)]),
    ],
)
def test_vessels_are_found_by_a_part_of_the_name_or_the_start_of_the_mmsi(served, words, found):
    assert each(served.get(f"/api/vessels?q={words}"), "mmsi") == found


def test_vessels_come_in_pages_with_their_latest_positions(served):
    assert [len(page["features"]) for page in pages(served, "/api/vessels?limit=3")] == [3, 1]
    ferry = served.get(f"/api/vessels/{FERRY}")
    assert ferry["geometry"]["coordinates"] == pytest.approx(HOMEWARD[["lon", "lat"]][-1].tolist())
    assert ferry["properties"].items() >= {"class": "passenger", "time": iso(T0 + 87_390)}.items()


def test_voyages_are_found_by_vessel_time_and_box(served):
    def found(query):
        return each(served.get(f"/api/voyages?{query}"), "voyage")

    assert found(f"mmsi={FERRY}") == [f"{FERRY}-{T0}", f"{FERRY}-{T0 + 86_400}"]
    assert found("from=2023-11-15") == [f"{FERRY}-{T0 + 86_400}"]
    assert found("bbox=179,54,-179,55") == [f"{CROSSER}-{T0}"]
    assert found(f"voyage={TWINS}-{T0 + 1}") == [f"{TWINS}-{T0 + 1}"]
    assert found(f"mmsi={FERRY}&bbox=0,0,1,1") == []


def test_a_vessel_is_placed_within_the_bound_at_each_reports_time(served):
    for t, lon, lat in OUTWARD[["t", "lon", "lat"]][::5].tolist():
        (there,) = served.get(f"/api/vessels/{FERRY}/position?time={iso(t)}")["positions"]
        assert WGS84.inv(lon, lat, there["lon"], there["lat"])[2] <= 25


@pytest.mark.parametrize(
    ("mmsi", "t", "state", "positions", "before", "after"),
    [
        (FERRY, T0 + 695, "tracked", 1, None, None),  # between two windows
        (FERRY, T0 + 1000, "gap", 0, T0 + 800, T0 + 2000),
        (FERRY, T0 + 40_000, "gap", 0, OUTWARD["t"][-1], T0 + 86_400),
        (FERRY, T0 - 1, "unknown", 0, None, T0),
        (FERRY, T0 + 10**6, "unknown", 0, HOMEWARD["t"][-1], None),
        (FERRY, -(10**9), "unknown", 0, None, T0),
        (TWINS, T0 + 100, "tracked", 2, None, None),
        (UNSTORED, T0, "pending", 0, None, None),
    ],
)
def test_a_time_with_no_track_says_why(served, mmsi, t, state, positions, before, after):
    answer = served.get(f"/api/vessels/{mmsi}/position?time={iso(t)}")
    assert (answer["state"], len(answer["positions"])) == (state, positions)
    either_side = [(answer.get(side) or {}).get("time") for side in ("before", "after")]
    assert either_side == [before and iso(before), after and iso(after)]


def test_an_offset_needs_no_escape(served):
    answer = served.get(f"/api/vessels/{FERRY}/position?time=2023-11-15T00:13:20+02:00")
    assert answer["time"] == iso(T0)


@pytest.mark.parametrize("ending", ["csv", "parquet", "geojson", "gpx"])
def test_a_download_is_what_export_writes(served, aiswake, ending):
    aiswake("export", "--mongo", served.uri, "--mmsi", FERRY, "-o", f"out.{ending}")
    _, body, headers = served.fetch(f"/api/export.{ending}?mmsi={FERRY}")
    assert body == Path(f"out.{ending}").read_bytes()
    assert headers.get_filename() == f"{FERRY}.{ending}"


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("voyages?mmsi[$ne]=1", 400, "no parameter"),
        ("voyages?mmsi=x", 400, "give an MMSI"),
        ("voyages?bbox=1,2,3", 400, "WEST,SOUTH,EAST,NORTH"),
        ("voyages?from=2024-02-02&to=2024-02-01", 400, "Swap"),
        (f"voyages?mmsi={'1,' * 100}1", 400, "at most 100"),
        ("vessels?limit=10001", 400, "1 to 10000"),
        ("vessels?q=%00", 400, "characters"),
        ("vessels/5", 404, "No vessel"),
        (f"vessels/{FERRY}/position", 400, "Give a time"),
        ("export.xls", 404, "Not Found"),
    ],
)
def test_a_bad_request_is_told_the_cause(served, path, status, said):
    assert said in served.get(f"/api/{path}", status)["error"]


def test_nothing_can_be_written_and_no_other_site_can_read(served):
    assert served.get("/api/vessels", 405, method="POST")
    assert "--host" in served.get("/api/vessels", 421, headers={"Host": "other.test"})["error"]
    for host in ("ais.test", "LOCALHOST:80", "[::1]:9471"):
        status, _, headers = served.fetch("/api/vessels", headers={"Host": host})
        assert (status, headers["Access-Control-Allow-Origin"]) == (200, None)


def test_every_request_in_the_docs_is_answered(served):
    page = (Path(__file__).parents[3] / "docs/map.md").read_text()
    paths = re.findall(r"^curl .*?'http://127.0.0.1:9471(.*?)'", page, re.MULTILINE)
    assert [served.fetch(path)[0] for path in paths] == [200] * max(len(paths), 3)


def is_of_2020(query):
    return "start" in query and getattr(query["start"].get("$lte"), "year", 0) == 2020


def test_a_large_store_is_paged_limited_and_never_scanned(mongo, tmp_path):
    uri = harbour_in(mongo)
    store(uri, *(sail(2, mmsi=k, step_s=600, t=T0 + k % 2) for k in range(1, 4501)))
    with Served(uri, tmp_path) as served, pymongo.MongoClient(uri) as client:
        database = client.get_database()
        database.command("profile", 2)
        found = [each(page, "voyage") for page in pages(served, "/api/voyages?to=2023-11-14")]
        assert max(map(len, found)) <= api.PAGE_TRACKS
        short = [voyage for page in found for voyage in page if not voyage.startswith("211999")]
        assert len(short) == len(set(short)) == 4500
        assert "aiswake export" in served.get("/api/export.csv?every=1s", 422)["error"]
        week = f"mmsi={FERRY}&from=2023-11-10&to=2023-11-17"
        asked = (
            "summary",
            "vessels?q=girl",
            "vessels?q=21",
            "voyages?bbox=1,2,3,4",
            "voyages?to=2020-01-01",
        )
        for path in (*asked, f"export.csv?{week}", f"vessels/{FERRY}/position?time={iso(T0)}"):
            assert served.fetch(f"/api/{path}")[0] == 200
        database.command("profile", 0)
        queries = list(database.system.profile.find({"op": {"$in": ["query", "command"]}}))
        commands = [query["command"] for query in queries if "planSummary" in query]
        assert len(commands) > 15
        for command in commands:
            asked = {name: part for name, part in command.items() if name[0] != "$"}
            for name in ("lsid", "readConcern", "maxTimeMS"):
                asked.pop(name, None)
            plan = database.command("explain", asked)
            assert "COLLSCAN" not in str(plan), asked
            if "'mmsi'" in str(asked.get("filter")) or is_of_2020(asked.get("filter", {})):
                assert plan["executionStats"]["totalKeysExamined"] < 10, asked


def test_it_says_when_mongodb_is_away_and_serves_again_once_it_is_back(tmp_path):
    with servers.mongo() as mongo:
        uri = f"mongodb://{mongo.address}/ais?serverSelectionTimeoutMS=500"
        with Served(uri, tmp_path) as served:
            assert served.get("/api/summary")["ratio"] is None
            mongo.kill()
            assert "MongoDB" in served.get("/readyz", 503)["error"]
            assert served.fetch("/healthz")[0] == 200
            mongo.start()
            assert served.get("/api/voyages")["features"] == []
            served.process.terminate()
            assert served.process.wait() == 0
            assert "Traceback" not in (tmp_path / "serve.log").read_text()
