// The vessels' latest positions, painted on canvas tiles: panning then moves finished pictures.

import { colour } from "./dom.js";

export const CLASSES = ["cargo", "tanker", "passenger", "fishing", "tug", "pleasure", "other", "unknown"];
const TILE = 256;
const REACH_PX = 14;
const STALE_MS = 3600_000;

export const isMoving = (vessel) => vessel.sog >= 0.5;

export const Fleet = L.GridLayer.extend({
  options: { zIndex: 2, updateWhenZooming: false, updateWhenIdle: false },
  vessels: [],

  /** A vessel is stale beside the bulk of the fleet, not the clock, since a replay is all old. */
  show(vessels) {
    const times = Float64Array.from(vessels, (vessel) => Date.parse(vessel.time));
    const now = times.toSorted()[Math.floor(0.99 * (times.length - 1))];
    this.vessels = vessels.map((vessel, k) => ({
      ...vessel,
      at: L.CRS.EPSG3857.latLngToPoint(L.latLng(vessel.lat, vessel.lon), 0),
      stale: times[k] < now - STALE_MS,
    }));
    this.repaint();
  },

  repaint() {
    this.colours = Object.fromEntries([...CLASSES, "paper"].map((name) => [name, colour(name)]));
    for (const canvas of this.getContainer().querySelectorAll("canvas")) this.paint(canvas);
  },

  nearest(latlng, zoom) {
    const { x, y } = L.CRS.EPSG3857.latLngToPoint(latlng.wrap(), 0);
    let [found, least] = [undefined, REACH_PX / 2 ** zoom];
    for (const vessel of this.vessels) {
      const distance = Math.hypot(vessel.at.x - x, vessel.at.y - y);
      if (distance < least) [found, least] = [vessel, distance];
    }
    return found;
  },

  createTile(coords) {
    const canvas = Object.assign(document.createElement("canvas"), { coords });
    this.paint(canvas);
    return canvas;
  },

  paint(canvas) {
    const { x, y, z } = canvas.coords;
    const size = Math.min(2.5 + 0.35 * z, 7);
    canvas.width = canvas.height = TILE * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.strokeStyle = this.colours?.paper;
    for (const vessel of this.vessels) {
      const [left, top] = [vessel.at.x * 2 ** z - x * TILE, vessel.at.y * 2 ** z - y * TILE];
      if (Math.max(Math.abs(left - TILE / 2), Math.abs(top - TILE / 2)) > TILE / 2 + REACH_PX) continue;
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, left * devicePixelRatio, top * devicePixelRatio);
      pen.globalAlpha = vessel.stale ? 0.35 : 1;
      pen.fillStyle = this.colours[vessel.class];
      outline(pen, vessel, size);
      pen.fill();
      if (z >= 9) pen.stroke();
    }
  },
});

/** An arrow for a vessel that moves, and a dot for one that does not. */
function outline(pen, vessel, size) {
  const course = vessel.cog ?? vessel.heading;
  pen.beginPath();
  if (!isMoving(vessel) || course == null) return pen.arc(0, 0, 0.55 * size, 0, 2 * Math.PI);
  pen.rotate((course * Math.PI) / 180);
  for (const [x, y] of [[0, -1.4], [0.8, 1], [0, 0.5], [-0.8, 1]]) pen.lineTo(x * size, y * size);
  pen.closePath();
}
