// Lines for an SDL, exactly as the daemon wrote them.

import {element, having} from "./dom.js";

/** @param {Event} event */
async function copy(event) {
  const button = /** @type {HTMLElement} */ (event.target);
  const lines = /** @type {Element} */ (button.previousElementSibling);
  try {
    await navigator.clipboard.writeText(lines.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    // A page that came by plain HTTP from another machine has no clipboard.
    getSelection()?.selectAllChildren(lines);
    button.textContent = "Selected";
  }
}

/** @param {string} text */
export function pasteable(text) {
  const button = having({type: "button"}, element("button", "small", "Copy"));
  button.onclick = copy;
  return element("div", "pasteable", element("pre", "", text), button);
}
