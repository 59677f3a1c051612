/** The rows above the signal and above the overview: rate, episodes and abnormal beats. */

import { drawName } from "./axes.js";
import { BEAT_ROW } from "./beats.js";
import {
  clamp,
  colour,
  drawLine,
  drawShares,
  drawTag,
  FONT,
  fillSpan,
  inPlot,
  xOf,
} from "./canvas.js";
import { inWords } from "./format.js";

/** @import { Frame, Picture } from "./types.js" */

// Heights in pixels.
const RATE_ROW = 36;
const EPISODE_ROW = 18;
const THIN_ROW = 13;
export const HEADER = RATE_ROW + EPISODE_ROW + BEAT_ROW;
export const OVERVIEW_HEADER = RATE_ROW + 2 * THIN_ROW;

const RATE_STEP = 20; // beats a minute

/**
 * @param {Frame} frame
 * @param {Picture} picture
 */
export function drawHeader(frame, picture) {
  const beatsTop = frame.top - BEAT_ROW;
  drawRate(frame, picture, 0);
  drawEpisodes(frame, picture, RATE_ROW, beatsTop);
  drawName(frame, picture.layers.beats ? "RR, ms" : "Ectopy", beatsTop + BEAT_ROW / 2, FONT);
  inPlot(frame, () => {
    if (!picture.layers.beats) drawClasses(frame, picture, beatsTop + 2, frame.top - 2);
    frame.pen.textAlign = "left";
    for (const [kind, span] of episodesOf(picture)) {
      const left = Math.max(xOf(frame, span[0]), frame.left);
      const width = Math.min(xOf(frame, span[1]), frame.right) - left;
      if (width > frame.pen.measureText(kind).width + 14) {
        drawTag(frame.pen, inWords(kind), left + 2, RATE_ROW + EPISODE_ROW / 2);
      }
    }
  });
}

/**
 * @param {Frame} frame
 * @param {Picture} picture
 */
export function drawOverviewHeader(frame, picture) {
  const episodesTop = frame.top - 2 * THIN_ROW;
  const classesTop = frame.top - THIN_ROW;
  drawRate(frame, picture, episodesTop - RATE_ROW);
  drawEpisodes(frame, picture, episodesTop, classesTop - 2);
  drawName(frame, "Ectopy", classesTop + THIN_ROW / 2, FONT);
  drawClasses(frame, picture, classesTop, frame.top - 2);
}

/**
 * A tint over the signal, for the episodes in which beats cannot be found.
 * @param {Frame} frame
 * @param {Picture} picture
 */
export function shadeEpisodes(frame, picture) {
  frame.pen.globalAlpha = 0.15;
  for (const kind of ["unreadable", "ventricular_fibrillation"]) {
    const shares = picture.layers.episodeShares[kind];
    const stack = shares ? [{ shares, colour: colour(kind) }] : [];
    drawShares(frame, picture.viewport, stack, frame.top, frame.bottom);
  }
  frame.pen.globalAlpha = 1;
}

/**
 * @param {Frame} frame
 * @param {Picture} picture
 * @param {number} top
 */
function drawRate(frame, picture, top) {
  /** @type {{times: Float64Array, values: Float64Array}} */
  const { times, values } = picture.layers.rate;
  const known = values.filter(Number.isFinite);
  drawName(frame, "Rate", top + RATE_ROW / 2, FONT);
  if (!known.length) return;
  const least = RATE_STEP * Math.floor(Math.min(...known) / RATE_STEP);
  const most = RATE_STEP * (1 + Math.floor(Math.max(...known) / RATE_STEP));
  /** @param {number} rate */
  const toY = (rate) => top + 4 + (RATE_ROW - 8) * clamp((most - rate) / (most - least), 0, 1);
  inPlot(frame, () => {
    frame.pen.strokeStyle = colour("accent");
    frame.pen.lineWidth = 1.25;
    drawLine(frame, times, values, toY);
    frame.pen.textAlign = "right";
    drawTag(frame.pen, `${least}–${most}/min`, frame.right, top + 9);
  });
}

/**
 * Each kind has its share of the row's height. A thin line on top keeps brief ones visible.
 * @param {Frame} frame
 * @param {Picture} picture
 * @param {number} top
 * @param {number} bottom
 */
function drawEpisodes(frame, picture, top, bottom) {
  drawName(frame, "Rhythm", (top + bottom) / 2, FONT);
  frame.pen.fillStyle = colour("grid");
  frame.pen.fillRect(frame.left, top, frame.right - frame.left, bottom - top);
  inPlot(frame, () => {
    for (const [kind, shares] of Object.entries(picture.layers.episodeShares)) {
      drawShares(frame, picture.viewport, [{ shares, colour: colour(kind) }], top, bottom);
    }
    for (const [kind, span] of episodesOf(picture)) {
      frame.pen.fillStyle = colour(kind);
      fillSpan(frame, span, top, top + 2);
    }
  });
}

/**
 * @param {Frame} frame
 * @param {Picture} picture
 * @param {number} top
 * @param {number} bottom
 */
function drawClasses(frame, picture, top, bottom) {
  const stack = Object.entries(picture.layers.classShares).map(([letter, shares]) => ({
    shares,
    colour: colour(`beat-${letter}`),
  }));
  frame.pen.fillStyle = colour("grid");
  frame.pen.fillRect(frame.left, top, frame.right - frame.left, bottom - top);
  drawShares(frame, picture.viewport, stack, top, bottom);
}

/**
 * @param {Picture} picture
 * @returns {Generator<[string, [number, number]]>}
 */
function* episodesOf(picture) {
  for (const [kind, spans] of Object.entries(picture.layers.episodes)) {
    for (const span of spans) yield [kind, span];
  }
}
