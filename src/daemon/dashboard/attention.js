// What needs a look, the worst first, each with a link to the page that helps.

import {element, keyed, link, said} from "./dom.js";
import {count, number, words} from "./format.js";
import {TONES} from "./health.js";
import {INVENTORY_PATH} from "./room.js";
import {addressOf} from "./route.js";
import {pulse, sourceAt} from "./sources.js";

/** @typedef {{key?: string, tone: string, title: string, text: string, help?: string[]}} Concern */

const NODES_NAMED = 3;

/**
 * For a health check, a link's address and text.
 * @type {Record<string, string[] | undefined>}
 */
const HELP = {
  leases: [addressOf("leases"), "See the leases"],
  unmatched_leases: [addressOf("leases"), "See the leases"],
  inventory: [addressOf("nodes"), "See the nodes"],
  gpu_labels: [addressOf("nodes", {show: "gpus"}), "See the nodes"],
  gpu_models: [addressOf("nodes", {show: "gpus"}), "See the nodes"],
  gpu_prices: [addressOf("market"), "See the market"],
  provider_inventory: [addressOf("nodes"), "See the nodes"],
  mode: [addressOf("orders"), "See the orders"],
  orders_reach_hook: [addressOf("demand"), "See what was missed"],
};

/**
 * @param {Health} health
 * @returns {Concern[]}
 */
function ofHealth({checks}) {
  return ["fail", "warn"].flatMap((wanted) => checks.filter(({status}) => status === wanted))
    .map(({name, status, message}) =>
      ({tone: TONES[status], title: words(name), text: message, help: HELP[name]}));
}

/**
 * One for each kind of trouble, however many nodes have it.
 * @param {NodeRoom[]} nodes
 * @returns {Concern[]}
 */
function ofNodes(nodes) {
  const all = nodes.flatMap(({name, troubles}) => troubles.map((trouble) => ({name, ...trouble})));
  return [...new Set(all.map(({code}) => code))].map((kind) => {
    const alike = all.filter(({code}) => code === kind);
    const [{name: first, message: cause}] = alike;
    const help = addressOf("nodes", {show: "troubled", find: kind});
    if (alike.length === 1) {
      return {key: kind, tone: "warn", title: first, text: cause, help: [help, "See the node"]};
    }
    const names = alike.slice(0, NODES_NAMED).map(({name}) => name).join(", ");
    const more = alike.length > NODES_NAMED ? " and more" : "";
    const shared = alike.every(({message}) => message === cause) ? cause : words(kind);
    return {key: kind, tone: "warn", title: count(alike.length, "node"),
      text: `${shared} (${names}${more})`, help: [help, "See the nodes"]};
  });
}

/**
 * @param {Inventory} inventory
 * @returns {Concern[]}
 */
function ofInventory({nodes, totals, storage_classes: classes}) {
  const stranded = {
    tone: "warn",
    title: "Stranded GPUs",
    text: `${number(totals.stranded_gpus)} of ${number(totals.idle_gpus)} idle, with too little ` +
      "CPU, memory or disk left for a lease",
    help: [addressOf("leases"), "See who strands them"],
  };
  return [
    ...ofNodes(nodes),
    ...totals.stranded_gpus > 0 ? [stranded] : [],
    ...classes.flatMap(({name, trouble}) =>
      trouble ? [{tone: "warn", title: `Storage class ${name}`, text: trouble}] : []),
  ];
}

/** @param {Concern} concern */
function item({tone, title, key = title, text, help}) {
  return keyed(key, element("li", `concern ${tone}`,
    element("strong", "", title), element("span", "", ...said(text)),
    help !== undefined && link(help[0], help[1])));
}

/** @type {Panel<Health>} */
export const attentionPanel = {
  id: "attention",
  title: "Needs attention",
  source: () => pulse.path,
  draw(health) {
    // The checks matter most when the inventory does not come, so this does not wait for it.
    const inventory = sourceAt(INVENTORY_PATH);
    const concerns = ofHealth(health);
    if (inventory?.answer) concerns.push(...ofInventory(inventory.answer));
    if (concerns.length > 0) return [element("ul", "concerns", ...concerns.map(item))];
    const known = inventory?.answer && !inventory.isOld() && !pulse.error && health.bidding;
    return [element("p", known ? "good" : "muted",
      known ? "Nothing. Every check passes, and no node is in trouble." : "No check has failed.")];
  },
};
