/** Drawing single beats: their classes, the intervals between them and their waves. */

import { BOLD_FONT, colour, FONT, fillSpan, snap, xOf } from "./canvas.js";

/**
 * @import { Frame } from "./types.js"
 * @typedef {{sample: number, time: number, class: string, shape: number}} Beat
 * @typedef {Record<string, {onsets: Float64Array, offsets: Float64Array}>} Waves Seconds, by wave.
 */

/** @type {Record<string, string>} */
export const CLASS_NAMES = {
  N: "normal",
  S: "supraventricular",
  V: "ventricular",
  F: "fusion",
  Q: "paced or unknown",
};
export const BEAT_ROW = 20; // pixels

const LEAST_ROOM_FOR_LETTERS = 13;
const LEAST_ROOM_FOR_INTERVALS = 46;
const MOST_SECONDS_WITH_WAVES = 32;

/**
 * @param {Frame} frame
 * @param {Beat[]} beats
 */
export function drawBeats(frame, beats) {
  const pen = frame.pen;
  const y = frame.top - BEAT_ROW / 2;
  const hasLetters = (frame.right - frame.left) / beats.length >= LEAST_ROOM_FOR_LETTERS;
  pen.textAlign = "center";
  beats.forEach((beat, k) => {
    const x = snap(xOf(frame, beat.time));
    const isNormal = beat.class === "N";
    pen.fillStyle = colour(isNormal ? "quiet" : `beat-${beat.class}`);
    if (!isNormal) {
      pen.beginPath();
      pen.roundRect(x - 7, y - 8, 14, 15, 3);
      pen.fill();
      pen.fillStyle = colour("surface");
    }
    pen.font = BOLD_FONT;
    if (hasLetters || !isNormal) pen.fillText(beat.class, x, y);
    else pen.fillRect(x, y - 3, 1, 6);

    const next = beats.at(k + 1);
    if (!next || xOf(frame, next.time) - x < LEAST_ROOM_FOR_INTERVALS) return;
    pen.font = FONT;
    pen.fillStyle = colour("quiet");
    const milliseconds = Math.round(1000 * (next.time - beat.time));
    pen.fillText(String(milliseconds), (x + xOf(frame, next.time)) / 2, y);
  });
}

/**
 * Each wave is a band through all the leads, named at its top. A lone boundary is a line.
 * @param {Frame} frame
 * @param {Waves} waves
 */
export function drawWaves(frame, waves) {
  if (frame.stop - frame.start > MOST_SECONDS_WITH_WAVES) return;
  const pen = frame.pen;
  pen.textAlign = "center";
  for (const [name, { onsets, offsets }] of Object.entries(waves)) {
    pen.fillStyle = colour(`wave-${name}`);
    onsets.forEach((onset, k) => {
      const ends = [onset, offsets[k]].filter(Number.isFinite);
      if (!ends.length) return;
      /** @type {[number, number]} */
      const span = [Math.min(...ends), Math.max(...ends)];
      pen.globalAlpha = ends.length === 2 ? 0.07 : 0.3;
      fillSpan(frame, span, frame.top, frame.bottom);
      pen.globalAlpha = 1;
      fillSpan(frame, span, frame.top, frame.top + 3);
      const [left, right] = span.map((time) => xOf(frame, time));
      if (right - left >= pen.measureText(name).width) {
        pen.fillText(name, (left + right) / 2, frame.top + 12);
      }
    });
  }
}

/**
 * @param {Frame} frame
 * @param {Beat[]} beats
 */
export function drawSelection(frame, beats) {
  const pen = frame.pen;
  const half = Math.max(10, xOf(frame, frame.start + 0.12) - frame.left);
  const top = frame.top - BEAT_ROW;
  pen.fillStyle = colour("accent");
  for (const beat of beats) {
    const left = xOf(frame, beat.time) - half;
    pen.globalAlpha = 0.2;
    pen.fillRect(left, top, 2 * half, frame.bottom - top);
    pen.globalAlpha = 1;
    pen.fillRect(left, top - 1, 2 * half, 2);
  }
}
