/** The whole recording in a strip above the signal, with a box around the part on screen. */

import { AXIS_HEIGHT, drawName, drawTimeAxis } from "./axes.js";
import { clamp, colour, FONT, freshPen, inPlot, snap, timeAt, xOf } from "./canvas.js";
import { byId, typedById } from "./dom.js";
import { drawTrace, levelOf } from "./traces.js";

/**
 * @import { SignalPlot } from "./signal.js"
 * @import { Frame, Lane, Picture, Viewport } from "./types.js"
 */

// Heights in pixels.
const ALL_LANES = 112;
const STRIP_LANES = 28; // a short recording needs its room for the signal
const MOST_LANE = 28;
const LEAST_NAMED_LANE = 11;
const LONGEST_STRIP = 15; // seconds
const LEAST_BOX = 5;

export class OverviewPlot {
  canvas = typedById("overview", HTMLCanvasElement);
  /** @type {Picture | null} */
  picture = null;
  /** @type {Frame | null} */
  frame = null;

  /** @param {SignalPlot} signal Whose channels and margins it shares. */
  constructor(signal) {
    this.signal = signal;
    // A fixed height, or the signal's height and the number of lanes would chase each other.
    const { channels, duration } = signal.view.recording;
    const most = duration <= LONGEST_STRIP ? STRIP_LANES : ALL_LANES;
    this.lanesHeight = Math.min(channels.length * MOST_LANE, most);
    this.height = 6 + signal.layers.overviewHeader + this.lanesHeight + AXIS_HEIGHT;
    byId("whole").style.setProperty("--height", `${this.height}px`);
  }

  /** @returns {Viewport} */
  get viewport() {
    return { ...this.signal.viewport, start: 0, stop: this.signal.view.recording.duration };
  }

  /** @param {number} x */
  timeAt(x) {
    return this.frame ? clamp(timeAt(this.frame, x), 0, this.frame.stop) : 0;
  }

  draw() {
    const { view, layers } = this.signal;
    const picture = this.picture;
    const frame = this.#newFrame();
    this.frame = frame;
    const nameEvery = Math.ceil((LEAST_NAMED_LANE * frame.lanes.length) / this.lanesHeight);
    for (const [k, lane] of frame.lanes.entries()) {
      const trace = picture?.traces[lane.channel];
      frame.pen.fillStyle = colour("grid");
      frame.pen.fillRect(frame.left, lane.top, frame.right - frame.left, lane.bottom - lane.top);
      if (trace) inPlot(frame, () => drawTrace(frame, lane, trace, 0, colour("faint-trace")));
      if (k % nameEvery === Math.floor(nameEvery / 2)) {
        const name = view.recording.channels[lane.channel].name;
        drawName(frame, name, (lane.top + lane.bottom) / 2, FONT);
      }
    }
    if (picture?.layers) layers.drawOverview(frame, picture);
    drawTimeAxis(frame, view.clock);
    this.placeBox();
  }

  placeBox() {
    if (!this.frame) return;
    const { view, width } = this.signal;
    const left = xOf(this.frame, view.start);
    const right = xOf(this.frame, view.stop);
    const boxWidth = Math.max(right - left, LEAST_BOX);
    const box = byId("on-screen").style;
    box.left = `${(100 * ((left + right) / 2 - boxWidth / 2)) / width}%`;
    box.width = `${(100 * boxWidth) / width}%`;
  }

  /** @returns {Frame} */
  #newFrame() {
    const { signal, height, lanesHeight } = this;
    const bottom = height - AXIS_HEIGHT;
    const top = bottom - lanesHeight;
    const channels = signal.channels;
    const laneHeight = lanesHeight / channels.length;
    this.canvas.style.setProperty("--width", `${signal.width}px`);
    return {
      pen: freshPen(this.canvas, signal.width, height),
      left: signal.left,
      right: signal.left + signal.plotWidth,
      top,
      bottom,
      start: 0,
      stop: signal.view.recording.duration,
      lanes: channels.map((channel, k) => this.#lane(channel, top + k * laneHeight, laneHeight)),
    };
  }

  /**
   * @param {number} channel
   * @param {number} top
   * @param {number} height
   * @returns {Lane}
   */
  #lane(channel, top, height) {
    const level = levelOf(this.picture?.traces[channel]);
    const bottom = snap(top + height - Math.min(height / 8, 2));
    return {
      channel,
      top: snap(top),
      traceBottom: bottom,
      bottom,
      centre: level.centre,
      pixelsPerUnit: (0.8 * height) / (level.size || 1),
    };
  }
}
