// What tenants ask for, from the journal and the chain.

import {withQuery} from "./api.js";
import {barChart, chart, gallery, timeChart} from "./charts.js";
import {choice, chosen} from "./controls.js";
import {caption, element, notes} from "./dom.js";
import {count, dollars, dotted, number} from "./format.js";
import {missedDemand} from "./missed.js";
import {part} from "./report_parts.js";

const PERIODS = [["7d", "7 days"], ["24h", "24 hours"], ["30d", "30 days"], ["all", "All"]];
const SCALES = "Each column has its own scale.";

/** @type {{key: keyof DemandCounts, title: string, tone: string}[]} */
const SERIES = [
  {key: "asked", title: "Asked", tone: "blue"},
  {key: "leased", title: "Leased", tone: "green"},
  {key: "declined_checks", title: "Declined checks", tone: "amber"},
];

/** @type {{key: keyof MeanAmounts, title: string, tone: string}[]} */
const RESOURCES = [
  {key: "cpu_millis", title: "CPU", tone: "blue"},
  {key: "memory_bytes", title: "Memory", tone: "violet"},
  {key: "gpus", title: "GPUs", tone: "green"},
];

/**
 * @param {string} axis
 * @param {(DemandCounts & {label: string})[]} rows
 * @param {Demand} demand
 */
function countChart(axis, rows, demand) {
  const series = SERIES.filter(({key}) => key !== "declined_checks" || demand.declined_checks > 0);
  return barChart(axis, series, rows.map((row) => ({
    label: row.label.replace("<=", "≤"),
    bars: series.map(({key}) => ({value: row[key], text: number(row[key])})),
  })));
}

/** @param {Demand["win_rates"][number]} rates */
function winRates({gpu_model: model, prices}) {
  const rows = prices.map(({up_to_usd_per_month: price, bids, won}) => ({
    label: `≤ ${dollars(price)}`,
    bars: [{value: won / bids, text: `${number(won)} of ${number(bids)}`}],
  }));
  return chart(model === undefined ? "Per CPU, orders without GPUs" : `Per GPU: ${model}`,
    barChart("A month", [{title: "Bids won", tone: "green"}], rows, 1));
}

/**
 * @param {Demand["node_sizes"][number]} size
 * @param {Demand} demand
 */
function use({name, points}, demand) {
  const resources = RESOURCES.filter(({key}) => points.some((at) => at.allocatable[key] > 0));
  const shares = points.map(({time, allocatable, requested}) => ({
    time,
    shares: resources.map(({key}) =>
      allocatable[key] > 0 ? requested[key] / allocatable[key] : undefined),
  }));
  return chart(`${name} · ${count(points[points.length - 1].nodes, "node")}`,
    ...timeChart("Requested, of what is allocatable", resources, shares, demand));
}

/** @param {Demand} demand */
function charts(demand) {
  const sizes = demand.histograms.filter(({buckets}) => buckets.length > 0)
    .map(({title, buckets}) => chart(title, countChart("Size", buckets, demand)));
  const declines = demand.declines.map((row) => ({...row, label: row.code}));
  return [
    sizes.length > 0 && part("sizes", "Replicas by size",
      caption(`Bars count replicas. ${SCALES}`), gallery(...sizes)),
    declines.length > 0 && part("declines", "Orders that failed a rule",
      caption(`An order counts under each rule that it failed. ${SCALES}`),
      gallery(chart("Declines by reason", countChart("Reason", declines, demand)))),
    demand.win_rates.length > 0 &&
      part("win-rates", "Win rate by price", gallery(...demand.win_rates.map(winRates))),
    demand.node_sizes.length > 0 && part("use", "Use over time, by node size",
      gallery(...demand.node_sizes.map((size) => use(size, demand)))),
  ];
}

/** @param {Demand} demand */
function drawDemand(demand) {
  const {orders, bids, leases, declined_checks: checks} = demand;
  const counts = dotted(count(orders, "order"), count(bids, "bid"), count(leases, "lease"),
    count(checks, "declined check"));
  return [
    element("div", orders + checks === 0 ? "hint" : "content",
      element("p", "", orders + checks === 0 ? "No orders are recorded for this period." : counts),
      notes(demand.notes)),
    demand.missed !== undefined && missedDemand(demand.missed),
    ...charts(demand),
    demand.missed === undefined && missedDemand(undefined),
  ];
}

/** @type {Page} */
export const demandPage = {
  path: "demand",
  title: "Demand",
  panels: [{
    id: "demand",
    title: "Demand",
    controls: (query) => [choice(query, "since", "Period", PERIODS)],
    source(query) {
      const since = chosen(query, "since", PERIODS);
      return withQuery("v1/demand", {since: since === "all" ? null : since});
    },
    slow: true,
    hint: "With a journal, this page charts what tenants ask for, and what wins. With " +
      "chain.rpc_url and chain.provider, it also shows the orders that never reached the hook.",
    draw: drawDemand,
  }],
};
