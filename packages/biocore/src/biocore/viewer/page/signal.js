/** The main picture: a lane for each channel that fits, and a scroll bar for the rest. */

import {
  AXIS_HEIGHT,
  drawLaneAxis,
  drawScaleBar,
  drawTimeAxis,
  marginFor,
  ticksOf,
} from "./axes.js";
import { clamp, colour, fillSpan, freshPen, inPlot, snap, timeAt, valueAt, xOf } from "./canvas.js";
import { byId, typedById } from "./dom.js";
import { choosePaper, describePaper, drawPaper } from "./paper.js";
import { drawTrace, levelOf, usualSizes } from "./traces.js";

/**
 * @import { Paper } from "./paper.js"
 * @import { Frame, Lane, Layers, Picture, Point, Viewport } from "./types.js"
 * @import { View } from "./view.js"
 */

export const RIGHT_MARGIN = 10;
const LEAST_LANE = 34; // pixels
const MOST_FOOTER = 36;
const USUAL_FILL = 0.6; // of a lane, by a signal of its usual size
const SLOW_TYPES = ["aux", "eda"]; // have no usual size, so they are fitted to each view

export class SignalPlot {
  canvas = typedById("signal", HTMLCanvasElement);
  scroller = byId("lanes");
  width = this.scroller.clientWidth;
  height = this.scroller.clientHeight;
  /** @type {Picture | null} */
  picture = null;
  /** @type {Frame | null} As it was last drawn. */
  frame = null;
  /** @type {[number, number] | null} The finding that the user stepped to. */
  finding = null;

  /**
   * @param {View} view
   * @param {Layers} layers
   */
  constructor(view, layers) {
    this.view = view;
    this.layers = layers;
    this.sizes = usualSizes(view.recording.channels);
  }

  get left() {
    return marginFor(this.view.recording.channels, this.width);
  }

  get plotWidth() {
    return Math.max(this.width - this.left - RIGHT_MARGIN, 1);
  }

  /** The chosen channels that the scroll bar has on screen. */
  get channels() {
    const shown = this.view.shownChannels;
    const room = this.height - this.layers.header - AXIS_HEIGHT;
    const count = clamp(Math.floor(room / LEAST_LANE), 1, shown.length);
    const first = clamp(Math.round(this.scroller.scrollTop / LEAST_LANE), 0, shown.length - count);
    return shown.slice(first, first + count);
  }

  /** @returns {Viewport} */
  get viewport() {
    const width = Math.ceil(this.plotWidth * devicePixelRatio);
    return { start: this.view.start, stop: this.view.stop, width, channels: this.channels };
  }

  measure() {
    this.width = this.scroller.clientWidth;
    this.height = this.scroller.clientHeight;
  }

  /** @param {number} count */
  scrollByLanes(count) {
    this.scroller.scrollTop += count * LEAST_LANE;
  }

  /** Scales every channel on screen to what it now shows. */
  fit() {
    for (const channel of this.channels) {
      const size = levelOf(this.picture?.traces[channel], 1).size;
      if (size) this.sizes[channel] = size * (USUAL_FILL / 0.9);
    }
    this.view.gain = 1;
    this.view.onPaper = false;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Point | null}
   */
  pointAt(x, y) {
    if (!this.frame) return null;
    const lanes = this.frame.lanes;
    const lane = lanes.find((candidate) => y < candidate.bottom) ?? lanes[lanes.length - 1];
    const time = clamp(timeAt(this.frame, x), this.frame.start, this.frame.stop);
    return { time, channel: lane.channel, value: valueAt(lane, y) };
  }

