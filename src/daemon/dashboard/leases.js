// Who runs what and what it strands, whether a node can be drained, and how to free stranded GPUs.

import {withQuery} from "./api.js";
import {chosen, field, search} from "./controls.js";
import {caption, element, empty, having, link, notes, tile} from "./dom.js";
import {count, money, number} from "./format.js";
import {leaseTable} from "./lease_table.js";
import {servedPage} from "./pager.js";
import {finding} from "./report_parts.js";
import {addressOf} from "./route.js";
import {drawUnstrand} from "./unstrand.js";

/** @typedef {Pick<Required<Panel>, "title" | "controls" | "source" | "draw">} View */

/**
 * @param {URLSearchParams} query
 * @param {Record<string, string | null | undefined>} filters
 */
function leasesPath(query, filters) {
  return withQuery("v1/leases", {limit: "100", page: servedPage(query), ...filters});
}

/** @param {Leases["totals"]} totals */
function leaseTiles(totals) {
  const unplaced = tile("With no node", number(totals.without_node));
  unplaced.classList.toggle("bad", totals.without_node > 0);
  return element("div", "tiles",
    tile("Leases", number(totals.leases), caption(`with ${count(totals.gpus, "GPU")}`)),
    tile("A month", money(totals.usd_per_month, totals.estimated > 0),
      totals.estimated > 0 && caption(`${count(totals.estimated, "price")} estimated`)),
    unplaced,
    tile("That strand GPUs", number(totals.stranding), totals.stranding > 0 &&
      element("p", "small", link(addressOf("leases", {view: "unstrand"}), "How to free them"))));
}

/**
 * @param {Leases} report
 * @param {URLSearchParams} query
 */
function drawList(report, query) {
  const filtered = query.has("owner") || query.has("node");
  return [
    report.totals.leases > 0 ?
      leaseTiles(report.totals) : empty(filtered ? "No lease matches." : "No leases."),
    ...leaseTable(report, query),
    notes(report.notes),
  ];
}

/**
 * @param {Leases} report
 * @param {string | null} node
 */
function drainFinding({stale, totals: {leases, nowhere_to_go: stuck}}, node) {
  const how = `It runs ${count(leases, "lease")}.` +
    (leases > 1 ? " They are judged together, and those that pay more get the room first." : "");
  if (stuck) {
    return finding("bad",
      `Draining ${node} would leave ${count(stuck, "lease")} with nowhere to go`, how);
  }
  if (stale) return finding("warn", `Cannot tell whether ${node} can be drained`);
  return finding("good", `Draining ${node} would leave no lease without room`, how);
}

/**
 * @param {Leases | undefined} report
 * @param {URLSearchParams} query
 */
function drawDrain(report, query) {
  if (!report) {
    return [empty("Enter a node's name, to see whether its leases would all fit elsewhere. " +
      "This changes nothing.")];
  }
  return [
    drainFinding(report, query.get("node")), notes(report.notes), ...leaseTable(report, query),
  ];
}

/** @type {Record<string, View>} */
const VIEWS = {
  list: {
    title: "List",
    controls: (query) =>
      [search(query, "owner", "Owner, or a part of one"), field(query, "node", "Node")],
    source: (query) =>
      leasesPath(query, {owner: query.get("owner")?.trim(), node: query.get("node")}),
    draw: drawList,
  },
  drain: {
    title: "Drain check",
    controls: (query) => [field(query, "node", "Node to drain")],
    source: (query) => query.has("node") && leasesPath(query, {drain: query.get("node")}),
    draw: drawDrain,
  },
  unstrand: {
    title: "Unstrand",
    controls: () => [],
    source: () => "v1/unstrand",
    draw: drawUnstrand,
  },
};
const TABS = Object.entries(VIEWS).map(([name, {title}]) => [name, title]);

/** @param {URLSearchParams} query */
function viewOf(query) {
  return VIEWS[chosen(query, "view", TABS)];
}

/** @param {URLSearchParams} query */
function tabs(query) {
  return element("p", "line chips tabs", ...TABS.map(([view, title]) =>
    having({"aria-current": String(VIEWS[view] === viewOf(query))},
      link(addressOf("leases", {view, node: query.get("node")}), title))));
}

/** @param {Leases | Unstrand} report */
function commandsIn(report) {
  return "steps" in report ? report.steps.map(({commands}) => commands).join() : "";
}

/** @type {Panel<Leases | Unstrand>} */
const leasesPanel = {
  id: "leases",
  title: "Leases",
  controls: (query) => [tabs(query), ...viewOf(query).controls(query)],
  source: (query) => viewOf(query).source(query),
  stale: (report) => report.stale,
  // A step's first command changes the plan, and its last must still be there to run.
  news: (shown, latest) =>
    commandsIn(shown) !== commandsIn(latest) && "The plan has changed: show the new one",
  draw: (report, query) => viewOf(query).draw(report, query),
};

/** @type {Page} */
export const leasesPage = {path: "leases", title: "Leases", panels: [leasesPanel]};
