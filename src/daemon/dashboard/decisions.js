// The latest answers to the hook.

import {explain, request} from "./api.js";
import {plannedNodes, price, reasons, verdict} from "./decision.js";
import {byId, control, element, empty, fill} from "./dom.js";
import {clock, count, cpus, size} from "./format.js";

const FILTERS = [
  ["All", ""],
  ["Bids", "&bid=true"],
  ["Declines", "&bid=false"],
  ["Would decline", "&would_decline=true"],
  ["GPU orders", "&gpu=true"],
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

export async function refreshDecisions() {
  const filter = control("decision-filter").value;
  /** @type {{decisions: PastDecision[]}} */
  const {decisions} = await request(`v1/decisions?limit=50${filter}`);
  if (filter !== control("decision-filter").value) return;
  const nothing = filter ? "No recent decision matches." : "The hook has not asked yet.";
  fill("decisions", ...decisions.map(entry), decisions.length === 0 && empty(nothing));
}

byId("decision-filter").append(...FILTERS.map(([title, query]) => new Option(title, query)));
byId("decision-filter").addEventListener("change", () => {
  refreshDecisions().catch((error) => fill("decisions", empty(explain(error))));
});
