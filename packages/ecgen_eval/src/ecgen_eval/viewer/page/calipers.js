/** Calipers: the time between two points, the rate that it means, and their difference in height. */

import { BOLD_FONT, clamp, colour, drawTag, snap, xOf, yOf } from "./canvas.js";
import { formatNumber } from "./format.js";

/** @import { Channel, Frame, Point } from "./types.js" */

/**
 * @param {[Point, Point]} ends
 * @param {Channel[]} channels
 */
export function describeCalipers([from, to], channels) {
  const seconds = Math.abs(to.time - from.time);
  const parts = [seconds < 10 ? `${Math.round(1000 * seconds)} ms` : `${seconds.toFixed(2)} s`];
  if (seconds >= 0.05 && seconds < 10) parts.push(`${Math.round(60 / seconds)}/min`);
  if (from.channel === to.channel) {
    parts.push(`${formatNumber(to.value - from.value, 2)} ${channels[to.channel].unit}`);
  }
  return parts.join(" · ");
}

/**
 * @param {Frame} frame
 * @param {[Point, Point]} ends
 * @param {Channel[]} channels
 */
export function drawCalipers(frame, ends, channels) {
  const pen = frame.pen;
  const xs = ends.map((end) => snap(xOf(frame, end.time)));
  const ys = ends.map((end) => {
    const lane = frame.lanes.find((candidate) => candidate.channel === end.channel);
    return snap(clamp(lane ? yOf(lane, end.value) : 0, frame.top, frame.bottom));
  });
  const left = Math.min(...xs);
  const right = Math.max(...xs);
  if (right < frame.left || left > frame.right) return;
  pen.fillStyle = colour("accent");
  for (const [k, x] of xs.entries()) {
    pen.fillRect(x - 0.75, frame.top, 1.5, frame.bottom - frame.top);
    pen.fillRect(left - 5, ys[k], right - left + 10, 1);
  }
  pen.font = BOLD_FONT;
  pen.textAlign = "left";
  const text = describeCalipers(ends, channels);
  const width = pen.measureText(text).width + 8;
  const x = clamp((left + right - width) / 2, frame.left, frame.right - width);
  drawTag(pen, text, x, Math.max(Math.min(...ys) - 12, frame.top + 10));
}
