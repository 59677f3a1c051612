/** The table of files, which fills in as they are analysed. */

import { ask, oneAtATime, pause } from "./api.js";
import { byId, element, shareMeter, typedById } from "./dom.js";
import { formatDuration, formatNumber } from "./format.js";

/**
 * @import { Command } from "./types.js"
 * @typedef {{key: string, title: string, unit: string | null}} Column
 * @typedef {{name: string, status: string, note?: string, [key: string]: any}} Row
 */

const ROWS_PER_PAGE = 100;
const REFRESH_EVERY_MS = 500;
/** @type {Column[]} */
const COMMON_COLUMNS = [
  { key: "name", title: "File", unit: null },
  { key: "duration", title: "Length", unit: "duration" },
  { key: "channels", title: "Channels", unit: "" },
];

/** How the table is arranged. It outlasts the screen, and "next file" follows it. */
export const arrangement = { words: "", sort: "name", descending: false, offset: 0 };

/** @param {string} file */
export function addressOf(file) {
  return `#${new URLSearchParams({ file })}`;
}

export class FilesScreen {
  #isFilling = true;
  #nMatching = 0;
  #shownRows = "";

  /**
   * @param {{columns: Column[], nFiles: number}} about
   * @param {AbortSignal} closing Aborts when another screen takes its place.
   */
  constructor(about, closing) {
    this.columns = [...COMMON_COLUMNS, ...about.columns];
    this.nFiles = about.nFiles;
    this.closing = closing;
    this.filter = typedById("words", HTMLInputElement);
    this.headings = this.columns.map((column) => this.#heading(column));
  }

  /** @returns {Record<string, Command[]>} */
  get commands() {
    return {
      Table: [
        { id: "find", label: "Filter the files", keys: ["/"], run: () => this.filter.focus() },
        { id: "rows-back", label: "Earlier rows", keys: ["ArrowLeft"], run: () => this.#turn(-1) },
        { id: "rows-on", label: "Later rows", keys: ["ArrowRight"], run: () => this.#turn(1) },
      ],
    };
  }

  async start() {
    byId("headings").replaceChildren(...this.headings);
    this.filter.value = arrangement.words;
    this.filter.oninput = () => this.#rearrange({ words: this.filter.value });
    while (this.#isFilling && !this.closing.aborted) {
      await this.#load();
      await pause(REFRESH_EVERY_MS);
    }
  }

  /** @param {Column} column */
  #heading({ key, title, unit }) {
    const onclick = () => {
      const descending = arrangement.sort === key && !arrangement.descending;
      this.#rearrange({ sort: key, descending });
    };
    const className = unit === null ? "" : "number";
    return element("th", { className, scope: "col" }, element("button", { onclick }, title));
  }

  /** @param {Partial<typeof arrangement>} change */
  #rearrange(change) {
    Object.assign(arrangement, { offset: 0 }, change);
    this.#load();
  }

  /** @param {number} pages */
  #turn(pages) {
    const offset = arrangement.offset + pages * ROWS_PER_PAGE;
    if (offset >= 0 && offset < this.#nMatching) this.#rearrange({ offset });
  }

  #load = oneAtATime(async () => {
    const table = await ask("files", { ...arrangement, limit: ROWS_PER_PAGE });
    if (this.closing.aborted) return;
    this.#isFilling = table.nWaiting > 0;
    this.#nMatching = table.nMatching;
    for (const [k, heading] of this.headings.entries()) {
      const direction = arrangement.descending ? "descending" : "ascending";
      heading.ariaSort = this.columns[k].key === arrangement.sort ? direction : null;
    }
    // Rebuilding rows that have not changed would take a link from under a click.
    const rows = JSON.stringify(table.rows);
    if (rows !== this.#shownRows) byId("rows").replaceChildren(...table.rows.map(this.#row));
    this.#shownRows = rows;
    this.#showCounts(table);
  });

  /** @param {{rows: Row[], nMatching: number, nWaiting: number, nFailed: number}} table */
  #showCounts({ rows, nMatching, nWaiting, nFailed }) {
    const done = this.nFiles - nWaiting;
    const all = `${this.nFiles.toLocaleString("en")} file${this.nFiles === 1 ? "" : "s"}`;
    const analysed = nWaiting ? `${done.toLocaleString("en")} of ${all} analysed` : all;
    byId("file-count").textContent = analysed + (nFailed ? `, ${nFailed} failed` : "");
    byId("files-progress").hidden = !nWaiting;
    byId("files-progress").setAttribute("value", String(done / this.nFiles));
    byId("no-rows").hidden = nMatching > 0;
    const last = arrangement.offset + rows.length;
    byId("pages").hidden = nMatching <= ROWS_PER_PAGE;
    byId("row-range").textContent = `${arrangement.offset + 1}–${last} of ${nMatching}`;
    byId("rows-back").toggleAttribute("disabled", arrangement.offset === 0);
    byId("rows-on").toggleAttribute("disabled", last >= nMatching);
  }

  /** @param {Row} row */
  #row = (row) => {
    const name = element("td", {}, element("a", { href: addressOf(row.name) }, row.name));
    const others = this.columns.slice(1);
    if (row.status === "done") {
      return element("tr", {}, name, ...others.map((column) => cell(row[column.key], column)));
    }
    const note = row.status === "failed" ? `Failed: ${row.note}` : "Waiting…";
    const rest = element("td", { colSpan: others.length }, note);
    return element("tr", { className: row.status }, name, rest);
  };
}

/**
 * @param {any} value
 * @param {Column} column
 */
function cell(value, { unit }) {
  if (unit === null) return element("td", {}, value ?? "");
  const shown = element("td", { className: "number" });
  if (value === null || value === undefined) shown.append("–");
  else if (unit === "share") shown.append(shareMeter(value));
  else if (unit === "duration") shown.append(formatDuration(value));
  else shown.append(`${formatNumber(value)} ${unit}`.trim());
  return shown;
}
