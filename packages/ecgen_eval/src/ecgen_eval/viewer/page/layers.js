/**
 * ecgen-eval's part of the viewer: beats, waves, episodes, calipers and corrections.
 * The server shows this folder and biocore's page folder as one, so most imports come from there.
 */

import { start } from "./app.js";
import { drawBeats, drawSelection, drawWaves } from "./beats.js";
import { drawCalipers } from "./calipers.js";
import { inPlot, xOf } from "./canvas.js";
import { RhythmPanel } from "./panel.js";
import {
  drawHeader,
  drawOverviewHeader,
  HEADER,
  OVERVIEW_HEADER,
  shadeEpisodes,
} from "./trends.js";

/**
 * @import { Beat } from "./beats.js"
 * @import { Frame, Host, Layers, Mode, Picture, Point } from "./types.js"
 */

const CLICK_REACH = 24; // pixels from a beat

/** @implements {Layers} */
class RhythmLayers {
  startsOnPaper = true;
  header = HEADER;
  overviewHeader = OVERVIEW_HEADER;
  laneFooter = 0;
  /** @type {[Point, Point] | null} */
  #calipers = null;
  /** @type {{frame: Frame, beats: Beat[]} | null} What was last drawn. */
  #drawn = null;
  /** @type {number | null} The time of a beat to select once it is on screen. */
  #awaited = null;

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    this.side = new RhythmPanel(host);
    this.panel = this.side.element;
    this.commands = this.side.commands;
    /** @type {Mode[]} */
    this.modes = [
      {
        label: "Calipers",
        key: "c",
        hint: "drag to measure, click to clear",
        drag: (from, to) => this.#measure([from, to]),
        click: () => this.#measure(null),
      },
      {
        label: "Add beat",
        key: "a",
        hint: "click a beat that was missed",
        click: ({ time, channel }) => host.edit({ time, channel, class: "N" }),
      },
    ];
  }

  query() {
    return this.side.sought;
  }

  /**
   * @param {Frame} frame
   * @param {Picture} picture
   */
  drawUnder(frame, picture) {
    /** @type {Beat[]} */
    const beats = picture.layers.beats ?? [];
    this.#drawn = { frame, beats };
    this.#followSelection(beats);
    inPlot(frame, () => {
      shadeEpisodes(frame, picture);
      if (this.side.showsWaves) drawWaves(frame, picture.layers.waves);
      drawSelection(
        frame,
        beats.filter((beat) => this.side.isSelected(beat)),
      );
    });
  }

  /**
   * @param {Frame} frame
   * @param {Picture} picture
   */
  drawOver(frame, picture) {
    drawHeader(frame, picture);
    inPlot(frame, () => {
      drawBeats(frame, picture.layers.beats ?? []);
      if (this.#calipers) drawCalipers(frame, this.#calipers, this.host.recording.channels);
    });
  }

  /**
   * @param {Frame} frame
   * @param {Picture} picture
   */
  drawOverview(frame, picture) {
    drawOverviewHeader(frame, picture);
  }

  /** @param {Picture} overview */
  onOverview(overview) {
    this.side.showTotals(overview.layers);
  }

  /** @param {Point} point */
  onClick(point) {
    if (!this.#drawn) return;
    const { frame, beats } = this.#drawn;
    /** @param {Beat} beat */
    const distance = (beat) => Math.abs(xOf(frame, beat.time) - xOf(frame, point.time));
    const near = beats.filter((beat) => distance(beat) <= CLICK_REACH);
    this.side.select(near.toSorted((a, b) => distance(a) - distance(b))[0] ?? null, null);
  }

  /** @param {[number, number]} span */
  onFinding([start, stop]) {
    this.#awaited = start === stop ? start : null;
  }

  /**
   * Selects a beat that was stepped to, and keeps the panel's copy of a beat up to date.
   * @param {Beat[]} beats
   */
  #followSelection(beats) {
    const awaited = beats.find((beat) => beat.time === this.#awaited);
    if (awaited) this.#awaited = null;
    const current = awaited ?? beats.find((beat) => beat.sample === this.side.beat?.sample);
    if (current) this.side.showBeat(current);
  }

  /** @param {[Point, Point] | null} ends */
  #measure(ends) {
    this.#calipers = ends;
    this.host.redraw();
  }
}

start((host) => new RhythmLayers(host));
