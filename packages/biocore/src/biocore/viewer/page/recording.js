/** The screen of one recording: it asks the server for what is in view, and keeps it drawn. */

import { ask, oneAtATime, pause } from "./api.js";
import { byId, element, section } from "./dom.js";
import { Edits, Modes } from "./editing.js";
import { formatDay, formatDuration, formatTime } from "./format.js";
import { OverviewPlot } from "./overview.js";
import { followOverview, SignalPointer } from "./pointer.js";
import { SignalPlot } from "./signal.js";
import { connectToolbar, showInToolbar, viewCommands } from "./toolbar.js";
import { View } from "./view.js";

/** @import { Command, Host, Layers, Mode, Picture, Recording, Viewport } from "./types.js" */

const STATUS_EVERY_MS = 150;
const ADDRESS_AFTER_MS = 120; // browsers limit how often the address may change
const SLOW_TYPES = ["resp", "aux", "eda"];

/** @implements {Host} */
export class RecordingScreen {
  #isDrawDue = false;
  #addressTimer = 0;
  #overviewAskedFor = "";
  // A picture is out of date from a change until the answer to a later question is drawn.
  #isSignalStale = true;
  #isOverviewStale = true;
  #isSignalAwaited = false;

  /**
   * @param {Recording} recording
   * @param {URLSearchParams} address
   * @param {(host: Host) => Layers} makeLayers
   * @param {AbortSignal} closing Aborts when another screen takes its place.
   */
  constructor(recording, address, makeLayers, closing) {
    this.recording = recording;
    this.closing = closing;
    this.view = new View(recording, address, usualSpan(recording));
    this.settings = this.view.settings;
    this.layers = makeLayers(this);
    byId("layers-panel").append(this.layers.panel);
    if (!address.has("paper")) this.view.onPaper = this.layers.startsOnPaper;
    this.signal = new SignalPlot(this.view, this.layers);
    this.overview = new OverviewPlot(this.signal);
    this.edits = new Edits(
      (change) => this.ask("edit", { change }),
      () => this.refresh(),
    );
    /** @type {Mode} */
    const move = {
      label: "Move",
      hint: "drag to pan",
      key: "m",
      click: (point) => this.layers.onClick?.(point),
    };
    this.modes = new Modes([move, ...this.layers.modes]);
  }

