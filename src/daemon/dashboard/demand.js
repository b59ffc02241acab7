// What tenants ask for, from the journal and the chain.

import {withQuery} from "./api.js";
import {choice, chosen} from "./controls.js";
import {columns, legend, overTime} from "./demand_charts.js";
import {element, empty} from "./dom.js";
import {count, number} from "./format.js";
import {missedDemand} from "./missed.js";

/**
 * @typedef {{asked: number, leased: number, declined_checks: number}} Series
 * @typedef {{cpu_millis: number, memory_bytes: number, gpus: number}} Amounts
 * @typedef {{time: string, nodes: number, allocatable: Amounts, requested: Amounts}} UsePoint
 * @typedef {{up_to_usd_per_month: string, bids: number, won: number}} PriceStep
 * @typedef {object} Demand
 * @property {string} from
 * @property {string} to
 * @property {number} orders
 * @property {number} bids
 * @property {number} leases
 * @property {number} declined_checks
 * @property {{title: string, buckets: (Series & {label: string})[]}[]} histograms
 * @property {(Series & {code: string})[]} declines
 * @property {{gpu_model?: string, prices: PriceStep[]}[]} win_rates
 * @property {{name: string, points: UsePoint[]}[]} node_sizes
 * @property {import("./missed.js").Missed} [missed]
 * @property {string[]} notes
 */

const PERIODS = [["7d", "7 days"], ["24h", "24 hours"], ["30d", "30 days"], ["all", "All"]];

/** @type {{key: keyof Series, title: string, tone: string}[]} */
const SERIES = [
  {key: "asked", title: "Asked", tone: "blue"},
  {key: "leased", title: "Leased", tone: "green"},
  {key: "declined_checks", title: "Declined checks", tone: "amber"},
];

/** @type {{key: keyof Amounts, title: string, tone: string}[]} */
const RESOURCES = [
  {key: "cpu_millis", title: "CPU", tone: "blue"},
  {key: "memory_bytes", title: "Memory", tone: "violet"},
  {key: "gpus", title: "GPUs", tone: "green"},
];

/**
 * @param {string} title
 * @param {Node} drawing
 */
function chart(title, drawing) {
  return element("figure", "chart", element("figcaption", "", title), drawing);
}

/**
 * @param {string} title
 * @param {Node | false} key
 * @param {Node[]} charts
 */
function group(title, key, charts) {
  return charts.length > 0 && element("div", "chart-group",
    element("div", "line", element("h3", "", title), key), element("div", "charts", ...charts));
}

/** @param {(Series & {label: string})[]} buckets */
function histogram(buckets) {
  const most = Math.max(1, ...buckets.flatMap((bucket) => SERIES.map(({key}) => bucket[key])));
  return columns(number(most), buckets.map((bucket) => ({
    label: bucket.label.replace("<=", "≤"),
    detail: SERIES.map(({key, title}) => `${title}: ${number(bucket[key])}`).join("\n"),
    bars: SERIES.map(({key, tone}) => ({tone, share: bucket[key] / most})),
  })));
}

/** @param {Demand["declines"]} declines */
function declinesByReason(declines) {
  const most = Math.max(1, ...declines.flatMap((row) => [row.asked, row.declined_checks]));
  return element("div", "reasons", ...declines.flatMap((row) => [
    element("code", "", row.code),
    element("div", "", ...SERIES.filter(({key}) => row[key] > 0).map(({key, title, tone}) => {
      const bar = element("span", `mark ${tone}`);
      bar.style.width = `${70 * row[key] / most}%`;
      bar.title = title;
      return element("div", "reason-bar", bar, number(row[key]));
    })),
  ]));
}

/** @param {Demand["win_rates"][number]} rates */
function winRates({gpu_model: model, prices}) {
  const drawing = columns("100%", prices.map((step) => ({
    label: `≤${number(Number(step.up_to_usd_per_month))}`,
    detail: `Won ${number(step.won)} of ${count(step.bids, "bid")}`,
    caption: `${number(step.won)}/${number(step.bids)}`,
    bars: [{tone: "green", share: step.won / step.bids}],
  })));
  return chart(model === undefined ? "Per CPU, orders without GPUs" : `Per GPU: ${model}`, drawing);
}

/**
 * @param {Demand["node_sizes"][number]} size
 * @param {Demand} demand
 */
function use({name, points}, demand) {
  const lines = RESOURCES.map(({key, title, tone}) => ({
    title,
    tone,
    points: points.filter((point) => point.allocatable[key] > 0).map((point) => (
      {time: new Date(point.time), share: point.requested[key] / point.allocatable[key]})),
  }));
  return chart(`${name} · ${count(points[points.length - 1].nodes, "node")}`,
    overTime(new Date(demand.from), new Date(demand.to), lines));
}

/** @param {Demand} demand */
function draw(demand) {
  const sizes = demand.histograms.filter(({buckets}) => buckets.length > 0)
    .map(({title, buckets}) => chart(title, histogram(buckets)));
  if (demand.declines.length > 0) {
    sizes.push(chart("Declines by reason", declinesByReason(demand.declines)));
  }
  return [
    demand.orders + demand.declined_checks === 0 ?
      !demand.missed && empty("No orders in this period.") :
      element("p", "", [count(demand.orders, "order"), count(demand.bids, "bid"),
        count(demand.leases, "lease"), count(demand.declined_checks, "declined check"),
      ].join(" · ")),
    demand.missed !== undefined && missedDemand(demand.missed),
    group("Replicas by size, and declines", legend(SERIES), sizes),
    group("Win rate by price, in USD a month", false, demand.win_rates.map(winRates)),
    group("Requested of allocatable, by node size", legend(RESOURCES),
      demand.node_sizes.map((size) => use(size, demand))),
    element("p", "muted small", demand.notes.join(" ")),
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
    hint: "This page charts what tenants ask for, and what wins.",
    draw,
  }],
};
