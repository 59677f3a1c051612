/** Drawing one channel's signal, and finding its level. */

import { clamp, colour, drawLine, snap, xOf, yOf } from "./canvas.js";

/** @import { Channel, Frame, Lane, Trace } from "./types.js" */

const LEAST_SPACING_OF_DOTS = 7; // pixels between samples
const SECONDS_PER_PIECE = 2; // holds a whole heartbeat
const MOST_PIECES = 9;

/**
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {Trace} trace
 * @param {number} reach How many pixels it may run over into the next lanes.
 */
export function drawTrace(frame, lane, trace, reach = 0, ink = colour("trace")) {
  const pen = frame.pen;
  const highest = Math.max(lane.top - reach, frame.top) + 1;
  const lowest = Math.min(lane.traceBottom + reach, frame.bottom) - 1;
  /** @param {number} value */
  const toY = (value) => clamp(yOf(lane, value), highest, lowest);
  pen.fillStyle = ink;
  pen.strokeStyle = ink;
  pen.lineWidth = 1.15;
  if (trace.high) {
    drawColumns(frame, trace.times, trace.low.map(toY), trace.high.map(toY));
    return;
  }
  drawLine(frame, trace.times, trace.low, toY);
  if (xOf(frame, trace.times[1]) - xOf(frame, trace.times[0]) >= LEAST_SPACING_OF_DOTS) {
    trace.low.forEach((value, i) => {
      pen.beginPath();
      pen.arc(xOf(frame, trace.times[i]), toY(value), 2.2, 0, 2 * Math.PI);
      pen.fill();
    });
  }
}

/**
 * Each column runs from its lowest to its highest sample, and on to touch the one before.
 * @param {Frame} frame
 * @param {Float64Array} times
 * @param {Float64Array} bottoms
 * @param {Float64Array} tops
 */
function drawColumns(frame, times, bottoms, tops) {
  const pixel = 1 / devicePixelRatio;
  times.forEach((time, i) => {
    if (Number.isNaN(tops[i])) return;
    const before = i > 0 && !Number.isNaN(tops[i - 1]) ? i - 1 : i;
    const top = Math.min(tops[i], bottoms[before]) - 0.55;
    const bottom = Math.max(bottoms[i], tops[before]) + 0.55;
    const left = Math.min(snap(xOf(frame, time)), frame.right - pixel);
    const right = snap(xOf(frame, times[i + 1] ?? time));
    frame.pen.fillRect(
      time > frame.stop ? right : left,
      top,
      Math.max(right - left, pixel),
      bottom - top,
    );
  });
}

/**
 * The middle and the height of a trace: medians over pieces, which one artifact does not move.
 * @param {Trace | undefined} trace
 */
export function levelOf(trace, mostPieces = MOST_PIECES) {
  if (!trace?.times.length) return { centre: 0, size: 0 };
  const count = trace.times.length;
  const seconds = trace.times[count - 1] - trace.times[0];
  const pieces = clamp(Math.floor(seconds / SECONDS_PER_PIECE), 1, mostPieces);
  const centres = [];
  const sizes = [];
  for (let k = 0; k < pieces; k++) {
    const first = Math.floor((k * count) / pieces);
    const last = Math.floor(((k + 1) * count) / pieces);
    const low = Math.min(...known(trace.low.subarray(first, last)));
    const high = Math.max(...known((trace.high ?? trace.low).subarray(first, last)));
    if (low > high) continue;
    centres.push(low / 2 + high / 2);
    sizes.push(high - low);
  }
  return { centre: median(centres), size: median(sizes) };
}

/**
 * The size to which each channel is scaled. EEG channels share one, so that an odd one stands out.
 * @param {Channel[]} channels
 */
export function usualSizes(channels) {
  return channels.map(({ type, unit, usualSize }) => {
    if (type !== "eeg") return usualSize;
    const alike = channels.filter((other) => other.type === type && other.unit === unit);
    return median(alike.map((other) => other.usualSize));
  });
}

/**
 * The last of the sorted `times` that is at most `time`, or -1.
 * @param {Float64Array} times
 * @param {number} time
 */
export function indexAt(times, time) {
  return times.findLastIndex((start) => start <= time);
}

/** @param {Float64Array} values */
function known(values) {
  return values.filter((value) => !Number.isNaN(value));
}

/** @param {number[]} values */
export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0;
}
