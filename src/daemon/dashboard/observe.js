// In observe mode, what enforcing would have done.

import {withQuery} from "./api.js";
import {choice, chosen} from "./controls.js";
import {caption, element, link, notes, table, tile, withCode} from "./dom.js";
import {count, dollars, dotted, moment, money, number, period} from "./format.js";
import {finding, part, storyLink} from "./report_parts.js";
import {addressOf} from "./route.js";

const PERIODS = [["", "All"], ["24h", "24 hours"], ["7d", "7 days"], ["30d", "30 days"]];

const VERDICTS = /** @type {const} */ ({
  safe: ["good", "Yes, it is safe"],
  worth_it: ["good", "Yes, it is worth it"],
  costly: ["bad", "It would cost you"],
  too_early: ["warn", "Not known yet"],
  not_observed: ["plain", "Nothing to judge"],
});

/**
 * @param {Observed} report
 * @param {string} since
 */
function costs({bids, flagged, reasons, estimated}, since) {
  const row = (/** @type {Child} */ name, /** @type {Takings} */ takings) => [name,
    number(takings.orders), number(takings.won), money(takings.paid_usd, estimated),
    number(takings.running), dollars(takings.usd_per_month)];
  return part("costs", "What it would have cost",
    table("figures stacked paired", ["Orders", "Bids", "Won", "Paid", "Still run", "A month"], [
      row("All", bids),
      row(element("strong", "", "Enforcing would decline"), flagged),
      ...reasons.map(({code, ...takings}) => row(element("code", "within",
        link(addressOf("orders", {show: "flagged", reason: code, since}), code)), takings)),
    ]),
    reasons.length > 1 && caption("An order counts under each rule that it failed."));
}

/** @param {Observed} report */
function protection({protects: harm, estimated}) {
  return part("protected", "What it would have protected", element("div", "tiles",
    tile("Stranded GPU-hours", number(harm.gpu_hours), harm.stranding_leases > 0 && caption(
      `up to ${count(harm.most_gpus_stranded, "GPU")} at once, ` +
      `by ${count(harm.stranding_leases, "lease")}`)),
    tile("Their likely worth", money(harm.likely_worth_usd, true), harm.stranding_leases > 0 &&
      caption(`${harm.gpus_leased_percent}% of ${dollars(harm.gpu_worth_usd)} at full use`)),
    tile("GPU orders kept out", number(harm.gpu_orders_blocked)),
    tile("Leases that did not fit", number(harm.unfit_leases), harm.unfit_leases > 0 && caption(
      `They paid ${money(harm.unfit_paid_usd, estimated)}, and ` +
      `${number(harm.leases_without_node)} had no node`))));
}

/** @param {Observed} report */
function lostLeases({leases, leases_omitted: omitted}) {
  const rows = leases.map(({owner, dseq, started, ended, ...lease}) => [
    element("div", "", element("strong", "", lease.asked_for),
      element("p", "small", dseq !== undefined && storyLink(owner, dseq), " ", owner),
      element("p", "muted small", lease.why)),
    moment(started),
    ended === undefined ? "Still runs" : moment(ended),
    dollars(lease.usd_per_month),
    money(lease.paid_usd, lease.estimated),
  ]);
  return part("lost-leases", "Leases that it would have lost",
    table("figures stacked paired", ["Lease", "Started", "Ended", "A month", "Paid"], rows,
      leases.map(({owner, dseq, started}) => `${owner}/${dseq}/${started}`)),
    omitted > 0 && caption(`And ${number(omitted)} more, which paid less.`));
}

/**
 * @param {Observed} report
 * @param {URLSearchParams} query
 */
function drawObserved(report, query) {
  const [tone, headline] = VERDICTS[report.verdict];
  const nextStep = tone === "good" && report.mode === "observe" ?
    " To turn it on, set `mode: enforce`." : "";
  const verdict = finding(tone, headline, ...withCode(report.summary + nextStep));
  if (report.orders === 0) return [verdict];
  return [
    verdict,
    caption(dotted(`${count(report.orders, "order")} in ` +
      `${count(report.observed_hours, "hour")} of observe mode`, period(report),
      "~ marks an estimate")),
    costs(report, chosen(query, "since", PERIODS)),
    report.flagged.won > 0 && protection(report),
    report.leases.length > 0 && lostLeases(report),
    notes(report.notes),
  ];
}

/** @type {Page} */
export const observePage = {
  path: "observe",
  title: "Safe to enforce?",
  listed: (health) => health?.mode === "observe",
  panels: [{
    id: "observe",
    title: "Is it safe to enforce?",
    controls: (query) => [choice(query, "since", "Period", PERIODS)],
    source: (query) => withQuery("v1/observe", {since: chosen(query, "since", PERIODS)}),
    slow: true,
    hint: "This page weighs what enforcing would have cost against what it would have protected.",
    draw: drawObserved,
  }],
};
