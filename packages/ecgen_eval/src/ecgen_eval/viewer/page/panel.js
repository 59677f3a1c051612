/** ecgen-eval's side panel: the selection and its corrections, the totals and the shapes. */

import { oneAtATime } from "./api.js";
import { CLASS_NAMES } from "./beats.js";
import { element, numberRow, section, swatch } from "./dom.js";
import { formatDuration, formatShare, inWords } from "./format.js";
import { classBadge, shapeCard, sizeOf } from "./shapes.js";

/**
 * @import { Beat } from "./beats.js"
 * @import { Group } from "./shapes.js"
 * @import { Command, Host } from "./types.js"
 */

/**
 * @typedef {object} Totals
 * @property {Record<string, number>} classCounts
 * @property {Record<string, {count: number, seconds: number}>} episodeTotals
 * @property {number | null} meanRate
 * @property {string | null} problem
 * @property {string} labelsPath
 * @property {boolean} isEdited Since it was measured.
 */

export class RhythmPanel {
  /** @type {Beat | null} */
  beat = null;
  /** @type {number | null} If it is set, corrections apply to every beat of this shape. */
  shape = null;
  /** @type {Group[]} */
  #groups = [];
  #selected = element("p", { id: "selected" });
  #wholeShape = element("button", { id: "whole-shape" }, "Select all of this shape");
  #corrections = element("fieldset", { id: "corrections" });
  #totals = element("div", { id: "totals" });
  #sought = element("select", { id: "sought" });
  #shapes = element("div", { id: "shapes" }, element("small", {}, "Drawing…"));
  #waves = element("input", { id: "waves", type: "checkbox", checked: true });
  #labelsPath = element("p", { className: "quiet" });
  #stale = element("p", { className: "quiet" }, "Waves and episodes are from before your changes.");

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    const letters = Object.keys(CLASS_NAMES).map((letter) =>
      element("button", { id: `class-${letter}` }, letter),
    );
    const remove = element("button", { id: "remove" }, "Remove");
    const again = element("button", { id: "again" }, "Measure again");
    const choices = element("div", { className: "group" }, ...letters, remove);
    this.#corrections.append(choices, this.#wholeShape);
    this.#waves.onchange = () => host.redraw();
    this.#sought.onchange = () => this.select(null, null);
    this.element = element(
      "div",
      {},
      section("Selection", this.#selected, this.#corrections),
      section(
        "Whole recording",
        this.#totals,
        element("label", { id: "findings" }, "Findings", this.#sought),
        element("label", {}, this.#waves, " Show wave boundaries"),
      ),
      section("Beats by shape", this.#shapes),
      section("Your corrections", this.#labelsPath, this.#stale, again),
    );
    this.#showSelection();
  }

  get showsWaves() {
    return this.#waves.checked;
  }

  /** What "next finding" steps through. */
  get sought() {
    return { sought: this.#sought.value, shape: this.shape };
  }

  /** @returns {Command[]} */
  get commands() {
    const relabel = Object.entries(CLASS_NAMES).map(([letter, name]) => ({
      id: `class-${letter}`,
      label: `Call the selection ${name}`,
      keys: [letter.toLowerCase()],
      run: () => this.#correct(letter),
    }));
    const remove = () => this.#correct(null);
    const widen = () =>
      this.beat && this.beat.shape >= 0 && this.select(this.beat, this.beat.shape);
    const measure = () => {
      this.select(null, null);
      return this.host.analyseAgain();
    };
    return [
      ...relabel,
      { id: "remove", label: "Remove the selection", keys: ["Delete", "Backspace"], run: remove },
      { id: "whole-shape", label: "Select all of this shape", keys: ["h"], run: widen },
      { id: "toggle-waves", label: "Wave boundaries", keys: ["b"], run: () => this.#waves.click() },
      { id: "again", label: "Measure again at your beats", keys: ["r"], run: measure },
    ];
  }

  /** @param {Beat} beat */
  isSelected(beat) {
    return this.shape === null ? beat.sample === this.beat?.sample : beat.shape === this.shape;
  }

  /**
   * @param {Beat | null} beat
   * @param {number | null} shape
   */
  select(beat, shape) {
    this.beat = beat;
    this.shape = shape;
    this.#showSelection();
    this.host.redraw();
  }

  /** @param {Beat} beat */
  showBeat(beat) {
    if (beat === this.beat) return;
    this.beat = beat;
    this.#showSelection();
  }

  /** @param {Totals} totals */
  showTotals({ classCounts, episodeTotals, meanRate, problem, labelsPath, isEdited }) {
    const all = Object.values(classCounts).reduce((sum, count) => sum + count);
    const present = Object.entries(classCounts).filter(([, count]) => count);
    const classes = present.map(([letter, count]) =>
      numberRow(
        [classBadge(letter), CLASS_NAMES[letter]],
        count.toLocaleString("en"),
        formatShare(count / all),
      ),
    );
    const episodes = Object.entries(episodeTotals).map(([kind, { count, seconds }]) =>
      numberRow([swatch(`var(--${kind})`), inWords(kind)], `${count}×`, formatDuration(seconds)),
    );
    const rate = meanRate ? `, mean rate ${Math.round(meanRate)}/min` : "";
    this.#totals.replaceChildren(
      element("p", {}, problem ?? `${all.toLocaleString("en")} beats${rate}`),
      element("table", {}, ...classes, ...episodes),
    );
    const chosen = this.#sought.value;
    /** @type {(text: string, value: string) => HTMLOptionElement} */
    const option = (text, value) => new Option(text, value, false, value === chosen);
    this.#sought.replaceChildren(
      option("all that is abnormal", ""),
      ...present.map(([letter]) => option(`${letter} beats`, letter)),
      ...Object.keys(episodeTotals).map((kind) => option(inWords(kind), kind)),
    );
    this.#labelsPath.textContent = `Saved as you make them, for from_annotations, in ${labelsPath}`;
    this.#stale.hidden = !isEdited;
    this.#loadShapes();
  }

  #loadShapes = oneAtATime(async () => {
    this.#groups = (await this.host.ask("details")).groups;
    const cards = this.#groups.map((group) => {
      const card = shapeCard(group, this.#groups[0]);
      card.onclick = () => this.#chooseShape(group.shape);
      return card;
    });
    this.#shapes.replaceChildren(...cards);
    this.#showSelection();
  });

  /** @param {number} shape */
  async #chooseShape(shape) {
    const wasChosen = shape === this.shape;
    this.select(null, wasChosen ? null : shape);
    if (wasChosen) return;
    if (!(await this.host.goToFinding(true))) await this.host.goToFinding(false);
  }

  /** @param {string | null} letter Null removes the selection. */
  #correct(letter) {
    const target =
      this.shape === null ? this.beat && { sample: this.beat.sample } : { shape: this.shape };
    if (!target) return;
    if (letter === null) this.select(null, null);
    this.host.edit({ ...target, class: letter });
  }

  #showSelection() {
    const { beat, shape } = this;
    const group = this.#groups.find((candidate) => candidate.shape === shape);
    if (group) {
      this.#selected.replaceChildren(
        `All ${sizeOf(group).toLocaleString("en")} beats of one shape`,
      );
    } else if (beat) {
      const time = this.host.formatTime(beat.time, 3);
      this.#selected.replaceChildren(classBadge(beat.class), `Beat at ${time}`);
    } else {
      this.#selected.replaceChildren(
        element("small", {}, "Click a beat or a shape to correct it."),
      );
    }
    this.#corrections.disabled = !beat && !group;
    this.#wholeShape.disabled = !beat || beat.shape < 0 || Boolean(group);
    for (const [k, card] of [...this.#shapes.querySelectorAll("button")].entries()) {
      card.ariaPressed = String(this.#groups[k] === group);
    }
  }
}
