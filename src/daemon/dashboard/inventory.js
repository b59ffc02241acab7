// The totals, and the nodes. A page of nodes is drawn at a time, however many there are.

import {request} from "./api.js";
import {byId, control, element, empty, fill, pill, table} from "./dom.js";
import {count, number} from "./format.js";
import {drawReserve} from "./reserve.js";
import {RESOURCES, bar, legend} from "./room.js";

const PAGE_SIZE = 20;
const NATURAL_ORDER = new Intl.Collator("en", {numeric: true});

/** @type {[string, (node: NodeRoom) => boolean][]} */
const FILTERS = [
  ["All nodes", () => true],
  ["With GPUs", (node) => cardsOf(node) !== ""],
  ["With idle GPUs", (node) => node.idle_gpus > 0],
  ["With stranded GPUs", (node) => node.stranded_gpus > 0],
  ["For GPU orders only", (node) => node.closed_to_cpu_orders],
  ["Excluded", (node) => !node.eligible],
];

/** @type {NodeRoom[]} */
let nodes = [];
let page = 0;

/**
 * @param {string} title
 * @param {string} figure
 * @param {import("./dom.js").Child[]} rest
 */
function tile(title, figure, ...rest) {
  return element("div", "card",
    element("p", "muted", title), element("p", "figure", figure), ...rest);
}

/** @param {string} text */
function caption(text) {
  return element("p", "muted small", text);
}

/** @param {Inventory["totals"]} totals */
function drawTotals(totals) {
  const resources = RESOURCES.filter(({key}) => key !== "gpus" || totals.allocatable.gpus > 0);
  const stranded = tile("GPUs stranded", number(totals.stranded_gpus),
    caption(`of ${number(totals.idle_gpus)} idle, with no room for a lease`));
  stranded.classList.toggle("warn", totals.stranded_gpus > 0);
  fill("totals",
    tile("Nodes taking leases", number(totals.eligible_nodes),
      caption(`of ${count(totals.nodes, "node")}`)),
    ...resources.map((resource) => tile(`${resource.title} free`,
      resource.show(totals.free[resource.key]), bar(totals, resource),
      caption(`of ${resource.show(totals.allocatable[resource.key])}`))),
    totals.allocatable.gpus + totals.idle_gpus > 0 && stranded);
}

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

function drawNodes() {
  const wanted = control("node-search").value.trim().toLowerCase();
  const [, chosen] = FILTERS[Number(control("node-filter").value)];
  const found = nodes.filter((node) =>
    chosen(node) && `${node.name} ${cardsOf(node)}`.toLowerCase().includes(wanted));

  const pages = Math.ceil(found.length / PAGE_SIZE);
  page = Math.max(Math.min(page, pages - 1), 0);
  const first = page * PAGE_SIZE;
  const shown = found.slice(first, first + PAGE_SIZE);
  const headings = ["Node", ...RESOURCES.map(({title}) => `${title} free`), "State"];
  const nothing = empty(nodes.length > 0 ? "No node matches." : "No nodes are known.");
  fill("nodes", shown.length > 0 ? table("nodes", headings, shown.map(row)) : nothing);

  byId("pager").hidden = pages <= 1;
  fill("page-label",
    `${number(first + 1)} to ${number(first + shown.length)} of ${number(found.length)}`);
  control("page-back").disabled = page === 0;
  control("page-on").disabled = page >= pages - 1;
}

/** @param {number} wanted */
function turnTo(wanted) {
  page = wanted;
  drawNodes();
}

export async function refreshInventory() {
  /** @type {Inventory} */
  const inventory = await request("v1/inventory");
  nodes = inventory.nodes.sort((a, b) => NATURAL_ORDER.compare(a.name, b.name));
  drawTotals(inventory.totals);
  drawReserve(inventory);
  drawNodes();
}

fill("legend", ...legend());
byId("node-filter").append(...FILTERS.map(([title], index) => new Option(title, String(index))));
byId("node-search").addEventListener("input", () => turnTo(0));
byId("node-filter").addEventListener("change", () => turnTo(0));
byId("page-back").addEventListener("click", () => turnTo(page - 1));
byId("page-on").addEventListener("click", () => turnTo(page + 1));