  /** @returns {Record<string, Command[]>} */
  get commands() {
    /** @param {boolean} forward */
    const step = (forward) => () => this.goToFinding(forward);
    return {
      ...viewCommands(this.signal, () => this.#moved()),
      Findings: [
        { id: "next-finding", label: "Next finding", keys: ["."], run: step(true) },
        { id: "last-finding", label: "Previous finding", keys: [","], run: step(false) },
      ],
      Labelling: [...this.modes.commands, ...this.layers.commands, ...this.edits.commands],
    };
  }

  async start() {
    const moved = () => this.#moved();
    byId("about-file").textContent = describe(this.recording);
    if (this.recording.warnings.length) {
      const notes = this.recording.warnings.map((text) => element("p", {}, text));
      byId("panel").append(section("About this file", ...notes));
    }
    connectToolbar(this.view, moved);
    new SignalPointer(this.signal, () => this.modes.current, moved);
    followOverview(this.overview, moved);
    this.signal.scroller.addEventListener("scroll", moved);
    this.signal.measure();
    await this.#fetchSignal(); // the signal comes first: the rest would slow it down
    if (this.closing.aborted) return;
    const resizing = new ResizeObserver(() => this.#resized());
    resizing.observe(this.signal.scroller);
    this.closing.addEventListener("abort", () => resizing.disconnect());
    await this.#awaitAnalysis(false);
  }

  shownChannels() {
    return this.view.shownChannels;
  }

  /**
   * @param {string} question
   * @param {object} [query]
   */
  ask(question, query = {}) {
    return ask(question, { file: this.view.file, ...this.layers.query(), ...query });
  }

  /** @param {object} change */
  edit(change) {
    return this.edits.make(change);
  }

  analyseAgain() {
    return this.#awaitAnalysis(true);
  }

  /** @param {number} seconds */
  formatTime(seconds, decimals = 0) {
    return formatTime(seconds, this.view.clock, decimals);
  }

  /** @param {boolean} forward */
  async goToFinding(forward) {
    const { view, signal } = this;
    const last = signal.finding?.[0];
    const isStillInView = last !== undefined && last >= view.start && last <= view.stop;
    const time = isStillInView ? last : view.start - 1e-6;
    const { span } = await this.ask("finding", { time, forward, channels: view.shownChannels });
    if (this.closing.aborted) return false;
    byId("finding-note").textContent = span ? "" : `No ${forward ? "later" : "earlier"} finding`;
    if (!span) return false;
    const [start, stop] = span;
    signal.finding = span;
    view.centreOn(start + Math.min(stop - start, 0.6 * view.span) / 2);
    this.layers.onFinding?.(span);
    this.#moved();
    return true;
  }

  refresh() {
    this.#overviewAskedFor = "";
    this.#moved();
  }

  redraw() {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    requestAnimationFrame(() => {
      this.#isDrawDue = false;
      if (!this.closing.aborted) this.#drawSignal();
    });
  }

  /** Draws at once, as a change of theme and the printer need. */
  drawAll() {
    this.overview.draw();
    this.#drawSignal();
  }

  #drawSignal() {
    this.signal.draw();
    this.overview.placeBox();
    showInToolbar(this.view);
    this.signal.canvas.ariaBusy = String(this.#isSignalStale || this.#isSignalAwaited);
  }

  #resized() {
    if (matchMedia("print").matches) return;
    this.signal.measure();
    this.overview.draw();
    this.#moved();
  }

  #moved() {
    if (this.closing.aborted) return;
    this.#isSignalStale = true;
    this.signal.canvas.ariaBusy = "true";
    this.redraw();
    this.#fetchSignal();
    const wanted = JSON.stringify([this.overview.viewport, this.view.showsClock]);
    if (wanted !== this.#overviewAskedFor) {
      this.#isOverviewStale = true;
      this.overview.canvas.ariaBusy = "true";
      this.#fetchOverview();
    }
    this.#overviewAskedFor = wanted;
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => {
      if (!this.closing.aborted) history.replaceState(null, "", `#${this.view.toAddress()}`);
    }, ADDRESS_AFTER_MS);
  }

  #fetchSignal = oneAtATime(async () => {
    this.#isSignalStale = false;
    this.#isSignalAwaited = true;
    const picture = await this.#picture("view", this.signal.viewport);
    this.#isSignalAwaited = !picture.isComplete;
    if (this.closing.aborted) return;
    const hasLostLayers = this.signal.picture?.layers && !picture.layers;
    this.signal.picture = picture;
    this.redraw();
    if (!picture.isComplete) this.#fetchSignal();
    if (hasLostLayers) this.#awaitAnalysis(false); // other tabs have opened other files
  });

  #fetchOverview = oneAtATime(async () => {
    this.#isOverviewStale = false;
    const picture = await this.#picture("overview", this.overview.viewport);
    if (this.closing.aborted) return;
    this.overview.picture = picture;
    this.overview.draw();
    this.overview.canvas.ariaBusy = String(this.#isOverviewStale || !picture.isComplete);
    if (picture.layers) this.layers.onOverview(picture);
    if (!picture.isComplete) this.#fetchOverview();
  });

  /**
   * @param {string} question
   * @param {Viewport} viewport
   * @returns {Promise<Picture>}
   */
  async #picture(question, viewport) {
    return { ...(await this.ask(question, { ...viewport, filter: this.view.filter })), viewport };
  }

  /** @param {boolean} again */
  async #awaitAnalysis(again) {
    let status = await this.ask("status", { again });
    while (!this.closing.aborted) {
      showAnalysis(status);
      if (!status.isWaiting) break;
      await pause(STATUS_EVERY_MS);
      if (!this.closing.aborted) status = await this.ask("status");
    }
    this.refresh();
  }
}

/**
 * Ten seconds, as on a page of ECG or EEG, but less on a phone and more of slow signals.
 * @param {Recording} recording
 */
function usualSpan(recording) {
  if (recording.channels.every((channel) => SLOW_TYPES.includes(channel.type))) return 120;
  return innerWidth < 600 ? 5 : 10;
}

/** @param {Recording} recording */
function describe({ duration, channels, clock }) {
  const count = `${channels.length} channel${channels.length === 1 ? "" : "s"}`;
  const day = clock?.hasDate ? `${formatDay(0, clock)} ` : "";
  return `${formatDuration(duration)} · ${count}${clock ? ` · from ${day}${formatTime(0, clock)}` : ""}`;
}

/** @param {{isWaiting: boolean, progress: number, failure: string | null}} status */
function showAnalysis({ isWaiting, progress, failure }) {
  const isReady = !isWaiting && !failure;
  byId("analysis").hidden = isReady;
  byId("panel").ariaBusy = String(isWaiting);
  byId("analysis-text").textContent = failure ? `No verdicts: ${failure}` : "Analysing…";
  byId("analysis-progress").hidden = !isWaiting;
  byId("analysis-progress").setAttribute("value", String(progress));
  byId("layers-panel").hidden = !isReady;
  byId("verdict-tools").toggleAttribute("disabled", !isReady);
}
