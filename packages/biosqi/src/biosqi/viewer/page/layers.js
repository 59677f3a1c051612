/**
 * biosqi's part of the viewer: masks, scores and labelling.
 * The server shows this folder and biocore's page folder as one, so most imports come from there.
 */

import { start } from "./app.js";
import { colour, fillSpan, inPlot } from "./canvas.js";
import { drawLabels, drawMask, drawOverviewLane, drawScores, nameStretches } from "./masks.js";
import { QualityPanel } from "./panel.js";

/** @import { Frame, Host, Layers, Mode, Picture, Point } from "./types.js" */

/** @implements {Layers} */
class QualityLayers {
  startsOnPaper = false;
  header = 0;
  overviewHeader = 0;
  laneFooter = 0.2;
  /** @type {{span: [number, number], channels: number[]} | null} What is being dragged over. */
  #stroke = null;

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    this.side = new QualityPanel(host);
    this.panel = this.side.element;
    this.commands = this.side.commands;
    this.modes = [
      this.#labelling("Unusable", "x", "unusable", "drag over what cannot be used"),
      this.#labelling("Usable", "u", "usable", "drag over what can be used"),
      this.#labelling("Erase", "e", null, "drag over labels to remove them"),
    ];
  }

  query() {
    return { threshold: this.side.threshold };
  }

  /**
   * @param {Frame} frame
   * @param {Picture} picture
   */
  drawUnder(frame, picture) {
    inPlot(frame, () => {
      for (const lane of lanesOf(frame, picture)) {
        drawMask(frame, lane, picture);
        drawScores(frame, lane, picture);
      }
    });
  }

  /**
   * @param {Frame} frame
   * @param {Picture} picture
   */
  drawOver(frame, picture) {
    inPlot(frame, () => {
      for (const lane of lanesOf(frame, picture)) {
        nameStretches(frame, lane, picture);
        drawLabels(frame, lane, picture);
      }
      frame.pen.fillStyle = colour("accent");
      frame.pen.globalAlpha = 0.25;
      for (const lane of frame.lanes) {
        if (this.#stroke?.channels.includes(lane.channel)) {
          fillSpan(frame, this.#stroke.span, lane.top, lane.bottom);
        }
      }
    });
  }

  /**
   * @param {Frame} frame
   * @param {Picture} picture
   */
  drawOverview(frame, picture) {
    for (const lane of lanesOf(frame, picture)) drawOverviewLane(frame, lane, picture);
  }

  /** @param {Picture} overview */
  onOverview(overview) {
    this.side.showTotals(overview.layers);
  }

  /** @param {Point} point */
  onPointer(point) {
    this.side.inspect(point);
  }

  /**
   * @param {string} name
   * @param {string} key
   * @param {string | null} label
   * @param {string} hint
   * @returns {Mode}
   */
  #labelling(name, key, label, hint) {
    /** @type {Mode["drag"]} */
    const drag = (from, to, isDone) => {
      const start = Math.min(from.time, to.time);
      const stop = Math.max(from.time, to.time);
      const channels = this.#channelsBetween(from.channel, to.channel);
      this.#stroke = isDone ? null : { span: [start, stop], channels };
      this.host.redraw();
      if (isDone && stop > start) this.host.edit({ start, stop, channels, label });
    };
    return { label: name, key, hint, drag };
  }

  /**
   * @param {number} one
   * @param {number} other
   */
  #channelsBetween(one, other) {
    const shown = this.host.shownChannels();
    if (this.side.labelsAllChannels) return shown;
    return shown.filter((k) => k >= Math.min(one, other) && k <= Math.max(one, other));
  }
}

/**
 * The lanes that a picture covers. Just after a scroll, it may lack some.
 * @param {Frame} frame
 * @param {Picture} picture
 */
function lanesOf(frame, picture) {
  return frame.lanes.filter((lane) => lane.channel in picture.layers.channels);
}

start((host) => new QualityLayers(host));
