/** Building and finding elements. Text always goes in as text, never as markup. */

import { formatShare } from "./format.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} id */
export function byId(id) {
  return typedById(id, HTMLElement);
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
export function typedById(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new TypeError(`the page has no ${kind.name} #${id}`);
  return found;
}

/**
 * Replaces the screen by a fresh copy of a template, which drops the old one's listeners too.
 * @param {string} template
 */
export function showScreen(template) {
  byId("screen").replaceChildren(typedById(template, HTMLTemplateElement).content.cloneNode(true));
  byId("problem").hidden = true;
}

/** @param {unknown} problem */
export function showProblem(problem) {
  byId("problem-text").textContent = problem instanceof Error ? problem.message : String(problem);
  byId("problem").hidden = false;
}

/**
 * A titled part of the side panel.
 * @param {string} title
 * @param {...(Node | string)} children
 */
export function section(title, ...children) {
  return element("section", {}, element("h2", {}, title), ...children);
}

/** @param {string} colour */
export function swatch(colour) {
  const square = element("span", { className: "swatch" });
  square.style.background = colour;
  return square;
}

/**
 * A table row whose first cell names the numbers in the others.
 * @param {(Node | string)[]} name
 * @param {...(Node | string)} numbers
 */
export function numberRow(name, ...numbers) {
  const cells = numbers.map((number) => element("td", { className: "number" }, number));
  return element("tr", {}, element("td", {}, ...name), ...cells);
}

/**
 * A share as a small bar and a percentage.
 * @param {number} value
 */
export function shareMeter(value) {
  const percentage = element("span", { className: "share" }, formatShare(value));
  return element("span", {}, element("meter", { value }), percentage);
}
