// Builds the page from nodes. Strings become text nodes, so no name can ever be read as markup.

import {sentence} from "./format.js";

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter((child) => child !== false));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Child[]} children
 */
export function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  made.append(...present(children));
  return made;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {Element} Made
 * @param {Record<string, string>} attributes
 * @param {Made} made
 */
export function having(attributes, made) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/**
 * Ties an element to what it shows, so that it stays itself when its neighbours come and go.
 * @template {Element} Made
 * @param {string} key
 * @param {Made} made
 */
export function keyed(key, made) {
  return having({"data-key": key}, made);
}

/**
 * @param {string} address From route.js.
 * @param {Child[]} children
 */
export function link(address, ...children) {
  return having({href: address}, element("a", "", ...children));
}

/**
 * @param {string} classes "figures" aligns numbers, and "stacked" makes rows fit a narrow page.
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {string[]} [keys] One for each row.
 */
export function table(classes, headings, rows, keys) {
  // A narrow page has no heading row, and labels each cell instead.
  const drawn = rows.map((row) => element("tr", "", ...row.map((content, column) =>
    having({"data-label": headings[column]}, element("td", "", content)))));
  return element("table", classes,
    element("thead", "", element("tr", "", ...headings.map((text) => element("th", "", text)))),
    element("tbody", "", ...drawn.map((row, index) => keys ? keyed(keys[index], row) : row)));
}

/**
 * Text in backticks becomes code. The daemon quotes what others wrote, and that stays as it is.
 * @param {string} message
 */
export function withCode(message) {
  return message.split(/("[^"]*"|`[^`]*`)/).map((part, index) =>
    (index % 2 && part.startsWith("`") ? element("code", "", part.slice(1, -1)) : part));
}

/** @param {string} message Of the daemon, to be shown as a sentence. */
export function said(message) {
  return withCode(sentence(message));
}

/** @param {[string, string | undefined][]} pairs One with no value is left out. */
export function facts(pairs) {
  return element("dl", "facts small", ...pairs.flatMap(([name, value]) =>
    value ? [element("dt", "", name), element("dd", "", value)] : []));
}

/** @param {string[]} texts */
export function notes(texts) {
  return element("ul", "muted small", ...texts.map((text) => element("li", "", ...withCode(text))));
}

/** @param {string} text */
export function caption(text) {
  return element("p", "muted small", text);
}

/**
 * A headline figure. Several go in an element of the class "tiles".
 * @param {string} title
 * @param {string} figure
 * @param {Child[]} rest
 */
export function tile(title, figure, ...rest) {
  return element("div", "tile",
    element("p", "muted", title), element("p", "figure", figure), ...rest);
}

/**
 * @param {"good" | "warn" | "bad" | "plain"} tone
 * @param {string} text
 */
export function pill(tone, text) {
  return element("span", `pill ${tone}`, text);
}

/** @param {string} text */
export function empty(text) {
  return element("p", "empty muted", text);
}
