/** The whole recording in a strip above the signal, with a box around the part on screen. */

import { AXIS_HEIGHT, drawName, drawTimeAxis } from "./axes.js";
import { clamp, colour, FONT, freshPen, inPlot, snap, timeAt, xOf } from "./canvas.js";
import { byId, typedById } from "./dom.js";
import { drawTrace, levelOf } from "./traces.js";

/**
 * @import { SignalPlot } from "./signal.js"
 * @import { Frame, Lane, Picture, Viewport } from "./types.js"
 */

const ALL_LANES = 84; // pixels, shared while each lane stays within its limits
const LEAST_LANE = 5;
const MOST_LANE = 28;
const LEAST_NAMED_LANE = 11;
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
    const count = signal.view.recording.channels.length;
    this.lanesHeight = clamp(
      count * MOST_LANE,
      MOST_LANE,
      ALL_LANES + LEAST_LANE * Math.min(count, 8),
    );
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
    for (const lane of frame.lanes) {
      const trace = picture?.traces[lane.channel];
      frame.pen.fillStyle = colour("grid");
      frame.pen.fillRect(frame.left, lane.top, frame.right - frame.left, lane.bottom - lane.top);
      if (trace) inPlot(frame, () => drawTrace(frame, lane, trace, 0, colour("faint-trace")));
      if (this.lanesHeight / frame.lanes.length >= LEAST_NAMED_LANE - 1) {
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
    const bottom = snap(top + height - (height > LEAST_NAMED_LANE ? 2 : 1));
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
