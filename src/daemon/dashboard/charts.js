// The reports' charts. Each names both its axes and has every value as text, so none needs a
// pointer. A tone is a colour in charts.css.

import {caption, element, having, keyed, table} from "./dom.js";
import {moment} from "./format.js";

const SVG = "http://www.w3.org/2000/svg";
// The daemon cuts a period into this many.
const STRETCHES = 48;

/**
 * @typedef {{title: string, tone: string}} Series
 * @typedef {{value: number, text: string, tone?: string}} Bar
 * @typedef {{time: string, shares: (number | undefined)[]}} Point A share for each series, to 1.
 */

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function chart(title, ...children) {
  return keyed(title, element("figure", "chart", element("figcaption", "", title), ...children));
}

/** @param {Child[]} charts */
export function gallery(...charts) {
  return element("div", "charts", ...charts);
}

/**
 * A row for each label, and a column of bars for each series.
 * @param {string} axis What the labels are.
 * @param {Series[]} series
 * @param {{label: Child, bars: Bar[]}[]} rows
 * @param {number} [full] The value of a whole bar, if not its column's largest.
 */
export function barChart(axis, series, rows, full) {
  const most = series.map((_, column) =>
    full ?? Math.max(...rows.map(({bars}) => bars[column].value)));
  const drawn = rows.map(({label, bars}) => [label, ...bars.map(({value, text, tone}, column) => {
    const mark = element("span", `mark ${tone ?? series[column].tone}`);
    mark.style.setProperty("--share", String(value / most[column]));
    return element("div", value > 0 ? "measure" : "measure muted", value > 0 && mark, text);
  })]);
  const made = table(series.length > 1 ? "bars several" : "bars",
    [axis, ...series.map(({title}) => title)], drawn);
  const widest = Math.max(...rows.flatMap(({bars}) => bars.map(({text}) => text.length)));
  made.style.setProperty("--text", `${widest}ch`);
  made.style.setProperty("--series", String(series.length));
  return made;
}

/** @param {number | undefined} share */
function percent(share) {
  return share === undefined ? "" : `${Math.round(100 * share)}%`;
}

/**
 * Each point is the mean of the stretch that it starts. Where there is none, the line has a gap.
 * @param {Report} period
 * @param {Point[]} points
 * @param {number} column
 */
function outline({from, to}, points, column) {
  const span = Math.max(Date.parse(to) - Date.parse(from), 1);
  let reached = -Infinity;
  return points.map(({time, shares}) => {
    const share = shares[column];
    if (share === undefined) return "";
    const x = STRETCHES * (Date.parse(time) - Date.parse(from)) / span;
    const pen = x - reached < 0.5 ? "L" : "M";
    reached = Math.min(x + 1, STRETCHES);
    return `${pen}${x} ${1 - Math.min(share, 1)}H${reached}`;
  }).join("");
}

/**
 * Shares over time.
 * @param {string} axis What they are shares of.
 * @param {Series[]} series
 * @param {Point[]} points At least one.
 * @param {Report} period
 */
export function timeChart(axis, series, points, period) {
  const latest = series.map(({title}, column) =>
    `${title} ${percent(points[points.length - 1].shares[column])}`.trim());
  const drawing = having(
    {viewBox: `0 0 ${STRETCHES} 1`, preserveAspectRatio: "none", role: "img", "aria-label": axis},
    document.createElementNS(SVG, "svg"));
  drawing.append(...series.map(({tone}, column) => having(
    {class: tone, d: outline(period, points, column)}, document.createElementNS(SVG, "path"))));
  const ticks = (/** @type {string[]} */ texts) => texts.map((text) => element("span", "", text));
  return [
    caption(axis),
    element("div", "plot", element("div", "y-ticks", ...ticks(["100%", "50%", "0%"])), drawing,
      element("div", "x-ticks", ...ticks([moment(period.from), moment(period.to)]))),
    element("p", "legend", "Latest:", ...series.map(({tone}, column) =>
      element("span", "", element("span", `stroke ${tone}`), latest[column]))),
    element("details", "small", element("summary", "muted", "All values"),
      table("figures", ["From", ...series.map(({title}) => title)],
        points.map(({time, shares}) => [moment(time), ...shares.map(percent)]))),
  ];
}
