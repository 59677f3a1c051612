/** What the pointer does on the signal, and saving, undoing and redoing what it changes. */

import { byId, element, showProblem, typedById } from "./dom.js";

/** @import { Command, Mode } from "./types.js" */

/** A row of buttons, of which one mode is chosen: at first, the first. */
export class Modes {
  /** @param {Mode[]} modes */
  constructor(modes) {
    this.modes = modes;
    this.current = modes[0];
    this.buttons = modes.map((mode, k) => element("button", { id: `mode-${k}` }, mode.label));
    byId("modes").replaceChildren(...this.buttons);
    this.choose(modes[0]);
  }

  /** @returns {Command[]} */
  get commands() {
    return this.modes.map((mode, k) => ({
      id: `mode-${k}`,
      label: `${mode.label}: ${mode.hint}`,
      keys: k === 0 ? [mode.key, "Escape"] : [mode.key],
      run: () => this.choose(mode),
    }));
  }

  /** @param {Mode} mode */
  choose(mode) {
    this.current = mode;
    for (const [k, button] of this.buttons.entries()) {
      button.ariaPressed = String(this.modes[k] === mode);
    }
    byId("signal").classList.toggle("marking", mode !== this.modes[0]);
    byId("mode-hint").textContent = mode === this.modes[0] ? "" : mode.hint;
  }
}

/** The server answers each change with the one that undoes it. Changes are sent in order. */
export class Edits {
  /** @type {object[]} */
  #toUndo = [];
  /** @type {object[]} */
  #toRedo = [];
  #queue = Promise.resolve();
  #undoButton = typedById("undo", HTMLButtonElement);
  #redoButton = typedById("redo", HTMLButtonElement);
  #status = byId("saved");

  /**
   * @param {(change: object) => Promise<{undo: object}>} send
   * @param {() => void} onChanged
   */
  constructor(send, onChanged) {
    this.send = send;
    this.onChanged = onChanged;
  }

  /** @returns {Command[]} */
  get commands() {
    const undo = () => this.#replay(this.#toUndo, this.#toRedo);
    const redo = () => this.#replay(this.#toRedo, this.#toUndo);
    return [
      { id: "undo", label: "Undo", keys: ["Ctrl+z"], run: undo },
      { id: "redo", label: "Redo", keys: ["Ctrl+Shift+z", "Ctrl+y"], run: redo },
    ];
  }

  /** @param {object} change */
  make(change) {
    return this.#inTurn(async () => {
      this.#toUndo.push(await this.#save(change));
      this.#toRedo.length = 0;
    });
  }

  /**
   * @param {object[]} source
   * @param {object[]} opposite
   */
  #replay(source, opposite) {
    return this.#inTurn(async () => {
      const change = source.at(-1);
      if (!change) return;
      opposite.push(await this.#save(change));
      source.pop();
    });
  }

  /** @param {object} change */
  async #save(change) {
    this.#status.textContent = "Saving…";
    const reply = await this.send(change);
    this.#status.textContent = "Saved";
    return reply.undo;
  }

  /** @param {() => Promise<void>} step */
  #inTurn(step) {
    this.#queue = this.#queue
      .then(step)
      .catch((error) => {
        this.#status.textContent = "Not saved";
        showProblem(`That change was not saved. ${error.message}`);
      })
      .then(() => {
        this.#undoButton.disabled = !this.#toUndo.length;
        this.#redoButton.disabled = !this.#toRedo.length;
        this.onChanged();
      });
    return this.#queue;
  }
}
