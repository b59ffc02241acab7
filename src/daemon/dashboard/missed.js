// The part of the demand panel for orders that never reached the hook.

import {element, empty, table} from "./dom.js";
import {count, dollars, number} from "./format.js";

/**
 * @typedef {object} MissedGroup
 * @property {string} remedy
 * @property {number} orders
 * @property {number} leased
 * @property {number} owners
 * @property {string} usd_per_month
 */

/**
 * @typedef {object} Missed
 * @property {number} network_orders
 * @property {number} orders
 * @property {number} not_running
 * @property {number} not_checked
 * @property {MissedGroup[]} groups
 * @property {string[]} notes
 */

/** @param {string} remedy Its backticks are in pairs: a tenant's own come escaped. */
function withCode(remedy) {
  return element("span", "", ...remedy.split("`").map(
    (part, at) => at % 2 ? element("code", "", part) : part));
}

/** @param {MissedGroup} group */
function row({remedy, orders, leased, owners, usd_per_month: usd}) {
  return [withCode(remedy), number(orders), number(leased), number(owners), dollars(usd)];
}

/** @param {Missed} missed */
export function missedDemand(missed) {
  const counts = [
    `${number(missed.orders)} of the network's ${count(missed.network_orders, "order")} never ` +
      "reached the hook",
    missed.not_running > 0 && `${number(missed.not_running)} came while bidgate was not answering`,
    missed.not_checked > 0 && `${number(missed.not_checked)} not checked`,
  ];
  const any = missed.groups.length > 0;
  const made = element("div", "chart-group",
    element("h3", "", "Missed demand"),
    element("p", "", counts.filter(Boolean).join(" · ")),
    any ? table("figures", ["Remedy", "Orders", "Leased", "Owners", "A month"],
      missed.groups.map(row)) : empty("Nothing was missed."),
    any && element("p", "muted small", missed.notes.join(" ")));
  made.id = "missed";
  return made;
}
