// The latest answers to the hook.

import {choice, chosen} from "./controls.js";
import {plannedNodes, price, reasons, verdict} from "./decision.js";
import {element, empty} from "./dom.js";
import {clock, count, cpus, size} from "./format.js";

const FILTERS = [
  ["", "All"],
  ["bid=true", "Bids"],
  ["bid=false", "Declines"],
  ["would_decline=true", "Would decline"],
  ["gpu=true", "GPU orders"],
];

/** @param {PastDecision["request"]} asked */
function summary(asked) {
  return [
    asked.gpus > 0 && `${asked.gpus} × ${asked.card || "GPU"}`,
    `${cpus(asked.cpu_millis)} CPU`,
    size(asked.memory_bytes),
  ].filter(Boolean).join(", ") +
    (asked.replicas > 1 ? ` in ${count(asked.replicas, "replica")}` : "");
}

/** @param {PastDecision} decision */
function entry(decision) {
  const facts = [clock(new Date(decision.time)), decision.owner, plannedNodes(decision)];
  return element("article", "decision",
    element("div", "line",
      verdict(decision), element("strong", "", summary(decision.request)), price(decision)),
    reasons(decision),
    element("p", "muted small", facts.filter(Boolean).join(" · ")));
}

/** @type {Panel<{decisions: PastDecision[]}>} */
const decisionsPanel = {
  id: "decisions",
  title: "Decisions",
  controls: (query) => [choice(query, "show", "Decisions to show", FILTERS)],
  source: (query) => `v1/decisions?limit=50&${chosen(query, "show", FILTERS)}`,
  draw: ({decisions}) => decisions.length > 0 ? decisions.map(entry) : [empty("None.")],
};

/** @type {Page} */
export const ordersPage = {path: "orders", title: "Orders", panels: [decisionsPanel]};
