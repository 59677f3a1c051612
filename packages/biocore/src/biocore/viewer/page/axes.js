/** The time axis, and each lane's name, values and scale bar. */

import { BOLD_FONT, clamp, colour, drawTag, FONT, snap, valueAt, xOf, yOf } from "./canvas.js";
import { formatNumber, timeTicks } from "./format.js";

/** @import { Channel, Clock, Frame, Lane } from "./types.js" */

export const AXIS_HEIGHT = 22;

const TICK_SPACING = 84; // pixels, at least
const LONGEST_SCALE_BAR = 72;
const LEAST_LANE_WITH_VALUES = 72; // pixels

/**
 * How wide the margin must be for the channels' names.
 * @param {Channel[]} channels
 * @param {number} width Of the whole canvas.
 */
export function marginFor(channels, width) {
  const longest = channels.reduce((most, channel) => Math.max(most, channel.name.length), 0);
  return Math.round(clamp(14 + 7.5 * longest, 56, Math.min(140, width / 5)));
}

/**
 * @param {Frame} frame
 * @param {Clock | null} clock
 */
export function ticksOf(frame, clock) {
  return timeTicks(frame.start, frame.stop, (frame.right - frame.left) / TICK_SPACING, clock);
}

/**
 * @param {Frame} frame
 * @param {Clock | null} clock
 */
export function drawTimeAxis(frame, clock) {
  const pen = frame.pen;
  pen.fillStyle = colour("quiet");
  pen.textAlign = "left";
  let free = 0;
  for (const { time, text } of ticksOf(frame, clock)) {
    const x = snap(xOf(frame, time));
    const width = pen.measureText(text).width;
    const left = Math.min(x - width / 2, frame.right - width);
    pen.fillRect(x, frame.bottom, 1, 4);
    if (left >= free) pen.fillText(text, left, frame.bottom + 13);
    free = left + width + 6;
  }
}

/**
 * Writes a name in the margin, cut short if it is too long.
 * @param {Frame} frame
 * @param {string} name
 * @param {number} y
 */
export function drawName(frame, name, y, font = BOLD_FONT) {
  const pen = frame.pen;
  pen.font = font;
  pen.textAlign = "right";
  pen.fillStyle = colour(font === BOLD_FONT ? "text" : "quiet");
  let text = name.slice(0, 40);
  while (text.length > 2 && pen.measureText(text).width > frame.left - 10) {
    text = `${text.slice(0, -2)}…`;
  }
  pen.fillText(text, frame.left - 7, y);
  pen.font = FONT;
}

/**
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {Channel} channel
 */
export function drawLaneAxis(frame, lane, channel) {
  const height = lane.traceBottom - lane.top;
  const hasValues = height >= LEAST_LANE_WITH_VALUES;
  drawName(frame, channel.name, hasValues ? lane.top + 12 : lane.top + height / 2);
  if (hasValues) drawValues(frame, lane);
}

/**
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {Channel} channel
 */
export function drawScaleBar(frame, lane, channel) {
  const height = lane.traceBottom - lane.top;
  const size = roundBelow(Math.min(0.7 * height, LONGEST_SCALE_BAR) / lane.pixelsPerUnit);
  const length = size * lane.pixelsPerUnit;
  const bottom = lane.traceBottom - Math.min(8, height / 8);
  frame.pen.fillStyle = colour("text");
  frame.pen.fillRect(frame.right - 6, bottom - length, 2, length);
  frame.pen.textAlign = "right";
  drawTag(
    frame.pen,
    `${formatNumber(size)} ${channel.unit || "units"}`,
    frame.right - 8,
    bottom - 7,
  );
}

/**
 * @param {Frame} frame
 * @param {Lane} lane
 */
function drawValues(frame, lane) {
  const step = roundBelow(56 / lane.pixelsPerUnit);
  const lowest = Math.ceil(valueAt(lane, lane.traceBottom - 8) / step);
  const highest = Math.floor(valueAt(lane, lane.top + 28) / step);
  frame.pen.fillStyle = colour("quiet");
  for (let k = 0; k <= Math.min(highest - lowest, 50); k++) {
    const value = (lowest + k) * step;
    const y = snap(yOf(lane, value));
    frame.pen.fillRect(frame.left - 4, y, 4, 1);
    frame.pen.fillText(formatNumber(value, 6), frame.left - 7, y, frame.left - 9);
  }
}

/**
 * The largest of 1, 2 or 5 times a power of ten that is at most `limit`.
 * @param {number} limit
 */
function roundBelow(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((factor) => factor * power <= limit) ?? 1);
}
