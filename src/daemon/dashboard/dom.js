// Builds the page from nodes. Strings become text nodes, so no name can ever be read as markup.

/** @typedef {Node | string | false} Child False leaves a child out. */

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

/** @param {string} id Of an input, a select, a textarea or a button. */
export function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Replaces an element's children, unless they are the same: a refresh then keeps selected text.
 * @param {string} id
 * @param {Child[]} children
 */
export function fill(id, ...children) {
  const target = byId(id);
  const fresh = /** @type {HTMLElement} */ (target.cloneNode(false));
  fresh.append(...present(children));
  if (!fresh.isEqualNode(target)) target.replaceChildren(...fresh.childNodes);
}

/**
 * @param {string} classes
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(classes, headings, rows) {
  /** @param {Child} content @param {number} column */
  const cell = (content, column) => {
    const made = element("td", "", content);
    // A narrow page has no heading row, and labels each cell instead.
    made.dataset.label = headings[column];
    return made;
  };
  return element("table", classes,
    element("thead", "", element("tr", "", ...headings.map((text) => element("th", "", text)))),
    element("tbody", "", ...rows.map((row) => element("tr", "", ...row.map(cell)))));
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
