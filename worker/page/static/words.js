// How numbers, times and codes are written.

// ITU-R M.1371-5, table 48
const STATUSES = [
  "Under way", "At anchor", "Not under command", "Restricted manoeuvrability",
  "Constrained by draught", "Moored", "Aground", "Fishing", "Sailing",
];

export const status = (code) => STATUSES[code];
export const count = (n) => n.toLocaleString("en", { notation: n < 1e6 ? "standard" : "compact" });
export const ratio = (reports, points) => `${(reports / points).toFixed(1)}×`;
export const metres = (m) => `${m.toFixed(1)} m`;
export const knots = (sog) => (sog == null ? "" : `${sog.toFixed(1)} kn`);
export const mmsi = (number) => String(number).padStart(9, "0");
export const title = (vessel) => vessel.name ?? mmsi(vessel.mmsi);
export const minute = (iso) => `${iso.slice(0, 10)} ${iso.slice(11, 16)}`;
export const second = (iso) => `${iso.slice(0, 10)} ${iso.slice(11, 19)} UTC`;
export const listed = (...parts) => parts.filter(Boolean).join(" · ");
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

export function bytes(n) {
  const power = Math.min(Math.floor(Math.log10(Math.max(n, 1)) / 3), 4);
  return `${+(n / 1000 ** power).toPrecision(3)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function span(fromIso, toIso) {
  const minutes = Math.round((Date.parse(toIso) - Date.parse(fromIso)) / 60_000);
  if (minutes >= 48 * 60) return `${Math.round(minutes / 1440)} days`;
  const [hours, rest] = [Math.floor(minutes / 60), minutes % 60];
  return [hours && `${hours} h`, (rest || !hours) && `${rest} min`].filter(Boolean).join(" ");
}

export function place(lon, lat) {
  const part = (degrees, signs) => `${Math.abs(degrees).toFixed(4)}°${signs[+(degrees < 0)]}`;
  return `${part(lat, "NS")} ${part(lon, "EW")}`;
}
