// The parts of a decision, whether it is a past one or the answer to a check.

import {element, having, pill} from "./dom.js";
import {dollars} from "./format.js";

/** @param {Decision} decision */
export function verdict(decision) {
  if (!decision.bid) return pill("bad", "decline");
  return decision.reasons.length > 0 ? pill("warn", "bid, would decline") : pill("good", "bid");
}

/** @param {Decision} decision */
export function price(decision) {
  if (!decision.bid || decision.usd_per_month === undefined) return false;
  return having({title: `${decision.price} ${decision.denom} a block`},
    element("span", "end", `${dollars(decision.usd_per_month)} a month`));
}

/** @param {Decision} decision */
export function reasons(decision) {
  return element("ul", "", ...decision.reasons.map((reason) =>
    element("li", "", element("code", "muted", reason.code), " ", reason.message)));
}

/** @param {Decision} decision */
export function plannedNodes(decision) {
  const names = [...new Set((decision.placement || []).map((spot) => spot.node))];
  if (names.length === 0) return "";
  return `on ${names.slice(0, 3).join(", ")}${names.length > 3 ? " and more" : ""}`;
}
