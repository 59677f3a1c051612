/** ECG paper: a large square is always 0.2 s wide, as at 25 mm/s, whatever the zoom. */

import { clamp, colour, snap, xOf } from "./canvas.js";
import { formatNumber } from "./format.js";
import { median } from "./traces.js";

/** @import { Channel, Frame } from "./types.js" */

export const MM_PER_SECOND = 25;
const STANDARD_MM_PER_MV = 10;
const MM_PER_SQUARE = 5;
const LEAST_PIXELS_PER_MM = 1.2; // below this, the paper is left out
const LEAST_PIXELS_OF_FINE_GRID = 3;

/**
 * @typedef {object} Paper
 * @property {number} pixelsPerMm
 * @property {number} mmPerMillivolt The same in every lead.
 */

/**
 * The paper for the ECG among `channels`, at the standard gain or the double or half that fits.
 * @param {Channel[]} channels
 * @param {number} pixelsPerSecond
 * @param {number} laneHeight
 * @param {number} gain
 * @returns {Paper | null}
 */
export function choosePaper(channels, pixelsPerSecond, laneHeight, gain) {
  const pixelsPerMm = pixelsPerSecond / MM_PER_SECOND;
  const leads = channels.filter((channel) => channel.type === "ecg");
  if (!leads.length || pixelsPerMm < LEAST_PIXELS_PER_MM) return null;
  const millivolts = median(leads.map((lead) => lead.usualSize * (lead.millivolts ?? 0)));
  const timesItFits = laneHeight / (millivolts * STANDARD_MM_PER_MV * pixelsPerMm);
  const doublings = clamp(Math.floor(Math.log2(timesItFits)), -12, timesItFits > 3 ? 1 : 0);
  return { pixelsPerMm, mmPerMillivolt: STANDARD_MM_PER_MV * 2 ** doublings * gain };
}

/**
 * @param {Paper} paper
 * @param {boolean} hasVoltage Whether the leads' unit is known.
 */
export function describePaper(paper, hasVoltage) {
  if (!hasVoltage) return "large square 0.2 s; the unit is not known";
  const square = formatNumber(MM_PER_SQUARE / paper.mmPerMillivolt);
  const gain = formatNumber(paper.mmPerMillivolt);
  return `25 mm/s, ${gain} mm/mV: large square 0.2 s, ${square} mV`;
}

/**
 * @param {Frame} frame
 * @param {Paper} paper
 * @param {number} top
 * @param {number} bottom
 */
export function drawPaper(frame, paper, top, bottom) {
  frame.pen.fillStyle = colour("paper");
  frame.pen.fillRect(frame.left, top, frame.right - frame.left, bottom - top);
  if (paper.pixelsPerMm >= LEAST_PIXELS_OF_FINE_GRID) {
    frame.pen.fillStyle = colour("paper-fine");
    drawGrid(frame, paper.pixelsPerMm, top, bottom);
  }
  frame.pen.fillStyle = colour("paper-bold");
  drawGrid(frame, MM_PER_SQUARE * paper.pixelsPerMm, top, bottom);
}

/**
 * @param {Frame} frame
 * @param {number} spacing
 * @param {number} top
 * @param {number} bottom
 */
function drawGrid(frame, spacing, top, bottom) {
  const thickness = 1 / devicePixelRatio;
  const origin = xOf(frame, 0);
  const firstX = origin + Math.ceil((frame.left - origin) / spacing) * spacing;
  for (let x = firstX; x < frame.right; x += spacing) {
    frame.pen.fillRect(snap(x), top, thickness, bottom - top);
  }
  const firstY = frame.top + Math.ceil((top - frame.top) / spacing) * spacing;
  for (let y = firstY; y < bottom; y += spacing) {
    frame.pen.fillRect(frame.left, snap(y), frame.right - frame.left, thickness);
  }
}
