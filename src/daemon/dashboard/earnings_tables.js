// The same earnings, cut three ways.

import {barChart, chart, gallery} from "./charts.js";
import {element, link, table} from "./dom.js";
import {dollars, money, number} from "./format.js";
import {part} from "./report_parts.js";
import {addressWith} from "./route.js";

const MONTH = new Intl.DateTimeFormat("en", {year: "numeric", month: "short", timeZone: "UTC"});
const MODEL_NAMES = new Map([["none", "No GPUs"], ["unknown", "Model not known"]]);

/** @typedef {[name: Child, earned: Earned & {gpu_time?: GpuTime}]} EarnedRow */

/** @type {[string, (earned: EarnedRow[1]) => Child | undefined][]} */
const COLUMNS = [
  ["Earned", ({usd, estimated}) => money(usd, estimated)],
  ["Estimated", ({estimated_usd: usd, estimated}) => estimated && dollars(usd)],
  ["Leases", ({leases}) => number(leases)],
  ["GPU-hours", ({gpu_time: time}) => time && number(time.installed_gpu_hours)],
  ["Leased hours", ({gpu_time: time}) => time && number(time.leased_gpu_hours)],
  ["Idle hours", ({gpu_time: time}) => time && number(time.idle_gpu_hours)],
  ["Idle share", ({gpu_time: time}) => time && `${time.idle_percent}%`],
];

/** @param {string} month Such as "2026-01". */
export function monthName(month) {
  return MONTH.format(new Date(month));
}

/** @param {ModelEarnings} earned */
function modelName({gpu_model: model}) {
  return MODEL_NAMES.get(model) ?? model;
}

/**
 * @param {string} heading
 * @param {EarnedRow[]} rows
 * @param {string[]} [keys]
 */
function earnedTable(heading, rows, keys) {
  const filled = COLUMNS.filter(([, cell]) => rows.some(([, earned]) => cell(earned)));
  return table("figures stacked paired", [heading, ...filled.map(([title]) => title)],
    rows.map(([name, earned]) => [name, ...filled.map(([, cell]) => cell(earned) ?? false)]), keys);
}

/** @param {Earnings["months"]} months */
function monthCharts(months) {
  const income = months.map(({month, usd, estimated}) =>
    ({label: monthName(month), bars: [{value: Number(usd), text: money(usd, estimated)}]}));
  const idle = months.flatMap(({month, gpu_time: time}) => time ?
    [{label: monthName(month), bars: [{value: time.idle_percent, text: `${time.idle_percent}%`}]}] :
    []);
  return gallery(
    chart("Income", barChart("Month", [{title: "Earned", tone: "green"}], income)),
    idle.length > 0 && chart("Idle GPU time",
      barChart("Month", [{title: "Share of GPU-hours", tone: "amber"}], idle, 100)));
}

/** @param {Earnings} report */
export function byMonth({months}) {
  if (months.length < 2) return false;
  /** @type {EarnedRow[]} */
  const rows = months.flatMap(({month, models, ...earned}) => [
    [element("strong", "", link(addressWith({from: month, to: month}), monthName(month))), earned],
    ...models.map((model) =>
      /** @type {EarnedRow} */ ([element("span", "within", modelName(model)), model])),
  ]);
  return part("months", "By month, in UTC", monthCharts(months), element("details", "",
    element("summary", "muted", "Each month by GPU model"), earnedTable("Month", rows)));
}

/** @param {Earnings} report */
export function byModel({models}) {
  return models.length > 0 && part("models", "By GPU model",
    earnedTable("Model", models.map((model) => [modelName(model), model])));
}

/** @param {Earnings} report */
export function byOwner({owners, other_owners: others}) {
  /** @type {EarnedRow[]} */
  const rows = owners.map(({owner, ...earned}) => [link(addressWith({owner}), owner), earned]);
  if (others) rows.push(["All other owners", others]);
  return rows.length > 0 && part("owners", "By owner",
    earnedTable("Owner", rows, [...owners.map(({owner}) => owner), "all others"]));
}
