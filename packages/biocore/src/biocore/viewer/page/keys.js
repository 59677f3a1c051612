/** The keys, the buttons that do the same, and the list of them on the page. */

import { byId, element } from "./dom.js";

/** @import { Command } from "./types.js" */

/** @type {Record<string, string>} */
const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

/**
 * Makes the commands work until `signal` aborts, and lists them under their groups' titles.
 * @param {Record<string, Command[]>} groups
 * @param {AbortSignal} signal
 */
export function useCommands(groups, signal) {
  const commands = Object.values(groups).flat();
  for (const command of commands) {
    const button = document.getElementById(command.id);
    if (!button) continue;
    button.addEventListener("click", () => command.run(), { signal });
    button.title = `${command.label} (${nameOf(command.keys[0])})`;
    button.ariaLabel = command.label;
  }
  addEventListener("keydown", (event) => runFor(event, commands), { signal });
  const lists = Object.entries(groups).filter(([, own]) => own.length);
  byId("key-list").replaceChildren(...lists.map(([title, own]) => listOf(title, own)));
}

/**
 * @param {KeyboardEvent} event
 * @param {Command[]} commands
 */
function runFor(event, commands) {
  if (event.altKey || belongsToControl(event) || document.querySelector("dialog[open]")) return;
  const isCharacter = event.key.length === 1;
  const hasControl = event.ctrlKey || event.metaKey;
  // Shift is part of typing a character such as + or ?, so it counts only with other keys.
  const hasShift = event.shiftKey && (hasControl || !isCharacter);
  const key = isCharacter ? event.key.toLowerCase() : event.key;
  const pressed = `${hasControl ? "Ctrl+" : ""}${hasShift ? "Shift+" : ""}${key}`;
  const command = commands.find((candidate) => candidate.keys.includes(pressed));
  if (!command) return;
  event.preventDefault();
  command.run();
}

/** @param {KeyboardEvent} event */
function belongsToControl({ target, key }) {
  if (key === "Escape") return Boolean(document.querySelector(":popover-open"));
  if (target instanceof HTMLSelectElement) return key === "ArrowUp" || key === "ArrowDown";
  if (!(target instanceof HTMLInputElement) || target.type === "checkbox") return false;
  return target.type !== "range" || key.startsWith("Arrow");
}

/** @param {string} key */
function nameOf(key) {
  return key
    .replace(/Arrow\w+|Escape/, (name) => KEY_NAMES[name])
    .replace(/\b[a-z]$/, (letter) => letter.toUpperCase());
}

/**
 * @param {string} title
 * @param {Command[]} commands
 */
function listOf(title, commands) {
  const entries = commands.flatMap((command) => [
    element("dt", {}, ...command.keys.map((key) => element("kbd", {}, nameOf(key)))),
    element("dd", {}, command.label),
  ]);
  return element("section", {}, element("h3", {}, title), element("dl", {}, ...entries));
}
