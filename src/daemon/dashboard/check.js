// The box that tries an SDL, or an order as the hook gets it.

import {request} from "./api.js";
import {valueOf} from "./controls.js";
import {plannedNodes, price, reasons, verdict} from "./decision.js";
import {element, having, notes, withCode} from "./dom.js";
import {dollars} from "./format.js";
import {redraw} from "./route.js";

let text = "";
/** @type {() => Child[]} */
let result = () => [];

/** @param {Check} check */
function priceOrRange(check) {
  const range = check.price_range;
  if (!range) return price(check);
  return element("span", "end",
    `${dollars(range.min.usd_per_month)} to ${dollars(range.max.usd_per_month)} a month`);
}

/** @param {Check} check */
function answer(check) {
  const suggestions = (check.suggestions || []).map((suggestion) => element("li", "",
    ...withCode(suggestion.message),
    element("span", "muted", ` (${dollars(suggestion.usd_per_month)} a month)`)));
  return element("article", "decision",
    element("div", "line", verdict(check), element("strong", "", check.name || "This order"),
      element("span", "muted", plannedNodes(check)), priceOrRange(check)),
    reasons(check),
    suggestions.length > 0 && element("p", "", element("strong", "", "To get a bid:")),
    element("ul", "suggestions", ...suggestions),
    notes(check.notes));
}

/** @param {Event} event */
async function submit(event) {
  event.preventDefault();
  result = await request("v1/check", {body: text}).then(
    (found) => () => "groups" in found ?
      [...found.groups.map(answer), notes(found.notes)] : [answer(found)],
    (error) => () => [element("p", "notice bad", error.message)]);
  redraw();
}

function form() {
  const box = having({id: "sdl", rows: "12", "aria-label": "SDL"}, element("textarea", "", text));
  box.oninput = (event) => { text = valueOf(event); };
  const made = element("form", "content", box,
    having({id: "check-button"}, element("button", "primary", "Check")));
  made.onsubmit = submit;
  return [made, having({id: "check-result"}, element("div", "", ...result()))];
}

/** @type {Page} */
export const checkPage = {
  path: "check",
  title: "Check",
  panels: [{id: "check", title: "Would this get a bid?", draw: form}],
};
