// The answers to the hook, newest first. The daemon searches, counts and pages them.

import {withQuery} from "./api.js";
import {choice, chosen, search} from "./controls.js";
import {plannedNodes, price, reasons, verdict} from "./decision.js";
import {element, empty, facts, having, keyed, link, notes, pill} from "./dom.js";
import {clock, count, cpus, dotted, number, size} from "./format.js";
import {servedPage, servedPager} from "./pager.js";
import {addressOf, addressWith} from "./route.js";

/** @type {Record<string, [string, Record<string, string>]>} */
const FILTERS = {
  all: ["All orders", {}],
  bids: ["Bids", {bid: "true"}],
  declines: ["Declines", {bid: "false"}],
  flagged: ["Would decline", {would_decline: "true"}],
  gpus: ["GPU orders", {gpu: "true"}],
};
const CHOICES = Object.entries(FILTERS).map(([name, [title]]) => [name, title]);
const PERIODS =
  [["", "Any time"], ["1h", "1 hour"], ["24h", "24 hours"], ["7d", "7 days"], ["30d", "30 days"]];

/** @param {PastDecision["request"]} asked */
function summary(asked) {
  return [
    asked.gpus > 0 && count(asked.gpus, "GPU") + (asked.cards ? ` (${asked.cards})` : ""),
    `${cpus(asked.cpu_millis)} CPU`,
    size(asked.memory_bytes),
  ].filter(Boolean).join(", ") +
    (asked.replicas > 1 ? ` in ${count(asked.replicas, "replica")}` : "");
}

/** @param {PastDecision} decision */
function particulars(decision) {
  const {owner, dseq, leased, request: asked} = decision;
  return [
    facts([
      ["Services", number(asked.services)],
      ["Disk", size(asked.ephemeral_storage_bytes)],
      ["Most it pays", `${asked.max_price} ${asked.denom} a block`],
      ["Bid", decision.price && `${decision.price} ${asked.denom} a block`],
      ["Leased", leased && clock(leased)],
      ["Dseq", dseq],
    ]),
    owner !== "" && element("p", "line",
      link(addressOf("orders", {q: owner}), "This owner's orders"),
      link(addressOf("why", {owner, dseq}), dseq ? "What became of it" : "Look it up by its dseq")),
  ];
}

/** @param {PastDecision} decision */
function entry(decision) {
  const origin = dotted(clock(decision.time), decision.owner, plannedNodes(decision));
  return keyed(decision.id, element("article", "decision",
    element("div", "line", verdict(decision), decision.leased !== undefined && pill("good", "won"),
      element("strong", "", summary(decision.request)), price(decision)),
    reasons(decision),
    element("details", "small", element("summary", "muted", origin), ...particulars(decision))));
}

/**
 * @param {Decisions["counts"]} counts
 * @param {URLSearchParams} query
 */
function tally(counts, query) {
  const picked = query.get("reason");
  const sums = dotted(count(counts.orders, "order"), count(counts.bids, "bid"),
    `${number(counts.declined)} declined`,
    counts.would_decline > 0 && `${number(counts.would_decline)} that enforce would decline`);
  return having({id: "counts"}, element("div", "content",
    element("p", "", sums),
    element("p", "line chips",
      ...counts.reasons.map(({code, orders}) => keyed(code,
        having({"aria-current": String(code === picked)},
          link(addressWith({reason: code, page: null}),
            element("code", "", code), " ", element("strong", "", number(orders)))))),
      picked !== null && link(addressWith({reason: null, page: null}), "Any reason"))));
}

/** @param {Decisions} found */
function nothing({oldest, source}) {
  if (oldest) return empty(`No order matches, of those since ${clock(oldest)}.`);
  return empty(source === "journal" ?
    "The journal has no order yet." : "No order has come since bidgate started.");
}

/** @param {URLSearchParams} query */
function decisionsPath(query) {
  return withQuery("v1/decisions", {
    limit: "50",
    q: query.get("q")?.trim(),
    reason: query.get("reason"),
    since: chosen(query, "since", PERIODS),
    page: servedPage(query),
    ...FILTERS[chosen(query, "show", CHOICES)][1],
  });
}

/**
 * @param {Decisions} found
 * @param {URLSearchParams} query
 */
function drawDecisions(found, query) {
  return [
    found.oldest !== undefined && tally(found.counts, query),
    found.decisions.length > 0 ?
      keyed("rows", element("div", "rows", ...found.decisions.map(entry))) : nothing(found),
    servedPager(query, found.next, count(found.counts.orders, "order")),
    notes(found.notes),
  ];
}

/** @type {Panel<Decisions>} */
const decisionsPanel = {
  id: "decisions",
  title: "Decisions",
  source: decisionsPath,
  controls: (query) => [
    search(query, "q", "Owner, GPU, reason or dseq"),
    choice(query, "show", "Orders to show", CHOICES),
    choice(query, "since", "Period", PERIODS),
  ],
  news: (shown, latest) =>
    shown.decisions[0]?.id !== latest.decisions[0]?.id && "Show newer decisions",
  draw: drawDecisions,
};

/** @type {Page} */
export const ordersPage = {path: "orders", title: "Orders", panels: [decisionsPanel]};
