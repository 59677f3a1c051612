/** biosqi's side panel: the threshold, what is under the pointer, the totals and the labels. */

import { oneAtATime } from "./api.js";
import { clamp } from "./canvas.js";
import { element, numberRow, section, shareMeter, swatch } from "./dom.js";
import { formatDuration, formatNumber, formatShare, inWords } from "./format.js";
import { USABLE } from "./masks.js";

/**
 * @import { Command, Host, Point } from "./types.js"
 * @typedef {{totals: Record<string, number>, bad: string | null}} Summary Seconds in each state.
 * @typedef {{name: string, value: number | null, quality: number | null, reason: string}} Indicator
 */

const THRESHOLD_STEP = 0.05;
const LOW_QUALITY = 0.5;

export class QualityPanel {
  #slider = element("input", { id: "threshold", type: "range", min: "0", max: "1", step: "0.01" });
  #thresholdText = element("output");
  #allChannels = element("input", { id: "label-all", type: "checkbox" });
  #labelsPath = element("p", { className: "quiet" });
  #channels = element("table", { id: "channel-totals" });
  #causes = element("table", { id: "cause-totals" });
  #inspected = element("div", { id: "inspected" });
  /** @type {Record<string, string>} */
  #colours = {};
  /** @type {Point | null} */
  #point = null;

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    this.#slider.ariaLabel = "Threshold";
    this.#slider.oninput = () => this.#setThreshold(this.#slider.valueAsNumber);
    this.#inspected.append(element("p", { className: "quiet" }, "Point at the signal, or tap it."));
    this.element = element(
      "div",
      {},
      section("Threshold", element("div", { id: "slider" }, this.#slider, this.#thresholdText)),
      section("Whole recording", element("div", { id: "totals" }, this.#channels), this.#causes),
      section("Under the pointer", this.#inspected),
      section(
        "Your labels",
        element("label", {}, this.#allChannels, " Label every shown channel at once"),
        this.#labelsPath,
      ),
    );
  }

  /** The user's choice, if they have made one. */
  get threshold() {
    const chosen = Number.parseFloat(this.host.settings.get("threshold") ?? "");
    return Number.isNaN(chosen) ? undefined : clamp(chosen, 0, 1);
  }

  get labelsAllChannels() {
    return this.#allChannels.checked;
  }

  /** @returns {Command[]} */
  get commands() {
    /** @param {number} step */
    const move = (step) => () => this.#setThreshold(this.#slider.valueAsNumber + step);
    const toggle = () => this.#allChannels.click();
    return [
      { id: "laxer", label: "Lower the threshold", keys: ["["], run: move(-THRESHOLD_STEP) },
      { id: "stricter", label: "Raise the threshold", keys: ["]"], run: move(THRESHOLD_STEP) },
      { id: "toggle-all", label: "Label one channel or all", keys: ["a"], run: toggle },
    ];
  }

  /**
   * @param {{summaries: Record<number, Summary>, threshold: number, labelsPath: string,
   *   colours: Record<string, string>}} overview
   */
  showTotals({ summaries, threshold, labelsPath, colours }) {
    this.#colours = { ...colours, [USABLE]: "var(--usable)" };
    this.#showThreshold(this.threshold ?? threshold);
    this.#labelsPath.textContent = `Saved as you make them, for biosqi fit, in ${labelsPath}`;
    const rows = this.host.recording.channels.map(({ name }, k) => channelRow(name, summaries[k]));
    this.#channels.replaceChildren(...rows);

    /** @type {Record<string, number>} */
    const seconds = {};
    for (const [state, own] of Object.values(summaries).flatMap((one) =>
      Object.entries(one.totals),
    )) {
      seconds[state] = (seconds[state] ?? 0) + own;
    }
    const all = sum(Object.values(seconds));
    const states = Object.entries(seconds).toSorted(([, a], [, b]) => b - a);
    this.#causes.replaceChildren(
      ...states.map(([state, own]) =>
        numberRow(this.#named(state), formatDuration(own), formatShare(own / all)),
      ),
    );
    if (this.#point) this.#showPoint();
  }

  /** @param {Point} point */
  inspect(point) {
    this.#point = point;
    this.#showPoint();
  }

  #showPoint = oneAtATime(async () => {
    if (!this.#point) return;
    const { channel, time } = this.#point;
    const details = await this.host.ask("details", { channel, time });
    const name = element("b", {}, `${this.host.recording.channels[channel].name} `);
    if (!details.window) {
      this.#inspected.replaceChildren(element("p", {}, name, "was not judged."));
      return;
    }
    const [start, stop] = details.window.map((/** @type {number} */ end) =>
      this.host.formatTime(end),
    );
    const verdict = `score ${details.score.toFixed(2)}, ${inWords(details.windowState)}`;
    const headings = numberRow(["Indicator"], "Value", "Quality");
    headings.className = "quiet";
    this.#inspected.replaceChildren(
      element("p", {}, name, ...this.#named(details.state)),
      element("p", { className: "quiet" }, `Window ${start}–${stop}: ${verdict}`),
      element("table", {}, headings, ...details.indicators.map(indicatorRow)),
    );
  });

  /** @param {string} state */
  #named(state) {
    return [swatch(this.#colours[state]), inWords(state)];
  }

  /** @param {number} threshold */
  #setThreshold(threshold) {
    this.#showThreshold(threshold);
    this.host.settings.set("threshold", this.#slider.value);
    this.host.refresh();
  }

  /** @param {number} threshold */
  #showThreshold(threshold) {
    this.#slider.valueAsNumber = threshold;
    this.#thresholdText.value = this.#slider.valueAsNumber.toFixed(2);
  }
}

/**
 * @param {string} name
 * @param {Summary | undefined} summary
 */
function channelRow(name, summary) {
  if (!summary) return numberRow([name], element("small", {}, "too slow to judge"));
  const value = (summary.totals[USABLE] ?? 0) / sum(Object.values(summary.totals));
  const warning = element("small", { className: "low" }, summary.bad ? ` bad: ${summary.bad}` : "");
  return numberRow([name, warning], shareMeter(value));
}

/** @param {Indicator} indicator */
function indicatorRow({ name, value, quality, reason }) {
  if (value === null || quality === null) {
    return Object.assign(numberRow([inWords(name)], "–", "–"), {
      className: "quiet",
      title: reason,
    });
  }
  const row = numberRow([inWords(name)], formatNumber(value, 2), quality.toFixed(2));
  row.classList.toggle("low", quality < LOW_QUALITY);
  return row;
}

/** @param {number[]} values */
function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}
