// The part of the demand panel for orders that never reached the hook.

import {element, empty, notes, table, withCode} from "./dom.js";
import {count, dollars, dotted, number} from "./format.js";
import {part} from "./report_parts.js";

/** @param {Missed["groups"][number]} group */
function row({remedy, orders, leased, owners, usd_per_month: usd}) {
  return [element("span", "", ...withCode(remedy)), number(orders), number(leased), number(owners),
    dollars(usd)];
}

/** @param {Missed} missed */
function remedies(missed) {
  const {groups, not_running: notRunning, not_checked: notChecked} = missed;
  return [
    element("p", "", dotted(
      `${number(missed.orders)} of the network's ${count(missed.network_orders, "order")} never ` +
        "reached the hook",
      notRunning > 0 && `${number(notRunning)} came while bidgate was not answering`,
      notChecked > 0 && `${number(notChecked)} not checked`)),
    groups.length === 0 ? empty("Nothing was missed.") :
      table("figures stacked paired", ["Remedy", "Orders", "Leased", "Owners", "A month"],
        groups.map(row), groups.map(({remedy}) => remedy)),
    groups.length > 0 && notes(missed.notes),
  ];
}

/** @param {Missed | undefined} missed */
export function missedDemand(missed) {
  return part("missed", "Missed demand", ...missed ? remedies(missed) : [element("div", "hint",
    element("p", "", "The orders that never reached the hook are known only from the chain."),
    element("strong", "", "To follow it, set chain.rpc_url and chain.provider."))]);
}
