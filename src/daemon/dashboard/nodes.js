// The nodes, those in trouble first, and a page of them at a time, however many there are.

import {choice, chosen, search} from "./controls.js";
import {caption, element, empty, link, pill, said, table} from "./dom.js";
import {count, dotted, number, words} from "./format.js";
import {paged} from "./pager.js";
import {reservePanel} from "./reserve.js";
import {INVENTORY, PARTS, RESOURCES, bar, partsList, partsOf, swatch} from "./room.js";
import {addressOf} from "./route.js";

const NATURAL_ORDER = new Intl.Collator("en", {numeric: true});
const HEADINGS = ["Node", ...RESOURCES.map(({title}) => `${title} free`), "State"];

/** @type {Record<string, [string, (node: NodeRoom) => boolean]>} */
const FILTERS = {
  all: ["All nodes", () => true],
  troubled: ["In trouble", isTroubled],
  gpus: ["With GPUs", (node) => cardsOf(node) !== ""],
  idle: ["With idle GPUs", (node) => idleGpus(node) > 0],
  stranded: ["With stranded GPUs", (node) => node.stranded_gpus > 0],
  closed: ["For GPU orders only", (node) => node.closed_to_cpu_orders],
  excluded: ["Excluded", (node) => !node.eligible],
};
const CHOICES = Object.entries(FILTERS).map(([name, [title]]) => [name, title]);

/** @param {NodeRoom} node */
function isTroubled(node) {
  return node.troubles.length > 0;
}

/**
 * Those that work. The reserve counts a dead one as idle too, since it may come back.
 * @param {NodeRoom} node
 */
function idleGpus({idle_gpus: idle, free, pending}) {
  return Math.min(idle, free.gpus - pending.gpus);
}

/** @param {NodeRoom} node */
function cardsOf(node) {
  const cards = node.cards.map((card) =>
    `${card.count} × ${[card.model, card.ram, card.interface].filter(Boolean).join(" ")}`);
  if (node.unlabelled_gpus) cards.push(`${node.unlabelled_gpus} × unlabelled`);
  return cards.join(", ");
}

/** @param {NodeRoom} node */
function searchable(node) {
  const troubles = node.troubles.map(({code}) => `${code} ${words(code)}`);
  return [node.name, cardsOf(node), ...node.storage_classes, ...troubles].join(" ").toLowerCase();
}

/** @param {NodeRoom} node */
function state(node) {
  const unexplained = node.troubles.every(({code}) => code !== node.excluded);
  const pills = [
    node.excluded !== undefined && unexplained && pill("plain", words(node.excluded)),
    idleGpus(node) > 0 && pill("plain", `${idleGpus(node)} idle`),
    node.stranded_gpus > 0 && pill("warn", `${number(node.stranded_gpus)} stranded`),
    node.closed_to_cpu_orders && pill("plain", "GPU orders only"),
  ];
  return (isTroubled(node) || pills.some(Boolean)) && element("div", "",
    ...node.troubles.map(({message}) => element("p", "trouble bad", ...said(message))),
    element("p", "line", ...pills));
}

/** @param {string} node */
function opener(node) {
  return element("details", "", element("summary", "", element("strong", "", node)),
    element("p", "line small", link(addressOf("leases", {node}), "Its leases"),
      link(addressOf("leases", {view: "drain", node}), "Drain check")));
}

/**
 * While it is open, it also shows its bars' figures.
 * @param {NodeRoom} node
 */
function row(node) {
  const name = element("div", "", opener(node.name),
    caption([cardsOf(node), ...node.storage_classes].filter(Boolean).join(", ")));
  const parts = partsOf(node);
  const bars = RESOURCES.map((resource) => {
    const {key, show} = resource;
    return node.allocatable[key] > 0 && element("div", node.eligible ? "" : "faded",
      bar(parts, resource), caption(`${show(node.free[key])} of ${show(node.allocatable[key])}`),
      partsList(parts, resource));
  });
  return [name, ...bars, state(node)];
}

/**
 * @param {NodeRoom[]} nodes
 * @param {URLSearchParams} query
 */
function matching(nodes, query) {
  const wanted = (query.get("find") ?? "").trim().toLowerCase();
  const [, passes] = FILTERS[chosen(query, "show", CHOICES)];
  return nodes.filter((node) => passes(node) && searchable(node).includes(wanted)).sort((a, b) =>
    Number(isTroubled(b)) - Number(isTroubled(a)) || NATURAL_ORDER.compare(a.name, b.name));
}

/** @type {Panel<Inventory>} */
const nodesPanel = {
  id: "nodes",
  title: "Nodes",
  controls: (query) => [
    search(query, "find", "Name, GPU or trouble"),
    choice(query, "show", "Nodes to show", CHOICES),
  ],
  ...INVENTORY,
  draw({nodes, totals}, query) {
    const {shown, pager} = paged(matching(nodes, query), query);
    if (shown.length === 0) {
      return [empty(nodes.length > 0 ? "No node matches." : "No nodes are known.")];
    }
    return [
      element("div", "line",
        dotted(count(totals.nodes, "node"), `${number(totals.nodes_taking_leases)} taking leases`,
          `${number(totals.troubled_nodes)} in trouble`),
        element("div", "legend end",
          ...PARTS.map((part) => element("span", "", swatch(part), part)))),
      table("nodes", HEADINGS, shown.map(row), shown.map((node) => node.name)),
      pager,
    ];
  },
};

/** @type {Page} */
export const nodesPage = {path: "nodes", title: "Nodes", panels: [nodesPanel, reservePanel]};
