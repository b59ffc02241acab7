// An order's story. A decision links to #/why?owner=OWNER, with dseq=DSEQ if it is known.

import {withQuery} from "./api.js";
import {field} from "./controls.js";
import {price, reasons, verdict} from "./decision.js";
import {caption, element, empty, keyed, link, notes, pill} from "./dom.js";
import {moment, sentence, words} from "./format.js";
import {finding, storyLink} from "./report_parts.js";
import {addressOf} from "./route.js";

/** @type {Record<string, "good" | "warn" | "bad">} */
const OUTCOME_TONES = {won: "good", lost: "warn", not_asked: "warn", declined: "bad"};

/**
 * As in `bidgate why`, an order is DSEQ, OWNER/DSEQ or OWNER/DSEQ/GSEQ/OSEQ.
 * @param {URLSearchParams} query
 */
function orderIn(query) {
  const parts = (query.get("dseq") ?? "").trim().split("/");
  const owner = parts.length > 1 && /\D/.test(parts[0]) ? parts.shift() : query.get("owner");
  const [dseq, gseq, oseq] = parts;
  return {owner, dseq, gseq, oseq};
}

/** @param {ChainOrder} order */
function story({owner, dseq, gseq, oseq, outcome, story: sentences}) {
  const name = [owner, dseq, gseq, oseq].join("/");
  return keyed(name, element("article", "decision",
    element("p", "line", pill(OUTCOME_TONES[outcome] ?? "plain", words(outcome)),
      element("strong", "", name)),
    element("ul", "story", ...sentences.map((text) => element("li", "", text)))));
}

/**
 * @param {ChainOrders} report
 * @param {URLSearchParams} query
 */
function drawStories({orders, lag, notes: said}, query) {
  const {owner, dseq} = orderIn(query);
  if (!dseq) return [empty("Enter an order's dseq, to see what became of it, and why.")];
  if (orders.length > 0) {
    return [...orders.map(story),
      notes(lag ? [...said, `The latest blocks may be missing: ${lag}`] : said)];
  }
  // Finding nothing means "no" only if nothing was out of sight.
  if (lag) return [finding("warn", "Cannot tell whether there is such an order", sentence(lag))];
  return [
    finding("plain", `No order is known for ${dseq}`,
      !owner && "With its owner, an older order is looked up on the RPC node."),
    notes(said),
  ];
}

/** @type {Panel<ChainOrders>} */
const storyPanel = {
  id: "why",
  title: "What became of an order",
  controls: (query) =>
    [field(query, "dseq", "Dseq, or OWNER/DSEQ"), field(query, "owner", "Owner")],
  // No order has dseq 0. Asking for it tells at once whether the chain is followed.
  source: (query) => withQuery("v1/orders", orderIn(query).dseq ? orderIn(query) : {dseq: "0"}),
  // Each question may go to the RPC node.
  slow: true,
  hint: "This page tells who won an order and at what price, or why it never reached the hook.",
  draw: drawStories,
};

/** @param {PastDecision} decision */
function ownersOrder(decision) {
  const {id, time, owner, dseq} = decision;
  return keyed(id, element("article", "decision",
    element("div", "line", verdict(decision), moment(time),
      dseq !== undefined && storyLink(owner, dseq, `Order ${dseq}`), price(decision)),
    reasons(decision)));
}

/** @type {Panel<Decisions | undefined>} */
const ownerPanel = {
  id: "owners-orders",
  title: "This owner's latest orders",
  source(query) {
    const {owner, dseq} = orderIn(query);
    return Boolean(owner) && !dseq && withQuery("v1/decisions", {owner, limit: "10"});
  },
  draw: (found, query) => found === undefined ? [] : [
    caption("The hook is not told an order's dseq, so only a lease gives it here. For any other " +
      "order, the tenant or a block explorer has it."),
    found.decisions.length > 0 ? element("div", "", ...found.decisions.map(ownersOrder)) :
      empty("None is known to have reached the hook."),
    found.next !== undefined &&
      element("p", "", link(addressOf("orders", {q: orderIn(query).owner}), "All of them")),
  ],
};

/** @type {Page} */
export const whyPage = {path: "why", title: "Why", panels: [storyPanel, ownerPanel]};
