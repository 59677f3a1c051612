/** Times, zooming and sorting in the report. It is written into the page after format.js. */

import { formatDay, formatTime, inWords, timeTicks } from "./format.js";

/** @import { Clock } from "./types.js" */

const WIDTH = 100_000; // of every picture, as in drawing.py
const LEAST_ZOOM_DRAG = 6; // pixels
const clockChoice = /** @type {HTMLInputElement} */ (document.getElementById("clock"));
const pointerNote = /** @type {HTMLElement} */ (document.getElementById("pointer"));
const selection = /** @type {HTMLElement} */ (document.getElementById("selection"));

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * @param {HTMLElement} file Its row or its section.
 * @returns {Clock | null}
 */
function clockOf(file) {
  return JSON.parse(file.dataset.clock ?? "null");
}

/**
 * The seconds that a zoomed section or an example shows, or else the whole file.
 * @param {HTMLElement} holder
 */
function stretchOf({ dataset }) {
  return { start: Number(dataset.start ?? 0), stop: Number(dataset.stop ?? dataset.duration) };
}

/**
 * @param {Element} picture
 * @param {number} x From the window's left edge.
 */
function timeAt(picture, x) {
  const holder = /** @type {HTMLElement} */ (picture.closest("[data-stop], [data-duration]"));
  const { start, stop } = stretchOf(holder);
  const box = picture.getBoundingClientRect();
  return start + Math.max(0, Math.min((x - box.left) / box.width, 1)) * (stop - start);
}

/** @param {HTMLElement} section */
function showTimes(section) {
  const ownClock = clockOf(section);
  const clock = clockChoice.checked ? ownClock : null;
  const { start, stop } = stretchOf(section);
  const ticks = timeTicks(start, stop, Math.min(innerWidth / 100, 7), clock);
  for (const axis of all(section, ".axis")) {
    axis.replaceChildren();
    for (const { time, text } of ticks) {
      const tick = axis.appendChild(document.createElement("span"));
      const share = (time - start) / (stop - start);
      tick.textContent = text;
      tick.style.setProperty("--at", `${100 * share}%`);
      tick.className = share < 0.06 ? "first" : share > 0.94 ? "last" : "";
    }
  }
  for (const figure of all(section, "figure")) {
    const shown = stretchOf(figure);
    const [when] = all(figure, ".when");
    when.textContent = `${formatTime(shown.start, clock)} to ${formatTime(shown.stop, clock)}`;
  }
  if (ownClock) {
    const day = ownClock.hasDate ? `${formatDay(0, ownClock)} ` : "";
    all(section, ".began")[0].textContent = `, from ${day}${formatTime(0, ownClock)}`;
  }
}

/**
 * @param {HTMLElement} section
 * @param {number} start
 * @param {number} stop
 */
function zoom(section, start, stop) {
  const unitsPerSecond = WIDTH / Number(section.dataset.duration);
  Object.assign(section.dataset, { start, stop });
  for (const picture of section.querySelectorAll(".lane svg")) {
    const box = /** @type {SVGSVGElement} */ (picture).viewBox.baseVal;
    box.x = start * unitsPerSecond;
    box.width = (stop - start) * unitsPerSecond;
  }
  showTimes(section);
}

/**
 * @param {HTMLElement} section
 * @param {HTMLElement} lane
 */
function zoomOnDrag(section, lane) {
  /** @type {number | null} */
  let pressedAt = null;
  lane.onpointerdown = (event) => {
    pressedAt = event.clientX;
    lane.setPointerCapture(event.pointerId);
  };
  lane.onpointermove = (event) => {
    if (pressedAt === null) return;
    const { top, height } = lane.getBoundingClientRect();
    const left = Math.min(pressedAt, event.clientX);
    const width = Math.abs(event.clientX - pressedAt);
    selection.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
    selection.hidden = false;
  };
  lane.onpointerup = (event) => {
    if (pressedAt === null || Math.abs(event.clientX - pressedAt) < LEAST_ZOOM_DRAG) return;
    const times = [timeAt(lane, pressedAt), timeAt(lane, event.clientX)];
    if (times[0] !== times[1]) zoom(section, Math.min(...times), Math.max(...times));
  };
  lane.onlostpointercapture = () => {
    pressedAt = null;
    selection.hidden = true;
  };
  lane.ondblclick = () => zoom(section, 0, Number(section.dataset.duration));
}

/** @param {PointerEvent} event */
function showPointer(event) {
  const target = /** @type {Element} */ (event.target);
  const picture = target.closest("svg, .lane");
  const file = /** @type {HTMLElement | null} */ (target.closest("[data-duration]"));
  pointerNote.hidden = !picture;
  if (!picture || !file) return;
  const time = timeAt(picture, event.clientX);
  const clock = clockOf(file);
  const decimals = timeAt(picture, Infinity) - timeAt(picture, -Infinity) < 600 ? 1 : 0;
  const parts = [formatTime(time, null, decimals)];
  if (clock) parts.push(`${formatDay(time, clock)} ${formatTime(time, clock, decimals)}`);
  if (target.matches(".bar path")) parts.push(inWords(target.classList[0]));
  pointerNote.textContent = parts.join(" · ");
  const room = document.documentElement.clientWidth - pointerNote.offsetWidth - 4;
  pointerNote.style.left = `${Math.min(event.clientX + 12, room)}px`;
  pointerNote.style.top = `${event.clientY - 34}px`;
}

/**
 * Failed files have no numbers, and stay on top.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortBy(table, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of all(table, "th")) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const compareText = new Intl.Collator(undefined, { numeric: true }).compare;
  const entries = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells.item(heading.cellIndex);
    const isFailed = Number(row.classList.contains("failed"));
    return {
      row,
      isFailed,
      value: Number(cell?.dataset.value ?? 0),
      text: cell?.textContent ?? "",
    };
  });
  entries.sort(
    (a, b) => b.isFailed - a.isFailed || sign * (a.value - b.value || compareText(a.text, b.text)),
  );
  table.tBodies[0].replaceChildren();
  for (const { row } of entries) table.tBodies[0].append(row);
}

/** @param {HTMLTableElement} table */
function arrangeOnRequest(table) {
  for (const heading of table.rows[0].cells) {
    heading.querySelector("button")?.addEventListener("click", () => sortBy(table, heading));
  }
  const filter = /** @type {HTMLInputElement} */ (document.getElementById("words"));
  filter.oninput = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const row of table.tBodies[0].rows) {
      row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
    }
  };
}

const sections = all(document, "section");
for (const section of sections) {
  showTimes(section);
  for (const lane of all(section, ".lane")) zoomOnDrag(section, lane);
}
for (const table of document.querySelectorAll("table")) {
  if (table.id === "files") arrangeOnRequest(table);
}
all(document, "#clock-choice")[0].hidden = !sections.some(clockOf);
clockChoice.onchange = () => sections.forEach(showTimes);
addEventListener("resize", () => sections.forEach(showTimes));
addEventListener("pointermove", showPointer);
addEventListener("pointerdown", showPointer);
