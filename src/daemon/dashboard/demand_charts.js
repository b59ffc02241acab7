// The demand panel's drawings. A tone is a colour in demand.css, and a share is from 0 to 1.

import {element} from "./dom.js";
import {clock} from "./format.js";

const SVG = "http://www.w3.org/2000/svg";

/** @param {{title: string, tone: string}[]} entries */
export function legend(entries) {
  return element("div", "legend", ...entries.map(({title, tone}) =>
    element("span", "", element("span", `swatch mark ${tone}`), title)));
}

/**
 * @param {string} top What the full height stands for.
 * @param {Node} content
 * @param {Node} labels
 */
function plot(top, content, labels) {
  return element("div", "plot", element("span", "plot-top muted", top), content, labels);
}

/**
 * @param {string} top
 * @param {{label: string, detail: string, caption?: string,
 *          bars: {tone: string, share: number}[]}[]} groups
 */
export function columns(top, groups) {
  const drawn = groups.map(({label, detail, bars}) => {
    const column = element("div", "column", ...bars.map(({tone, share}) => {
      const bar = element("span", `mark ${tone}`);
      bar.style.height = share > 0 ? `max(${100 * share}%, 2px)` : "0";
      return bar;
    }));
    column.title = `${label}\n${detail}`;
    column.setAttribute("role", "img");
    return column;
  });
  // With many columns there is room for only some of the labels.
  const widest = Math.max(...groups.map(({label}) => label.length));
  const every = Math.ceil(groups.length * widest / 44);
  const labels = groups.map(({label, caption = ""}, index) =>
    element("span", "", index % every === 0 && `${label}\n${caption}`));
  return plot(top, element("div", "plot-area", ...drawn),
    element("div", "plot-labels centred", ...labels));
}

/**
 * @param {Date} from
 * @param {Date} to
 * @param {{title: string, tone: string, points: {time: Date, share: number}[]}[]} lines
 */
export function overTime(from, to, lines) {
  const drawing = document.createElementNS(SVG, "svg");
  drawing.setAttribute("class", "plot-area");
  drawing.setAttribute("viewBox", "0 0 100 100");
  drawing.setAttribute("preserveAspectRatio", "none");
  const span = Math.max(to.getTime() - from.getTime(), 1);
  const step = 100 / 48;
  for (const {title, tone, points} of lines.filter((line) => line.points.length > 0)) {
    const corners = points.map(({time, share}) =>
      [100 * (time.getTime() - from.getTime()) / span, 100 - 100 * Math.min(share, 1)]);
    // Each point is the mean of the stretch that it starts.
    const [x, y] = corners[corners.length - 1];
    const line = document.createElementNS(SVG, "polyline");
    line.setAttribute("class", tone);
    line.setAttribute("points", [...corners, [Math.min(x + step, 100), y]].join(" "));
    const hint = document.createElementNS(SVG, "title");
    hint.textContent = `${title}: ${Math.round(100 - y)}% at the end`;
    line.append(hint);
    drawing.append(line);
  }
  return plot("100%", drawing,
    element("div", "plot-labels", ...[from, to].map((time) => element("span", "", clock(time)))));
}
