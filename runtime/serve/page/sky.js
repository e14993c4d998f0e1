// Draws a result's positions. Longitude grows to the left, as on the sky.

import { byId, inDigits, shape } from "./dom.js";

const RADIAN = Math.PI / 180;

/** @typedef {{height: number, frame: SVGElement[], place: (point: Pair) => Pair}} Chart */

/** @type {(points: Pair[]) => SVGElement} */
const path = (points) => shape("path", { d: "M" + points.map((point) => point.map((x) => x.toFixed(1))).join("L") });

/** @type {(place: Pair, text: string, anchor?: string) => SVGElement} */
const label = ([x, y], text, anchor = "middle") => shape("text", { x, y, "text-anchor": anchor }, text);

/** @type {(degrees: number, axis: Axis, step: number) => string} */
const inOwnUnit = (degrees, axis, step) =>
  (degrees / axis.degrees).toFixed(Math.max(0, Math.ceil(1 - Math.log10(step / axis.degrees))));

/** @type {(first: number, last: number, step: number) => number[]} */
const series = (first, last, step) => Array.from({ length: (last - first) / step + 1 }, (_, i) => first + i * step);

/** @type {(lon: number) => number} */
const aboutZero = (lon) => ((lon + 900) % 360) - 180;

/**
 * Hammer's projection, in which equal areas of the sky are equal on the page.
 * @type {(point: Pair) => Pair}
 */
function hammer([lon, lat]) {
  const [half, up] = [(lon * RADIAN) / 2, lat * RADIAN];
  const scale = 95 / Math.sqrt(1 + Math.cos(up) * Math.cos(half));
  return [225 - 2 * scale * Math.cos(up) * Math.sin(half), 105 - scale * Math.sin(up)];
}

/** @type {(axes: Axis[]) => Chart} */
function wholeSky([across, up]) {
  const frame = [];
  for (const lon of series(-180, 180, 60)) {
    frame.push(path(series(-90, 90, 5).map((lat) => hammer([lon, lat]))));
    if (Math.abs(lon) < 180) frame.push(label(hammer([lon, 2]), inOwnUnit((lon + 360) % 360, across, 60)));
  }
  for (const lat of series(-60, 60, 30)) {
    const [x, y] = hammer([180, lat]);
    frame.push(path(series(-180, 180, 10).map((lon) => hammer([lon, lat]))));
    frame.push(label([x - 6, y + 4 - lat / 10], inOwnUnit(lat, up, 30), "end"));
  }
  return { height: 210, frame, place: ([lon, lat]) => hammer([aboutZero(lon), lat]) };
}

/**
 * A square about the points, or null if they are too far apart or too near a pole for a flat one.
 * @type {(sky: Sky) => Chart | null}
 */
function field({ axes: [across, up], points }) {
  const [[start]] = points;
  const spans = [points.map(([lon]) => aboutZero(lon - start)), points.map(([, lat]) => lat)];
  const [[west, east], [south, north]] = spans.map((values) => [Math.min(...values), Math.max(...values)]);
  if (east - west > 40 || north - south > 40) return null;
  const [lon0, lat0] = [start + (west + east) / 2, (south + north) / 2];
  const squeeze = Math.max(Math.cos(lat0 * RADIAN), 0.01);
  const half = 0.55 * Math.max((east - west) * squeeze, north - south, 0.001);

  const frame = [path([[70, 1], [410, 1], [410, 341], [70, 341], [70, 1]])];
  for (const step of [-0.75, 0, 0.75]) {
    const [lon, lat] = [(lon0 - (step * half) / squeeze + 1080) % 360, lat0 - step * half];
    frame.push(label([240 + 170 * step, 356], inOwnUnit(lon, across, half)));
    if (Math.abs(lat) <= 90) frame.push(label([66, 175 + 170 * step], inOwnUnit(lat, up, half), "end"));
  }
  return {
    height: 362,
    frame,
    place: ([lon, lat]) => [240 - (170 * aboutZero(lon - lon0) * squeeze) / half, 171 - (170 * (lat - lat0)) / half],
  };
}

/** @param {Result} result */
export function showSky({ sky, more }) {
  byId("figure").hidden = !sky;
  if (!sky) return;
  const flat = field(sky);
  const { height, frame, place } = flat || wholeSky(sky.axes);
  const r = sky.points.length > 1000 ? 1 : 2.5;
  byId("sky").setAttribute("viewBox", `0 0 420 ${height}`);
  byId("sky").replaceChildren(...sky.points.map(place).map(([cx, cy]) => shape("circle", { cx, cy, r })), ...frame);

  const [across, up] = sky.axes.map((axis) => `${axis.name} (${axis.unit})`);
  const all = `${more ? "the first " : ""}${inDigits(sky.count)} position${sky.count === 1 ? "" : "s"}`;
  const drawn = sky.points.length < sky.count ? `a random ${inDigits(sky.points.length)} of ${all}` : all;
  byId("caption").textContent = `${across} across and ${up} up${flat ? "" : ", in Hammer's projection"}: ${drawn}.`;
}
