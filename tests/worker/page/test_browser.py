import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.fleet import T0, read_csv, sail
from tests.served import CROSSER, FERRY, MARKUP, UNSTORED, Served, harbour_in
from tests.stored import store

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium on PATH")
expect.set_options(timeout=30_000)

QUIET = [
    f"--disable-{what}" for what in ("background-networking", "component-update", "sync", "quic")
]
PAINTED = """([selector, rgb]) => {
  let count = 0;
  for (const canvas of document.querySelectorAll(selector)) {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    for (let i = 0; i < data.length; i += 4) {
      count += data[i + 3] > 200 && rgb.every((value, k) => Math.abs(data[i + k] - value) < 8);
    }
  }
  return count;
}"""
GAP = [".leaflet-overlay-pane canvas", [0xC2, 0x41, 0x0C]]
UNKNOWN = [".leaflet-tile-pane canvas", [0x5F, 0x71, 0x83]]


@pytest.fixture(scope="module")
def served(mongo, tmp_path_factory):
    with Served(harbour_in(mongo), tmp_path_factory.mktemp("page")) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser):
    """Any error, dialog or request to another host fails the test."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda said: "Content Security" in said.text and faults.append(said))
    page.on("request", lambda one: "//127.0.0.1:" in one.url or faults.append(one))
    yield page
    page.close()
    assert not faults


def test_a_search_leads_to_a_voyage_with_its_figures_and_its_download(page, served):
    page.goto(served.url)
    expect(page.locator("#ratio")).to_have_text(f"{served.get('/api/summary')['ratio']:.1f}×")  # noqa: RUF001
    expect(page.locator("#vessels li")).to_have_count(4)
    page.get_by_role("searchbox").fill("funny")
    expect(page.locator("#vessels li")).to_have_count(1)
    page.get_by_text("FUNNY GIRL").click()
    expect(page.locator("#voyages li")).to_have_count(2)
    page.get_by_text("1 gap").click()
    told = served.get(f"/api/voyages?voyage={FERRY}-{T0}")["features"][0]["properties"]
    expect(page.locator("#figures")).to_contain_text(f"{200 / told['points']:.1f}")
    expect(page.locator("#figures")).to_contain_text(f"{told['max_error_m']:.1f} m")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == f"{FERRY}-{T0}.csv"
    assert len(read_csv(download.value.path())) == told["points"]


def test_a_gap_is_drawn_and_named_as_one_and_180_is_none(page, served):
    page.goto(f"{served.url}/#{FERRY}-{T0}")
    page.wait_for_function(PAINTED, arg=GAP)
    page.get_by_role("slider").fill(str(T0 + 1000))
    expect(page.locator("#then")).to_contain_text("In a gap · not heard for 20 min")
    page.goto(f"{served.url}/#{CROSSER}")
    expect(page.locator("#then")).to_contain_text("°W")
    page.wait_for_function(f"(arg) => !({PAINTED})(arg)", arg=GAP)
    expect(page.locator(".leaflet-control-scale")).to_contain_text(" m")  # not the whole world


def test_a_name_from_the_air_stays_text(page, served):
    page.goto(served.url)
    page.get_by_text(MARKUP).click()
    expect(page.locator("#name")).to_have_text(MARKUP)
    expect(page.locator("#particulars")).to_contain_text(MARKUP)
    assert page.locator("aside img").count() == 0


def test_a_vessel_on_the_map_can_be_clicked_and_says_why_it_has_no_voyage(page, served):
    page.goto(f"{served.url}/#{UNSTORED}")
    expect(page.locator("#no-voyage")).to_be_visible()
    page.get_by_label("Back to all vessels").click()
    page.wait_for_function(PAINTED, arg=UNKNOWN)
    page.locator("#map").hover()
    expect(page.locator(".leaflet-tooltip")).to_contain_text(str(UNSTORED))
    page.locator("#map").click()
    expect(page.locator("#name")).to_be_visible()
    page.goto(f"{served.url}/#5")
    expect(page.get_by_role("alert")).to_contain_text("No vessel")


def test_a_phone_shows_the_map_and_the_download_with_no_sideways_scrolling(page, served):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{served.url}/#{FERRY}")
    for part in ("#ratio", "#map", "#download"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.wait_for_function("() => document.querySelector('img.leaflet-tile')?.naturalWidth")


def test_more_vessels_than_one_page_are_all_painted_on_another_servers_tiles(
    page, mongo, served, tmp_path
):
    fleet = np.repeat(sail(1), 10_500)
    fleet["mmsi"] = np.arange(len(fleet)) + 1
    fleet["lon"], fleet["lat"] = np.random.default_rng(0).uniform(0, 40, (2, len(fleet)))
    store(uri := f"{served.uri}-many", positions=[fleet])
    tiles = "--tiles", served.url + "/coast/{z}/{x}/{y}.svg", "--tiles-credit", MARKUP
    with Served(uri, tmp_path, *tiles) as many:
        with page.expect_response("**/api/vessels?after=10000"):
            page.goto(many.url)
        page.wait_for_function(f"(arg) => ({PAINTED})(arg) > 50000", arg=UNKNOWN)
        page.wait_for_function("() => document.querySelector('img.leaflet-tile')?.naturalWidth")
        assert page.locator("img.leaflet-tile").first.get_attribute("src").startswith(served.url)
        expect(page.locator(".leaflet-control-attribution")).to_have_text(MARKUP)
        assert page.locator("body *").count() < 1000
