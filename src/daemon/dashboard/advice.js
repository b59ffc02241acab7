// The answer to a check: each group's verdict, and what would change it.

import {plannedNodes, price, reasons, verdict} from "./decision.js";
import {element, notes, said, withCode} from "./dom.js";
import {dollars} from "./format.js";
import {pasteable} from "./pasteable.js";

/** @param {Check} check */
function priceOrRange(check) {
  const range = check.price_range;
  if (!range) return price(check);
  return element("span", "end",
    `${dollars(range.min.usd_per_month)} to ${dollars(range.max.usd_per_month)} a month`);
}

/** @param {Suggestion} suggestion */
function change({message, usd_per_month: usd, paste}) {
  return element("li", "",
    element("p", "", ...withCode(message), element("span", "muted", ` (${dollars(usd)} a month)`)),
    paste !== undefined && pasteable(paste));
}

/** @param {Advice} advice */
function changes({suggestions = [], why_no_change: whyNot, last_resort: lastResort}) {
  return [
    suggestions.length > 0 &&
      element("h3", "", suggestions.length > 1 ? "To get a bid, do one of these" : "To get a bid"),
    element("ul", "suggestions", ...suggestions.map(change)),
    whyNot !== undefined && element("p", "no-change notice warn", ...said(whyNot)),
    lastResort !== undefined && element("h3", "", "As a last resort"),
    lastResort !== undefined && element("ul", "suggestions", change(lastResort)),
  ];
}

/**
 * @param {Decision & Advice} enforced
 * @param {Check} check
 */
function ifEnforced(enforced, check) {
  return element("div", "if-enforced",
    element("div", "line", verdict(enforced),
      element("strong", "", "With ", element("code", "", "mode: enforce")), price(enforced)),
    JSON.stringify(enforced.reasons) !== JSON.stringify(check.reasons) && reasons(enforced),
    ...changes(enforced));
}

/** @param {Check} check */
function group(check) {
  return element("article", "decision",
    element("div", "line", verdict(check), element("strong", "", check.name || "This order"),
      element("span", "muted", plannedNodes(check)), priceOrRange(check)),
    reasons(check),
    ...changes(check),
    check.if_enforced !== undefined && ifEnforced(check.if_enforced, check),
    notes(check.notes.filter((note) => note !== check.why_no_change)));
}

/** @param {SdlCheck | Check} answer */
export function drawAdvice(answer) {
  return "groups" in answer ? [...answer.groups.map(group), notes(answer.notes)] : [group(answer)];
}
