// What the network's orders went for, beside our prices.

import {barChart, chart, gallery} from "./charts.js";
import {choice, chosen} from "./controls.js";
import {caption, element, empty, facts, notes, said} from "./dom.js";
import {count, dollars, dotted, number, period} from "./format.js";

const PERIODS = [["30d", "30 days"], ["24h", "24 hours"], ["7d", "7 days"], ["90d", "90 days"]];

/** @param {ProductMarket} market */
function prices(market) {
  const rows = [
    {label: "Winners' lower quartile", price: market.lower_quartile},
    {label: "Winners' median", price: market.median},
    {label: "Winners' upper quartile", price: market.upper_quartile},
    {label: "Yours", price: market.our_price, tone: "amber"},
    {label: "Would have earned most", price: market.best?.price, tone: "green"},
  ].flatMap(({label, price, tone}) => price === undefined ? [] :
    [{label, bars: [{value: Number(price), text: dollars(price), tone}]}]);
  const title = `A month for each ${market.per.toUpperCase()}`;
  return rows.length > 0 && barChart("Price", [{title, tone: "blue"}], rows);
}

/** @param {ProductMarket} market */
function outcomes({bids, win_rate_percent: winRate, paid_ours_or_more_percent: paidOurs}) {
  return facts([
    ["Your bids", `${number(bids.won)} won, ${number(bids.lost)} lost, ` +
      `${number(bids.nobody_leased)} that nobody leased`],
    ["Win rate", winRate === undefined ? "" : `${winRate}%`],
    ["Paid yours or more", paidOurs === undefined ? "" : `${paidOurs}%`],
  ]);
}

/** @param {ProductMarket} market */
function product(market) {
  return chart(market.gpu_model ?? "CPU work",
    caption(dotted(`You have ${count(market.supply, market.per.toUpperCase())}`,
      `${count(market.leases, "lease")} by ${count(market.owners, "owner")} on the network`)),
    element("p", "advice", ...said(market.advice)),
    prices(market),
    outcomes(market));
}

/** @type {Panel<Market>} */
const marketPanel = {
  id: "market",
  title: "Market",
  controls: (query) => [choice(query, "since", "Period", PERIODS)],
  source: (query) => `v1/market?since=${chosen(query, "since", PERIODS)}`,
  slow: true,
  hint: "This page shows what winning bids paid, and the price that would have earned most.",
  draw: (report) => [
    element("p", "", dotted(`${count(report.orders, "order")} on the network`, period(report))),
    report.markets.length > 0 ? gallery(...report.markets.map(product)) : empty("No markets."),
    notes([
      "A price is a whole order's, divided by its GPUs, or by its CPUs if it has none.",
      "Counts are totals. In a quartile or a percentage, each owner has one vote.",
      ...report.notes,
    ]),
  ],
};

/** @type {Page} */
export const marketPage = {path: "market", title: "Market", panels: [marketPanel]};
