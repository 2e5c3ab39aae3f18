import gzip
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from docs import generate
from pipeline.reports import REJECTIONS
from tests.fleet import as_reports, harbour, nmea, read_csv
from tests.site import COMMAND

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_reference_is_what_make_docs_writes():
    assert generate.PAGE.read_text() == generate.reference()


def test_every_rejection_is_explained():
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/input.md").read_text(), re.MULTILINE)
    assert listed == [fate.label for fate in REJECTIONS]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_project_leads_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_every_aiswake_command_in_the_docs_runs(site, tmp_path):
    (tmp_path / "capture.nm4.gz").write_bytes(gzip.compress(nmea(harbour(4, 150))))
    ours = {"--kafka": site.kafka, "--mongo": site.uri, "--topic": site.name}
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    for line in (line for line in lines if line.startswith("aiswake ")):
        words = shlex.split(line, comments=True)
        words = [ours.get(words[k - 1], words[k]) for k in range(1, len(words))]
        if words[0] == "serve":
            page = site.start(*words[1:], name="serve")
            page.wait_for_log("The map is at")
            assert page.page("/")[0] == 200
            page.stop()
            continue
        done = subprocess.run([COMMAND, *words], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, (line, done.stderr)
    assert site.reports == 600


def test_the_storage_pages_reader_gives_what_export_gives(site, aiswake):
    (source,) = blocks(ROOT / "docs/storage.md", "python")
    assert len(source.splitlines()) <= 25
    site.publish([nmea(harbour(2, lon=-73.0))])
    site.drain("--max-window", "20m", "--method", "tdtr")
    aiswake("export", "-o", "out.csv", "--mmsi", 211999001)
    exec(source, reader := {})
    theirs = [value for _, *point in reader["points"](site.uri, 211999001) for value in point]
    ours = as_reports(read_csv("out.csv"))[["t", "lon", "lat"]].tolist()
    assert theirs == pytest.approx([value for point in ours for value in point], abs=1e-7)
    page = (ROOT / "docs/storage.md").read_text()
    for collection in (site.db.tracks, site.db.vessels):
        assert all(f"`{field}`" in page for field in collection.find_one())
