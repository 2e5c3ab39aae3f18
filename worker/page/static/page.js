// Puts the page together: the map, the totals, the list and its search, and what the address names.

import { $, dot, element, row } from "./dom.js";
import { CLASSES, Fleet, isMoving } from "./fleet.js";
import { get, latestOnly, telling } from "./server.js";
import { VesselPanel } from "./vessel.js";
import { beside, tip } from "./wake.js";
import * as words from "./words.js";

const LISTED = 50;
const REFRESH_MS = 15_000;

const map = L.map("map", { preferCanvas: true, zoomControl: false, minZoom: 1, maxZoom: 18 });
map.setView([25, 0], 2).attributionControl.setPrefix(false);
L.control.zoom({ position: "topright" }).addTo(map);
L.control.scale({ imperial: false }).addTo(map);
const fleet = new Fleet().addTo(map);
const panel = new VesselPanel(map);
const search = latestOnly();

async function showBackground() {
  const { tiles, credit } = await get("background.json");
  const attribution = tip(tiles ? credit : "Coastline: GSHHG. Not for navigation").outerHTML;
  L.tileLayer(tiles ?? "coast/{z}/{x}/{y}.svg", { attribution, zIndex: 1 }).addTo(map);
}

async function showTotals() {
  const totals = await get("api/summary");
  const about = totals.estimated ? "≈ " : "";
  $("ratio").textContent = totals.ratio ? about + words.ratio(totals.reports, totals.points) : "–";
  $("vessel-count").textContent = words.count(totals.vessels);
  $("report-count").textContent = about + words.count(totals.reports);
  $("byte-count").textContent = about + words.bytes(totals.bytes);
}

async function showFleet() {
  const vessels = [];
  for (let next = "api/vessels"; next; ) {
    const page = await get(next);
    for (const { geometry, properties } of page.features) {
      if (geometry) vessels.push({ ...properties, lon: geometry.coordinates[0], lat: geometry.coordinates[1] });
    }
    next = page.next;
  }
  const isFirst = !fleet.vessels.length;
  fleet.show(vessels);
  if (isFirst && vessels.length && !location.hash) map.fitBounds(bulkOf(vessels), { padding: [32, 32], maxZoom: 13, animate: false });
  if (!$("search").value.trim() && !$("vessels").contains(document.activeElement)) await showList();
}

/** Leaves out the odd far position, which would otherwise zoom out to the whole world. */
function bulkOf(vessels) {
  const inner = (values) => {
    const [sorted, odd] = [Float64Array.from(values).sort(), Math.floor(values.length / 50)];
    return [sorted[odd], sorted.at(-1 - odd)];
  };
  const [south, north] = inner(vessels.map((vessel) => vessel.lat));
  const ways = [0, 180].map((middle) => inner(vessels.map((vessel) => beside(vessel.lon, middle))));
  const [west, east] = ways[+(ways[1][1] - ways[1][0] < (ways[0][1] - ways[0][0]) / 2)];
  return [[south, west], [north, east]];
}

async function showList() {
  const asked = $("search").value.trim();
  const found = await search(asked && `api/vessels?limit=${LISTED}&q=${encodeURIComponent(asked)}`);
  const pace = (vessel) => (vessel.stale ? -1 : +isMoving(vessel));
  const vessels = asked
    ? found.features.map((feature) => feature.properties)
    : fleet.vessels.toSorted((a, b) => pace(b) - pace(a) || +(a.time < b.time) - +(a.time > b.time)).slice(0, LISTED);
  const matches = found.next ? `The first ${LISTED} found` : `${vessels.length || "None"} found`;
  $("fleet-title").textContent = asked ? matches : vessels.length ? "Last heard" : "No vessel has been heard yet";
  $("vessels").replaceChildren(...vessels.map((vessel) => {
    const about = words.listed(vessel.name && words.mmsi(vessel.mmsi), vessel.class !== "unknown" && vessel.class);
    const heard = [words.knots(vessel.sog), vessel.time ? words.minute(vessel.time) : "no position"];
    return row(`#${vessel.mmsi}`, [dot(vessel.class)], [words.title(vessel), about], heard);
  }));
}

function showPanel(ofVessel) {
  $("fleet").hidden = ofVessel;
  $("vessel").hidden = !ofVessel;
  fleet.setOpacity(ofVessel && panel.chosen ? 0.6 : 1);
}

/** The address ends in #MMSI for a vessel, and in #MMSI-TIME for one of its voyages. */
async function showAddress() {
  const [, id, mmsi, time] = location.hash.match(/^#((\d{1,10})(-\d+)?)$/) ?? [];
  if (mmsi) await panel.open(+mmsi, time && id);
  else panel.close();
  showPanel(!!mmsi);
}

async function refresh() {
  await Promise.all([showTotals(), showFleet()]);
}

/** A large fleet is fetched less often, so that it never takes more than a tenth of the time. */
async function keepFresh() {
  const began = performance.now();
  if (!document.hidden || !fleet.vessels.length) await telling(refresh, { quiet: true })();
  setTimeout(keepFresh, Math.max(REFRESH_MS, 10 * (performance.now() - began)));
}

const hint = L.tooltip({ direction: "top", offset: [0, -6] });
map.on("mousemove", ({ latlng }) => {
  const vessel = fleet.nearest(latlng, map.getZoom());
  $("map").classList.toggle("pointing", !!vessel);
  if (!vessel) return hint.remove();
  hint.setContent(tip(words.listed(words.title(vessel), words.knots(vessel.sog))));
  hint.setLatLng([vessel.lat, beside(vessel.lon, latlng.lng)]).addTo(map);
});
map.on("mouseout zoomstart", () => hint.remove());
map.on("click", ({ latlng }) => {
  const vessel = fleet.nearest(latlng, map.getZoom());
  if (vessel) location.hash = vessel.mmsi;
});

let typing;
$("search").oninput = () => {
  location.hash = "";
  clearTimeout(typing);
  typing = setTimeout(telling(showList), 150);
};
$("search").onkeydown = ({ key }) => key === "Enter" && $("vessels").querySelector("a")?.click();
$("legend").append(
  ...CLASSES.map((name) => element("li", {}, dot(name), name)),
  element("li", {}, element("span", { className: "dashes" }), "gap"),
);
matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  fleet.repaint();
  if (panel.chosen) panel.draw();
};
onhashchange = telling(showAddress);

telling(showBackground)();
telling(showAddress)();
keepFresh();
