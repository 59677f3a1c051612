/** The cards of beats grouped by shape. */

import { element } from "./dom.js";

/**
 * @typedef {object} Group
 * @property {number} shape
 * @property {Record<string, number>} classCounts
 * @property {Float64Array} portrait Its median beat.
 */

const SVG = "http://www.w3.org/2000/svg";
const LEAST_SHARE_FOR_BADGE = 0.05;

/** @param {Group} group */
export function sizeOf(group) {
  return Object.values(group.classCounts).reduce((sum, count) => sum + count);
}

/** @param {string} letter */
export function classBadge(letter) {
  const badge = element("span", { className: "badge" }, letter);
  badge.style.background = `var(--beat-${letter})`;
  return badge;
}

/**
 * @param {Group} group
 * @param {Group} commonest Sets the scale, unless this shape is taller.
 */
export function shapeCard(group, commonest) {
  const classes = Object.entries(group.classCounts)
    .filter(([, count]) => count)
    .toSorted(([, a], [, b]) => b - a);
  const title = classes.map(([letter, count]) => `${count} ${letter}`).join(", ");
  const common = classes.filter(([, count]) => count >= LEAST_SHARE_FOR_BADGE * sizeOf(group));
  const badges = common.slice(0, 2).map(([letter]) => classBadge(letter));
  const caption = element("span", {}, ...badges, sizeOf(group).toLocaleString("en"));
  const picture = portrait(group.portrait, Math.max(heightOf(group), heightOf(commonest)));
  return element("button", { className: "shape", title }, picture, caption);
}

/** @param {Group} group */
function heightOf(group) {
  const known = group.portrait.filter(Number.isFinite);
  return Math.max(...known) - Math.min(...known);
}

/**
 * @param {Float64Array} values
 * @param {number} height
 */
function portrait(values, height) {
  const known = values.filter(Number.isFinite);
  const middle = (Math.max(...known) + Math.min(...known)) / 2;
  const points = [...values].map((value, i) => [i, (middle - value) / height]);
  const line = document.createElementNS(SVG, "polyline");
  line.setAttribute("points", points.filter(([, y]) => Number.isFinite(y)).join(" "));
  const picture = document.createElementNS(SVG, "svg");
  picture.setAttribute("viewBox", `0 -0.55 ${values.length} 1.1`);
  picture.setAttribute("preserveAspectRatio", "none");
  picture.append(line);
  return picture;
}
