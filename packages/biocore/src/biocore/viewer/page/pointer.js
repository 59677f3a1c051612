/** Mouse, wheel and touch on the two pictures, and the time and value under the pointer. */

import { clamp, xOf } from "./canvas.js";
import { byId } from "./dom.js";
import { formatDay, formatNumber, formatTime } from "./format.js";
import { indexAt } from "./traces.js";

/**
 * @import { OverviewPlot } from "./overview.js"
 * @import { SignalPlot } from "./signal.js"
 * @import { Mode, Point } from "./types.js"
 */

const LEAST_DRAG = 4; // pixels; less is a click
const ZOOM_PER_WHEEL_PIXEL = 0.004;

export class SignalPointer {
  /** @type {Map<number, number>} Where each finger or button that is down is, from the left. */
  #fingers = new Map();
  /** @type {{x: number, y: number, point: Point, isDrag: boolean} | null} */
  #press = null;

  /**
   * @param {SignalPlot} plot
   * @param {() => Mode} mode
   * @param {() => void} onMoved Called when the view has changed.
   */
  constructor(plot, mode, onMoved) {
    this.plot = plot;
    this.mode = mode;
    this.onMoved = onMoved;
    plot.canvas.addEventListener("pointerdown", (event) => this.#down(event));
    plot.canvas.addEventListener("pointermove", (event) => this.#move(event));
    plot.canvas.addEventListener("pointerup", (event) => this.#up(event));
    plot.canvas.addEventListener("pointercancel", (event) => this.#fingers.delete(event.pointerId));
    plot.canvas.addEventListener("pointerleave", hideCursor);
    plot.canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const point = this.plot.pointAt(event.offsetX, event.offsetY);
    if (!point || event.button !== 0) return;
    this.plot.canvas.setPointerCapture(event.pointerId);
    this.#fingers.set(event.pointerId, event.offsetX);
    const isOnlyFinger = this.#fingers.size === 1;
    this.#press = isOnlyFinger
      ? { x: event.offsetX, y: event.offsetY, point, isDrag: false }
      : null;
    this.#read(point);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const point = this.plot.pointAt(event.offsetX, event.offsetY);
    if (!point) return;
    this.#read(point);
    const before = this.#fingers.get(event.pointerId);
    if (before === undefined) return;
    const other = [...this.#fingers].find(([id]) => id !== event.pointerId);
    const press = this.#press;
    if (other) {
      this.#pinch(other[1], before, event.offsetX);
    } else if (press) {
      press.isDrag ||= Math.hypot(event.offsetX - press.x, event.offsetY - press.y) >= LEAST_DRAG;
      if (!press.isDrag) return;
      const drag = this.mode().drag;
      if (drag) drag(press.point, point, false);
      else this.#pan(before - event.offsetX);
    }
    this.#fingers.set(event.pointerId, event.offsetX);
  }

  /** @param {PointerEvent} event */
  #up(event) {
    const point = this.plot.pointAt(event.offsetX, event.offsetY);
    const press = this.#press;
    this.#fingers.delete(event.pointerId);
    this.#press = null;
    if (!press || !point) return;
    if (press.isDrag) this.mode().drag?.(press.point, point, true);
    else this.mode().click?.(point);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    const { view, channels } = this.plot;
    const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const hasMoreLanes = channels.length < view.shownChannels.length;
    if (hasMoreLanes && !isSideways && !event.ctrlKey) return;
    event.preventDefault();
    if (isSideways) {
      this.#pan(event.deltaX || event.deltaY);
      return;
    }
    const factor = Math.exp(ZOOM_PER_WHEEL_PIXEL * clamp(event.deltaY, -150, 150));
    view.zoomTo(view.span * factor, this.#timeAt(event.offsetX));
    this.onMoved();
  }

  /** @param {number} pixels */
  #pan(pixels) {
    const view = this.plot.view;
    view.moveTo(view.start + (pixels / this.plot.plotWidth) * view.span);
    this.onMoved();
  }

  /**
   * Keeps the signal under both fingers while one of them moves.
   * @param {number} still
   * @param {number} before
   * @param {number} after
   */
  #pinch(still, before, after) {
    const view = this.plot.view;
    const factor = Math.max(Math.abs(before - still), 10) / Math.max(Math.abs(after - still), 10);
    view.zoomTo(view.span * factor, this.#timeAt(still));
    this.onMoved();
  }

  /**
   * By the view, which may have moved since it was drawn.
   * @param {number} x
   */
  #timeAt(x) {
    const { view, left, plotWidth } = this.plot;
    return view.start + clamp((x - left) / plotWidth, 0, 1) * view.span;
  }

  /** @param {Point} point */
  #read(point) {
    const { view, frame, layers, picture } = this.plot;
    if (!frame) return;
    showTime(this.plot, point.time, 3);
    byId("pointer-value").textContent = describeValue(this.plot, point);
    byId("cursor").hidden = false;
    byId("cursor").style.left = `${xOf(frame, point.time)}px`;
    byId("cursor-time").textContent = formatTime(point.time, view.clock, view.span < 600 ? 3 : 0);
    byId("cursor").classList.toggle("at-right", xOf(frame, point.time) > frame.right - 50);
    if (picture?.layers) layers.onPointer?.(point);
  }
}

/**
 * A press or a drag on the overview brings that time to the middle of the signal.
 * @param {OverviewPlot} overview
 * @param {() => void} onMoved
 */
export function followOverview(overview, onMoved) {
  /** @param {PointerEvent} event */
  const follow = (event) => {
    const time = overview.timeAt(event.offsetX);
    showTime(overview.signal, time, 0);
    byId("pointer-value").textContent = "";
    if (event.buttons !== 1) return;
    overview.canvas.setPointerCapture(event.pointerId);
    overview.signal.view.centreOn(time);
    onMoved();
  };
  overview.canvas.addEventListener("pointerdown", follow);
  overview.canvas.addEventListener("pointermove", follow);
}

function hideCursor() {
  byId("cursor").hidden = true;
}

/**
 * @param {SignalPlot} plot
 * @param {number} time
 * @param {number} decimals
 */
function showTime(plot, time, decimals) {
  const clock = plot.view.recording.clock;
  const onClock = clock ? ` (${formatDay(time, clock)} ${formatTime(time, clock, decimals)})` : "";
  byId("pointer-time").textContent = formatTime(time, null, decimals) + onClock;
}

/**
 * The sample nearest to a point, or the range of the samples in its column.
 * @param {SignalPlot} plot
 * @param {Point} point
 */
function describeValue(plot, point) {
  const channel = plot.view.recording.channels[point.channel];
  const trace = plot.picture?.traces[point.channel];
  if (!trace) return "";
  const i = indexAt(trace.times, trace.high ? point.time : point.time + 0.5 / channel.rate);
  if (!Number.isFinite(trace.low[i])) return `${channel.name}: no sample`;
  const upTo = trace.high ? ` to ${formatNumber(trace.high[i], 4)}` : "";
  return `${channel.name}: ${formatNumber(trace.low[i], 4)}${upTo} ${channel.unit}`;
}
