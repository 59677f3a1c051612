/** The controls above the signal, and the commands that move and scale the view. */

import { byId, element, typedById } from "./dom.js";
import { DAY, formatDuration, formatNumber, formatTime, parseTime } from "./format.js";
import { FILTERS } from "./view.js";

/**
 * @import { SignalPlot } from "./signal.js"
 * @import { Command } from "./types.js"
 * @import { View } from "./view.js"
 */

const SPANS = [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600];
SPANS.push(3 * 3600, 6 * 3600, 12 * 3600, DAY, 3 * DAY, 7 * DAY);

/**
 * @param {SignalPlot} plot
 * @param {() => void} onChanged
 * @returns {Record<string, Command[]>}
 */
export function viewCommands(plot, onChanged) {
  const view = plot.view;
  const duration = view.recording.duration;
  /** @type {(id: string, label: string, keys: string[], change: () => unknown) => Command} */
  const command = (id, label, keys, change) => ({
    id,
    label,
    keys,
    run() {
      change();
      onChanged();
    },
  });
  /** @param {number} pages */
  const pan = (pages) => () => view.moveTo(view.start + pages * view.span);
  const zoomIn = () =>
    view.zoomTo(SPANS.findLast((span) => span < 0.99 * view.span) ?? view.span / 2);
  const zoomOut = () => view.zoomTo(SPANS.find((span) => span > 1.01 * view.span) ?? duration);
  /** @param {"onPaper" | "showsClock"} setting */
  const toggle = (setting) => () => Object.assign(view, { [setting]: !view[setting] });
  return {
    Time: [
      command("page-back", "Page back", ["ArrowLeft", "PageUp"], pan(-1)),
      command("page-on", "Page on", ["ArrowRight", "PageDown"], pan(1)),
      command("step-back", "A tenth back", ["Shift+ArrowLeft"], pan(-0.1)),
      command("step-on", "A tenth on", ["Shift+ArrowRight"], pan(0.1)),
      command("to-start", "To the start", ["Home"], () => view.moveTo(0)),
      command("to-end", "To the end", ["End"], () => view.moveTo(duration)),
      command("zoom-in", "Zoom in", ["+", "="], zoomIn),
      command("zoom-out", "Zoom out", ["-"], zoomOut),
      command("zoom-all", "The whole recording", ["w"], () => view.moveTo(0, duration)),
      command("type-time", "Go to a time", ["g"], () => byId("go-to").focus()),
      command("clock", "Clock or elapsed time", ["t"], toggle("showsClock")),
    ],
    Signal: [
      command("gain-up", "More gain", ["ArrowUp"], () => view.amplify(2)),
      command("gain-down", "Less gain", ["ArrowDown"], () => view.amplify(0.5)),
      command("fit", "Fit each channel to its lane", ["0"], () => plot.fit()),
      command("paper", "ECG paper", ["p"], toggle("onPaper")),
      command("lanes-up", "Scroll the channels up", ["Shift+ArrowUp"], () =>
        plot.scrollByLanes(-4),
      ),
      command("lanes-down", "Scroll them down", ["Shift+ArrowDown"], () => plot.scrollByLanes(4)),
    ],
  };
}

/**
 * Connects the controls that hold a value.
 * @param {View} view
 * @param {() => void} onChanged
 */
export function connectToolbar(view, onChanged) {
  const { channels, clock } = view.recording;
  byId("paper").hidden = !channels.some((channel) => channel.type === "ecg");
  byId("clock").hidden = !clock;
  const spans = typedById("span", HTMLSelectElement);
  spans.addEventListener("change", () => {
    view.zoomTo(Number(spans.value));
    spans.blur();
    onChanged();
  });
  for (const name of FILTERS) {
    const choice = typedById(name, HTMLSelectElement);
    choice.value = String(view.filter[name]);
    choice.addEventListener("change", () => {
      view.filter[name] = Number(choice.value);
      onChanged();
    });
  }
  connectGoTo(view, onChanged);
  connectChannels(view, onChanged);
}

/**
 * Brings the controls up to date with the view.
 * @param {View} view
 */
export function showInToolbar(view) {
  const { duration, channels } = view.recording;
  const spans = new Set([...SPANS.filter((span) => span < duration), view.span, duration]);
  const options = [...spans]
    .toSorted((a, b) => a - b)
    .map((span) => new Option(formatDuration(span), String(span), false, span === view.span));
  if (document.activeElement !== byId("span")) byId("span").replaceChildren(...options);
  typedById("go-to", HTMLInputElement).placeholder = formatTime(view.start, view.clock);
  byId("fit").textContent = view.gain < 1 ? `÷${1 / view.gain}` : `×${formatNumber(view.gain)}`;
  byId("paper").ariaPressed = String(view.onPaper);
  byId("clock").ariaPressed = String(view.showsClock);
  byId("filter-button").classList.toggle(
    "in-use",
    FILTERS.some((name) => view.filter[name]),
  );
  byId("channel-count").textContent = `${view.shownChannels.length}/${channels.length}`;
}

/**
 * @param {View} view
 * @param {() => void} onChanged
 */
function connectGoTo(view, onChanged) {
  const field = typedById("go-to", HTMLInputElement);
  const duration = view.recording.duration;
  field.addEventListener("input", () => field.setCustomValidity(""));
  field.addEventListener("keydown", (event) => {
    if (event.key === "Escape") field.blur();
    if (event.key !== "Enter") return;
    const time = parseTime(field.value, view.clock, { duration, now: view.start });
    if (time === null || !(time >= 0 && time <= duration)) {
      const ends = `${formatTime(0, view.clock)} to ${formatTime(duration, view.clock)}`;
      field.setCustomValidity(`Type a time from ${ends}, or one such as 90 s or 5 min.`);
      field.reportValidity();
      return;
    }
    field.value = "";
    field.blur();
    view.moveTo(time);
    onChanged();
  });
}

/**
 * @param {View} view
 * @param {() => void} onChanged
 */
function connectChannels(view, onChanged) {
  const channels = view.recording.channels;
  const boxes = channels.map(() => element("input", { type: "checkbox" }));
  const tick = () => {
    const shown = new Set(view.shownChannels);
    for (const [number, box] of boxes.entries()) box.checked = shown.has(number);
  };
  /** @param {(number: number) => boolean} isWanted */
  const choose = (isWanted) => {
    const hidden = [...channels.keys()].filter((number) => !isWanted(number));
    if (hidden.length < channels.length) view.hidden = new Set(hidden);
    tick();
    onChanged();
  };
  const rows = channels.map((channel, number) => {
    const about = element("small", {}, `${channel.type}, ${formatNumber(channel.rate, 5)} Hz`);
    const only = element("button", { onclick: () => choose((other) => other === number) }, "only");
    boxes[number].onchange = () => choose((other) => boxes[other].checked);
    return element("li", {}, element("label", {}, boxes[number], channel.name, about), only);
  });
  byId("channel-list").replaceChildren(...rows);
  byId("all-channels").onclick = () => choose(() => true);
  tick();
}