  draw() {
    const { view, layers, picture } = this;
    const paper = this.#paper();
    const frame = this.#newFrame(paper);
    this.frame = frame;
    inPlot(frame, () => this.#drawBackground(frame, paper));
    if (picture?.layers) layers.drawUnder(frame, picture);
    inPlot(frame, () => {
      for (const lane of frame.lanes) {
        const trace = picture?.traces[lane.channel];
        const reach = paper && this.#isLead(lane.channel) ? lane.bottom - lane.top : 0;
        if (trace) drawTrace(frame, lane, trace, reach);
      }
    });
    this.#drawScales(frame);
    if (picture?.layers) layers.drawOver(frame, picture);
    drawTimeAxis(frame, view.clock);
    frame.pen.fillStyle = colour("accent");
    if (this.finding) inPlot(frame, () => this.#markFinding(frame));

    const hasVoltage = view.recording.channels.some((channel) => channel.millivolts);
    byId("paper-scale").textContent = paper ? describePaper(paper, hasVoltage) : "";
  }

  /** @param {number} channel */
  #isLead(channel) {
    return this.view.recording.channels[channel].type === "ecg";
  }

  #paper() {
    if (!this.view.onPaper) return null;
    const shown = this.view.shownChannels.map((channel) => this.view.recording.channels[channel]);
    const laneHeight = (this.height - this.layers.header - AXIS_HEIGHT) / this.channels.length;
    return choosePaper(shown, this.plotWidth / this.view.span, laneHeight, this.view.gain);
  }

  /**
   * @param {Paper | null} paper
   * @returns {Frame}
   */
  #newFrame(paper) {
    const channels = this.channels;
    const offScreen = this.view.shownChannels.length - channels.length;
    byId("more-lanes").style.height = `${offScreen * LEAST_LANE}px`;
    const top = this.layers.header;
    const bottom = this.height - AXIS_HEIGHT;
    const laneHeight = (bottom - top) / channels.length;
    return {
      pen: freshPen(this.canvas, this.width, this.height),
      left: this.left,
      right: this.left + this.plotWidth,
      top,
      bottom,
      start: this.view.start,
      stop: this.view.stop,
      lanes: channels.map((channel, k) =>
        this.#lane(channel, top + k * laneHeight, laneHeight, paper),
      ),
    };
  }

  /**
   * @param {number} channel
   * @param {number} top
   * @param {number} height
   * @param {Paper | null} paper
   * @returns {Lane}
   */
  #lane(channel, top, height, paper) {
    const { type, millivolts } = this.view.recording.channels[channel];
    const isSlow = SLOW_TYPES.includes(type);
    const level = levelOf(this.picture?.traces[channel], isSlow ? 1 : undefined);
    const size = Math.max(this.sizes[channel], isSlow ? level.size : 0);
    const traceHeight = height - Math.min(this.layers.laneFooter * height, MOST_FOOTER);
    const pixelsPerUnit =
      paper && type === "ecg" && millivolts
        ? millivolts * paper.mmPerMillivolt * paper.pixelsPerMm
        : (this.view.gain * USUAL_FILL * traceHeight) / size;
    return {
      channel,
      top: snap(top),
      traceBottom: snap(top + traceHeight),
      bottom: snap(top + height),
      centre: level.centre,
      pixelsPerUnit,
    };
  }

  /**
   * @param {Frame} frame
   * @param {Paper | null} paper
   */
  #drawBackground(frame, paper) {
    const pen = frame.pen;
    pen.fillStyle = colour("grid");
    for (const { time } of ticksOf(frame, this.view.clock)) {
      pen.fillRect(snap(xOf(frame, time)), frame.top, 1, frame.bottom - frame.top);
    }
    for (const lane of frame.lanes) {
      if (paper && this.#isLead(lane.channel)) {
        drawPaper(frame, paper, lane.top, lane.traceBottom);
      } else {
        pen.fillStyle = colour("line");
        pen.fillRect(frame.left, lane.bottom - 1, frame.right - frame.left, 1);
      }
    }
  }

  /**
   * Neighbouring lanes of one scale share a bar, which stands in the last of them.
   * @param {Frame} frame
   */
  #drawScales(frame) {
    const channels = this.view.recording.channels;
    for (const [k, lane] of frame.lanes.entries()) {
      const next = frame.lanes.at(k + 1);
      const isShared =
        next?.pixelsPerUnit === lane.pixelsPerUnit &&
        channels[next.channel].unit === channels[lane.channel].unit;
      drawLaneAxis(frame, lane, channels[lane.channel]);
      if (!isShared) drawScaleBar(frame, lane, channels[lane.channel]);
    }
  }

  /** @param {Frame} frame */
  #markFinding(frame) {
    if (!this.finding) return;
    const [start, stop] = this.finding;
    const margin = timeAt(frame, frame.left + 4) - frame.start; // a single beat has no length
    fillSpan(frame, [start - margin, stop + margin], frame.bottom - 4, frame.bottom);
  }
}
