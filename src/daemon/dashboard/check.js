// The box that tries an SDL, or an order as the hook gets it.

import {explain, request} from "./api.js";
import {plannedNodes, price, reasons, verdict} from "./decision.js";
import {byId, control, element, fill} from "./dom.js";
import {dollars} from "./format.js";

/** @param {string} message Its names are in backticks. */
function withNames(message) {
  return message.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
}

/** @param {string[]} texts */
function notes(texts) {
  return element("ul", "muted small",
    ...texts.map((text) => element("li", "", ...withNames(text))));
}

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
    ...withNames(suggestion.message),
    element("span", "muted", ` (${dollars(suggestion.usd_per_month)} a month)`)));
  return element("article", "decision",
    element("div", "line", verdict(check), element("strong", "", check.name || "This order"),
      element("span", "muted", plannedNodes(check)), priceOrRange(check)),
    reasons(check),
    suggestions.length > 0 && element("p", "", element("strong", "", "To get a bid:")),
    element("ul", "suggestions", ...suggestions),
    notes(check.notes));
}

byId("check").addEventListener("submit", async (event) => {
  event.preventDefault();
  control("check-button").disabled = true;
  try {
    /** @type {SdlCheck | Check} */
    const result = await request("v1/check", {body: control("sdl").value});
    if ("groups" in result) fill("check-result", ...result.groups.map(answer), notes(result.notes));
    else fill("check-result", answer(result));
  } catch (error) {
    fill("check-result", element("p", "notice bad", explain(error)));
  }
  control("check-button").disabled = false;
});
