/** Drawing one channel's mask, scores and labels. */

import { colour, drawLine, drawShares, drawTag, fillSpan, snap, xOf } from "./canvas.js";
import { inWords } from "./format.js";

/**
 * @import { Frame, Lane, Picture } from "./types.js"
 * @typedef {object} Marks One channel's, as layers.py sends them.
 * @property {Record<string, Float64Array>} shares Of each column, by state.
 * @property {Record<string, [number, number][]>} labels Stretches, by the user's label.
 * @property {{times: Float64Array, values: Float64Array} | null} [scores]
 */

export const USABLE = "usable";
const LEAST_HEIGHT_FOR_WORDS = 44; // pixels

/**
 * Shades what is unusable, in the colour of its cause.
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {Picture} picture
 */
export function drawMask(frame, lane, picture) {
  const stack = causesIn(lane, picture);
  frame.pen.globalAlpha = 0.32;
  drawShares(frame, picture.viewport, stack, lane.top, lane.traceBottom);
  frame.pen.globalAlpha = 1;
}

/**
 * The score from 0 to 1 under the trace, with the threshold as a dotted line.
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {Picture} picture
 */
export function drawScores(frame, lane, picture) {
  const pen = frame.pen;
  const scores = marksOf(lane, picture).scores;
  const height = lane.bottom - lane.traceBottom - 1;
  const margin = Math.min(3, height / 6);
  /** @param {number} score */
  const toY = (score) => lane.bottom - 1 - margin - score * (height - 2 * margin);
  pen.fillStyle = colour("raised");
  pen.fillRect(frame.left, lane.traceBottom, frame.right - frame.left, height);
  if (!scores) return;
  pen.fillStyle = colour("faint-trace");
  for (let x = frame.left; x < frame.right; x += 5) {
    pen.fillRect(x, snap(toY(picture.layers.threshold)), 2, 1);
  }
  pen.strokeStyle = colour("accent");
  pen.lineWidth = 1.25;
  drawLine(frame, scores.times, scores.values, toY);
}

/**
 * Writes the cause on each stretch that is wide enough, so that colour is not the only clue.
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {Picture} picture
 */
export function nameStretches(frame, lane, picture) {
  const { start, stop, width } = picture.viewport;
  /** @param {number} column */
  const toX = (column) =>
    Math.max(xOf(frame, start + ((stop - start) * column) / width), frame.left);
  frame.pen.textAlign = "left";
  for (const cause of causesIn(lane, picture)) {
    const name = inWords(cause.state);
    for (const [first, last] of fullRuns(cause.shares)) {
      frame.pen.fillStyle = cause.colour;
      frame.pen.fillRect(toX(first), lane.top, toX(last) - toX(first), 3);
      if (toX(last) - toX(first) > frame.pen.measureText(name).width + 10) {
        drawTag(frame.pen, name, toX(first) + 2, lane.top + 13);
      }
    }
  }
}

/**
 * The user's labels are boxes: solid for usable, dashed for unusable.
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {Picture} picture
 */
export function drawLabels(frame, lane, picture) {
  const pen = frame.pen;
  const height = lane.traceBottom - lane.top;
  pen.textAlign = "left";
  for (const [label, spans] of Object.entries(marksOf(lane, picture).labels)) {
    const text = label === USABLE ? "✓ usable" : "✕ unusable";
    for (const [start, stop] of spans) {
      const left = Math.max(xOf(frame, start), frame.left - 4);
      const width = Math.min(xOf(frame, stop), frame.right + 4) - left;
      if (width < 0) continue;
      pen.setLineDash([]);
      pen.lineWidth = 4;
      pen.strokeStyle = colour("surface"); // sets the box off from a dense trace
      pen.strokeRect(left, lane.top + 1, width, height - 2);
      pen.setLineDash(label === USABLE ? [] : [7, 4]);
      pen.lineWidth = 2;
      pen.strokeStyle = colour(label === USABLE ? "accent" : "alarm");
      pen.strokeRect(left, lane.top + 1, width, height - 2);
      if (width > 90 && height >= LEAST_HEIGHT_FOR_WORDS) {
        drawTag(pen, text, Math.max(left, frame.left) + 4, lane.traceBottom - 12);
      }
    }
  }
  pen.setLineDash([]);
}

/**
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {Picture} picture
 */
export function drawOverviewLane(frame, lane, picture) {
  const marks = marksOf(lane, picture);
  const usable = { shares: marks.shares[USABLE] ?? new Float64Array(), colour: colour("usable") };
  if (!Object.keys(marks.shares).length) return;
  drawShares(frame, picture.viewport, [...causesIn(lane, picture), usable], lane.top, lane.bottom);
  frame.pen.fillStyle = colour("text");
  for (const span of Object.values(marks.labels).flat()) {
    fillSpan(frame, span, lane.top, lane.top + 3);
  }
}

/**
 * @param {Lane} lane
 * @param {Picture} picture
 * @returns {Marks}
 */
function marksOf(lane, picture) {
  return picture.layers.channels[lane.channel];
}

/**
 * @param {Lane} lane
 * @param {Picture} picture
 */
function causesIn(lane, picture) {
  return Object.entries(marksOf(lane, picture).shares)
    .filter(([state]) => state !== USABLE)
    .map(([state, shares]) => ({ state, shares, colour: picture.layers.colours[state] }));
}

/**
 * The runs of columns that are wholly covered.
 * @param {Float64Array} shares
 */
function* fullRuns(shares) {
  let first = 0;
  for (let column = 0; column <= shares.length; column++) {
    if (shares[column] > 0.999) continue;
    if (column > first) yield [first, column];
    first = column + 1;
  }
}
