/** What is being looked at, and how. The page's address holds all of it. */

import { clamp } from "./canvas.js";

/** @import { Recording } from "./types.js" */

export const FILTERS = /** @type {const} */ (["highpass", "lowpass", "notch"]);

const OWN_KEYS = ["file", "start", "span", "gain", "hide", "paper", "clock", ...FILTERS];
const FEWEST_SAMPLES = 10;
const MOST_GAIN = 1024;

export class View {
  /**
   * @param {Recording} recording
   * @param {URLSearchParams} address
   * @param {number} usualSpan Seconds, if the address gives none.
   */
  constructor(recording, address, usualSpan) {
    /** @param {string} key */
    const number = (key) =>
      Number.isFinite(Number(address.get(key))) ? Number(address.get(key)) : 0;
    this.recording = recording;
    this.file = address.get("file") ?? "";
    this.start = 0;
    this.span = usualSpan;
    this.gain = 1;
    this.hidden = new Set(address.get("hide")?.split(".").map(Number));
    this.filter = {
      highpass: number("highpass"),
      lowpass: number("lowpass"),
      notch: number("notch"),
    };
    this.onPaper = address.get("paper") === "1";
    this.showsClock = address.get("clock") === "1";
    /** The tool's own settings. */
    this.settings = new URLSearchParams([...address].filter(([key]) => !OWN_KEYS.includes(key)));
    this.moveTo(number("start"), number("span") || usualSpan);
    this.amplify(number("gain") || 1);
  }

  get stop() {
    return this.start + this.span;
  }

  get clock() {
    return this.showsClock ? this.recording.clock : null;
  }

  get shownChannels() {
    const all = [...this.recording.channels.keys()];
    const shown = all.filter((channel) => !this.hidden.has(channel));
    return shown.length ? shown : all;
  }

  /**
   * Shows `span` seconds from `start`, or the nearest stretch that the recording has.
   * @param {number} start
   */
  moveTo(start, span = this.span) {
    const { duration, channels } = this.recording;
    const highestRate = channels.reduce((most, channel) => Math.max(most, channel.rate), 0);
    this.span = Math.min(Math.max(span, FEWEST_SAMPLES / highestRate), duration);
    this.start = clamp(start, 0, duration - this.span);
  }

  /** @param {number} time */
  centreOn(time) {
    this.moveTo(time - this.span / 2);
  }

  /**
   * Changes the span, keeping the time `anchor` where it is on the screen.
   * @param {number} span
   */
  zoomTo(span, anchor = this.start + this.span / 2) {
    const share = (anchor - this.start) / this.span;
    this.moveTo(this.start, span);
    this.moveTo(anchor - share * this.span);
  }

  /** @param {number} factor */
  amplify(factor) {
    this.gain = clamp(this.gain * factor, 1 / MOST_GAIN, MOST_GAIN);
  }

  toAddress() {
    const address = new URLSearchParams({
      file: this.file,
      start: String(Number(this.start.toFixed(4))),
      span: String(Number(this.span.toPrecision(7))),
      paper: this.onPaper ? "1" : "0",
    });
    if (this.showsClock) address.set("clock", "1");
    if (this.gain !== 1) address.set("gain", String(this.gain));
    if (this.hidden.size) address.set("hide", [...this.hidden].join("."));
    for (const name of FILTERS) {
      if (this.filter[name]) address.set(name, String(this.filter[name]));
    }
    return new URLSearchParams([...address, ...this.settings]);
  }
}
