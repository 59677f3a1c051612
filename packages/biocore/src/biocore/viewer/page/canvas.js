/** What every picture needs: a sharp canvas, the theme's colours, positions and text. */

import { byId } from "./dom.js";

/** @import { Frame, Lane, Viewport } from "./types.js" */

export const FONT = "11px system-ui, sans-serif";
export const BOLD_FONT = `600 ${FONT}`;

/** @type {Map<string, string>} */
const colours = new Map();

/**
 * A colour of theme.css, as the current theme has it.
 * @param {string} name
 */
export function colour(name) {
  const probe = byId("colour-probe");
  if (!colours.has(name)) {
    probe.style.color = `var(--${name})`;
    colours.set(name, getComputedStyle(probe).color);
  }
  return colours.get(name) ?? "";
}

export function forgetColours() {
  colours.clear();
}

/**
 * Clears a canvas at the screen's resolution, and returns a pen that counts in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function freshPen(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("This browser cannot draw on a canvas.");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = FONT;
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  return pen;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

/**
 * @param {Frame} frame
 * @param {number} time
 */
export function xOf(frame, time) {
  const share = (time - frame.start) / (frame.stop - frame.start);
  return frame.left + share * (frame.right - frame.left);
}

/**
 * @param {Frame} frame
 * @param {number} x
 */
export function timeAt(frame, x) {
  const share = (x - frame.left) / (frame.right - frame.left);
  return frame.start + share * (frame.stop - frame.start);
}

/**
 * @param {Lane} lane
 * @param {number} value
 */
export function yOf(lane, value) {
  return (lane.top + lane.traceBottom) / 2 - (value - lane.centre) * lane.pixelsPerUnit;
}

/**
 * @param {Lane} lane
 * @param {number} y
 */
export function valueAt(lane, y) {
  return lane.centre + ((lane.top + lane.traceBottom) / 2 - y) / lane.pixelsPerUnit;
}

/**
 * The nearest edge between the screen's own pixels.
 * @param {number} position
 */
export function snap(position) {
  return Math.round(position * devicePixelRatio) / devicePixelRatio;
}

/**
 * Runs `draw` with the pen kept between the plot's sides, and restores the pen's settings.
 * @param {Frame} frame
 * @param {() => void} draw
 */
export function inPlot(frame, draw, top = 0, bottom = frame.bottom) {
  frame.pen.save();
  frame.pen.beginPath();
  frame.pen.rect(frame.left, top, frame.right - frame.left, bottom - top);
  frame.pen.clip();
  draw();
  frame.pen.restore();
}

/**
 * Fills the time from `start` to `stop`, at least one pixel wide.
 * @param {Frame} frame
 * @param {[number, number]} span
 * @param {number} top
 * @param {number} bottom
 */
export function fillSpan(frame, [start, stop], top, bottom) {
  const left = snap(Math.max(xOf(frame, start), frame.left - 2));
  const right = snap(Math.min(xOf(frame, stop), frame.right + 2));
  if (stop < frame.start || start > frame.stop) return;
  frame.pen.fillRect(left, top, Math.max(right - left, 1), bottom - top);
}

/**
 * Writes text on a patch of the background, so that it can be read over a trace.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x Its left edge, or its right one if the pen aligns right.
 * @param {number} y Its middle.
 */
export function drawTag(pen, text, x, y) {
  const width = pen.measureText(text).width + 8;
  const left = pen.textAlign === "right" ? x - width : x;
  pen.save();
  pen.globalAlpha = 0.88;
  pen.fillStyle = colour("surface");
  pen.beginPath();
  pen.roundRect(left, y - 8, width, 16, 3);
  pen.fill();
  pen.globalAlpha = 1;
  pen.fillStyle = colour("text");
  pen.textAlign = "left";
  pen.fillText(text, left + 4, y + 0.5);
  pen.restore();
}

/**
 * Stacks each column's shares from the bottom up, so that every colour's area is its total.
 * @param {Frame} frame
 * @param {Viewport} viewport That of the columns.
 * @param {{shares: Float64Array, colour: string}[]} stack
 * @param {number} top
 * @param {number} bottom
 */
export function drawShares(frame, viewport, stack, top, bottom) {
  const left = xOf(frame, viewport.start);
  const columnWidth = (xOf(frame, viewport.stop) - left) / viewport.width;
  const filled = new Float64Array(viewport.width);
  for (const layer of stack) {
    frame.pen.fillStyle = layer.colour;
    layer.shares.forEach((share, column) => {
      if (share === 0) return;
      filled[column] += share;
      const x = snap(left + column * columnWidth);
      const width = snap(left + (column + 1) * columnWidth) - x;
      const y = bottom - filled[column] * (bottom - top);
      frame.pen.fillRect(x, y, width, share * (bottom - top));
    });
  }
}

/**
 * Joins points with a line that lifts where a value is missing. A lone point is a dot.
 * @param {Frame} frame
 * @param {Float64Array} times
 * @param {Float64Array} values
 * @param {(value: number) => number} toY
 */
export function drawLine(frame, times, values, toY) {
  const pen = frame.pen;
  pen.lineCap = "round";
  pen.beginPath();
  values.forEach((value, i) => {
    if (Number.isNaN(value)) return;
    const x = xOf(frame, times[i]);
    if (i === 0 || Number.isNaN(values[i - 1])) pen.moveTo(x - 0.01, toY(value));
    pen.lineTo(x, toY(value));
  });
  pen.stroke();
}
