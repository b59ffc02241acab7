// Controls that keep their values in the address. A change goes back to a list's first page.

import {element, having} from "./dom.js";
import {addressWith, redraw} from "./route.js";

/**
 * @param {URLSearchParams} query
 * @param {string} name
 * @param {string[][]} options Each a value and its title. The first is the default.
 */
export function chosen(query, name, options) {
  return (options.find(([value]) => value === query.get(name)) ?? options[0])[0];
}

/**
 * @param {URLSearchParams} query
 * @param {string} name
 * @param {string} label
 * @param {string[][]} options As for `chosen`.
 */
export function choice(query, name, label, options) {
  const selected = chosen(query, name, options);
  const made = having({name, "aria-label": label}, element("select", "", ...options.map(
    ([value, title]) => new Option(title, value, value === selected, value === selected))));
  made.onchange = (event) => {
    location.hash = addressWith({page: null, [name]: valueOf(event)});
  };
  return made;
}

/** @param {Event} event Of a control. */
export function valueOf(event) {
  return /** @type {HTMLInputElement} */ (event.target).value;
}

/**
 * @param {URLSearchParams} query
 * @param {string} name
 * @param {string} label
 */
function textBox(query, name, label) {
  return having({type: "search", name, value: query.get(name) ?? "", placeholder: label,
    "aria-label": label, spellcheck: "false", autocomplete: "off"}, element("input", ""));
}

/**
 * Text that counts as it is typed, and adds nothing to the history.
 * @type {typeof textBox}
 */
export function search(query, name, label) {
  const made = textBox(query, name, label);
  made.oninput = (event) => {
    history.replaceState(null, "", addressWith({page: null, [name]: valueOf(event)}));
    redraw();
  };
  return made;
}

/**
 * Text that counts once it is entered.
 * @type {typeof textBox}
 */
export function field(query, name, label) {
  const made = textBox(query, name, label);
  made.onchange = (event) => {
    location.hash = addressWith({page: null, [name]: valueOf(event).trim()});
  };
  return made;
}
