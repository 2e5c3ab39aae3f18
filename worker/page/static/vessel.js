// The panel of one vessel: its voyages, the chosen one's figures, its clock and the download.

import { $, describe, dot, element, row } from "./dom.js";
import { get, latestOnly, request, telling } from "./server.js";
import { Wake, gapsOf } from "./wake.js";
import * as words from "./words.js";

const STATES = { gap: "In a gap", pending: "Not stored yet", unknown: "Not heard" };

export class VesselPanel {
  constructor(map) {
    Object.assign(this, { map, wake: new Wake(map), load: latestOnly(), locate: latestOnly() });
    $("clock").oninput = telling(() => this.showTime());
    $("download").onclick = telling(() => this.download());
    $("earlier").onclick = telling(async () => {
      this.add(await this.load(this.next));
      this.draw();
    });
  }

  close() {
    this.vessel = this.chosen = undefined;
    this.load();
    this.locate();
    this.wake.clear();
  }

  async open(mmsi, voyageId) {
    if (this.vessel?.mmsi !== mmsi || !voyageId) {
      this.close();
      const { geometry, properties } = await this.load(`api/vessels/${mmsi}`);
      const voyages = await this.load(`api/voyages?mmsi=${mmsi}`);
      const [lon, lat] = geometry?.coordinates ?? [];
      Object.assign(this, { vessel: { ...properties, lon, lat }, voyages: new Map() });
      this.showParticulars();
      this.add(voyages);
    }
    this.chosen = this.voyages.get(voyageId) ?? this.latestFirst()[0];
    $("chosen").hidden = !this.chosen;
    $("no-voyage").hidden = !!this.chosen;
    if (this.chosen) {
      this.map.fitBounds(this.draw(), { padding: [48, 48], maxZoom: 15, animate: false });
      await this.showVoyage();
    } else if (this.vessel.time) {
      this.map.setView([this.vessel.lat, this.vessel.lon], Math.max(this.map.getZoom(), 12), { animate: false });
      this.wake.mark(this.vessel);
    }
  }

  latestFirst() {
    return [...this.voyages.values()].sort((a, b) => b.end.localeCompare(a.end));
  }

  /** An earlier page may have the beginning of a voyage that is here already. */
  add({ features, next }) {
    for (const { geometry, properties: part } of features) {
      const lines = geometry.coordinates.map((line, k) =>
        line.map(([lon, lat], i) => (
          { lon, lat, time: part.times[k][i], sog: part.sog[k][i], stored: !part.line_ends[k][i] }
        )));
      const known = this.voyages.get(part.voyage);
      this.voyages.set(part.voyage, Object.assign(known ?? { ...part, lines }, known && {
        start: part.start,
        lines: [...lines, ...known.lines],
        reports: part.reports + known.reports,
        points: part.points + known.points,
        max_error_m: Math.max(part.max_error_m, known.max_error_m),
      }));
    }
    this.next = next;
    $("earlier").hidden = !next;
    $("voyages").replaceChildren(...this.latestFirst().map((voyage) => {
      const gaps = gapsOf(voyage.lines).length;
      const about = words.listed(
        words.span(voyage.start, voyage.end), words.plural(voyage.points, "point"),
        gaps && words.plural(gaps, "gap"),
      );
      const figures = [words.ratio(voyage.reports, voyage.points), `≤ ${words.metres(voyage.max_error_m)}`];
      return row(`#${voyage.voyage}`, [], [words.minute(voyage.start), about], figures);
    }));
  }

  draw() {
    for (const link of $("voyages").querySelectorAll("a")) {
      link.ariaCurrent = link.hash === `#${this.chosen.voyage}`;
    }
    return this.wake.draw(this.voyages.values(), this.chosen);
  }

  showParticulars() {
    const { vessel } = this;
    $("name").textContent = words.title(vessel);
    const kind = vessel.class !== "unknown" && vessel.class;
    $("kind").replaceChildren(dot(vessel.class), words.listed(vessel.name ? `MMSI ${words.mmsi(vessel.mmsi)}` : "No name heard", kind));
    describe($("particulars"), [
      ["Last heard", vessel.time && words.second(vessel.time)],
      ["Position", vessel.time && words.place(vessel.lon, vessel.lat)],
      ["Motion", words.listed(words.status(vessel.status), words.knots(vessel.sog), vessel.cog != null && `${Math.round(vessel.cog)}°`)],
      ["Destination", vessel.destination],
      ["Size", vessel.length_m && `${vessel.length_m} × ${vessel.beam_m ?? "?"} m`],
      ["Draught", vessel.draught_m && words.metres(vessel.draught_m)],
      ["Call sign", vessel.callsign],
      ["IMO", vessel.imo],
    ]);
  }

  showVoyage() {
    const { reports, points, max_error_m, start, end } = this.chosen;
    describe($("figures"), [
      ["reports a point", words.ratio(reports, points)],
      [`points, of ${words.count(reports)}`, words.count(points)],
      ["largest error", words.metres(max_error_m)],
    ]);
    const [min, max] = [start, end].map((time) => Date.parse(time) / 1000);
    Object.assign($("clock"), { min, max, value: max });
    return this.showTime();
  }

  async showTime() {
    const time = new Date($("clock").value * 1000).toISOString();
    const answer = await this.locate(`api/vessels/${this.vessel.mmsi}/position?time=${time}`);
    const there = answer.positions.find((position) => position.voyage === this.chosen.voyage);
    const { before, after } = answer;
    const where = there
      ? words.listed(words.place(there.lon, there.lat), words.knots(there.sog), words.status(there.status))
      : words.listed(STATES[answer.state] ?? STATES.gap, before && after && `not heard for ${words.span(before.time, after.time)}`);
    $("then").textContent = `${words.second(answer.time)}\n${where}`;
    this.wake.mark(there);
  }

  /** Fetched first, so that a refusal is shown, and not saved as the file. */
  async download() {
    const [scope, format] = [$("scope").value, $("format").value];
    const file = await (await request(`api/export.${format}?${scope}=${this.chosen[scope]}`)).blob();
    const href = URL.createObjectURL(file);
    element("a", { href, download: `${this.chosen[scope]}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
