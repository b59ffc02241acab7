// The nodes, a page of them at a time, however many there are.

import {choice, chosen, paged, search} from "./controls.js";
import {caption, element, empty, pill, table} from "./dom.js";
import {number} from "./format.js";
import {reservePanel} from "./reserve.js";
import {RESOURCES, bar, legend} from "./room.js";

const NATURAL_ORDER = new Intl.Collator("en", {numeric: true});

/** @type {Record<string, [string, (node: NodeRoom) => boolean]>} */
const FILTERS = {
  all: ["All nodes", () => true],
  gpus: ["With GPUs", (node) => cardsOf(node) !== ""],
  idle: ["With idle GPUs", (node) => node.idle_gpus > 0],
  stranded: ["With stranded GPUs", (node) => node.stranded_gpus > 0],
  closed: ["For GPU orders only", (node) => node.closed_to_cpu_orders],
  excluded: ["Excluded", (node) => !node.eligible],
};
const CHOICES = Object.entries(FILTERS).map(([name, [title]]) => [name, title]);

/** @param {NodeRoom} node */
function cardsOf(node) {
  const cards = node.cards.map((card) =>
    `${card.count} × ${[card.model, card.ram, card.interface].filter(Boolean).join(" ")}`,
  );
  if (node.unlabelled_gpus) cards.push(`${node.unlabelled_gpus} × unlabelled`);
  return cards.join(", ");
}

/** @param {NodeRoom} node */
function row(node) {
  const name = element("div", "", element("strong", "", node.name), caption(cardsOf(node)));
  const bars = RESOURCES.map((resource) => {
    const {key, show} = resource;
    return node.allocatable[key] > 0 && element("div", node.eligible ? "" : "faded",
      bar(node, resource), caption(`${show(node.free[key])} of ${show(node.allocatable[key])}`));
  });
  const state = [
    node.excluded !== undefined && pill("bad", node.excluded.replace("_", " ")),
    node.idle_gpus > 0 && pill("plain", `${node.idle_gpus} idle`),
    node.stranded_gpus > 0 && pill("warn", `${number(node.stranded_gpus)} stranded`),
    node.closed_to_cpu_orders && pill("plain", "GPU orders only"),
  ];
  return [name, ...bars, state.some(Boolean) && element("div", "line", ...state)];
}

/** @type {Panel<Inventory>} */
const nodesPanel = {
  id: "nodes",
  title: "Nodes",
  controls: (query) => [
    search(query, "find", "Name or GPU model"),
    choice(query, "show", "Nodes to show", CHOICES),
  ],
  source: () => "v1/inventory",
  draw({nodes}, query) {
    const wanted = (query.get("find") ?? "").trim().toLowerCase();
    const [, passes] = FILTERS[chosen(query, "show", CHOICES)];
    const found = nodes.filter((node) =>
      passes(node) && `${node.name} ${cardsOf(node)}`.toLowerCase().includes(wanted));
    if (found.length === 0) return [empty(nodes.length > 0 ? "No node matches." : "No nodes.")];
    found.sort((a, b) => NATURAL_ORDER.compare(a.name, b.name));
    const {shown, pager} = paged(found, query);
    const headings = ["Node", ...RESOURCES.map(({title}) => `${title} free`), "State"];
    return [
      element("div", "legend", ...legend()),
      table("nodes", headings, shown.map(row), shown.map((node) => node.name)),
      pager,
    ];
  },
};

/** @type {Page} */
export const nodesPage = {path: "nodes", title: "Nodes", panels: [nodesPanel, reservePanel]};
