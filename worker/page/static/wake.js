// A vessel's voyages on the map: lines, the chosen one's stored points, and gaps as dashes.

import { colour, element } from "./dom.js";
import * as words from "./words.js";

const MOST_DOTS = 20_000;

export class Wake {
  constructor(map) {
    this.map = map;
    this.drawing = L.layerGroup().addTo(map);
    this.marker = L.circleMarker([0, 0], { radius: 8, weight: 3, fillOpacity: 1, interactive: false });
  }

  clear() {
    this.drawing.clearLayers();
    this.marker.remove();
  }

  /** Returns the bounds of the chosen voyage. */
  draw(voyages, chosen) {
    this.clear();
    const [track, paper, gap] = ["track", "paper", "gap"].map(colour);
    const faint = { color: track, weight: 1.5, opacity: 0.25, interactive: false };
    for (const voyage of voyages) {
      if (voyage !== chosen) L.polyline(unwrapped(voyage.lines), faint).addTo(this.drawing);
    }
    const lines = unwrapped(chosen.lines);
    const line = L.polyline(lines, { color: track, weight: 2.5, interactive: false }).addTo(this.drawing);
    for (const [from, to] of gapsOf(lines)) {
      L.polyline([from, to], { color: gap, weight: 2.5, dashArray: "2 7" })
        .bindTooltip(tip(`Not heard for ${words.span(from.time, to.time)}`), { sticky: true })
        .addTo(this.drawing);
    }
    const points = lines.flat().filter((point) => point.stored);
    const look = { radius: 3.5, weight: 1.5, color: track, fillColor: paper, fillOpacity: 1 };
    for (const point of points.length <= MOST_DOTS ? points : []) {
      L.circleMarker(point, { ...look, bubblingMouseEvents: false })
        .bindTooltip(() => tip(words.listed(words.second(point.time), words.knots(point.sog))))
        .addTo(this.drawing);
    }
    return line.getBounds();
  }

  /** Marks a position on the copy of the world that is in view, or none. */
  mark(position) {
    if (!position) return this.marker.remove();
    const lon = beside(position.lon, this.map.getCenter().lng);
    this.marker.setStyle({ color: colour("paper"), fillColor: colour("accent") });
    this.marker.setLatLng([position.lat, lon]).addTo(this.map);
  }
}

/** Pairs of points. A line that was only cut at 180° goes on at the same time. */
export function gapsOf(lines) {
  const breaks = lines.slice(1).map((line, k) => [lines[k].at(-1), line[0]]);
  return breaks.filter(([from, to]) => Date.parse(to.time) - Date.parse(from.time) > 600_000);
}

export const beside = (lon, other) => lon + 360 * Math.round((other - lon) / 360);
export const tip = (text) => element("span", {}, text);

function unwrapped(lines) {
  let lng = lines[0][0].lon;
  return lines.map((line) => line.map((point) => ({ ...point, lng: (lng = beside(point.lon, lng)) })));
}
