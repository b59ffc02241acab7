// The largest replica that would get a bid, for each GPU model and without one. Its figures are
// shown as the daemon spells them: rounded either way, one could break a ratio.

import {caption, element, table} from "./dom.js";
import {dollars, number} from "./format.js";
import {pasteable} from "./pasteable.js";

const HEADINGS = ["Model", "GPUs", "CPU", "Memory", "Disk", "A month"];

/**
 * @param {string} title
 * @param {Replica} replica
 * @param {string[]} remarks
 */
function row(title, {sdl, usd_per_month: usd}, remarks) {
  const name = element("div", "", element("strong", "", title), ...remarks.map(caption),
    sdl !== undefined && element("details", "small", element("summary", "muted", "For an SDL"),
      pasteable(sdl.resources), caption(`With an amount of ${sdl.amount} uact or more.`)));
  const cells = sdl && usd ? [
    sdl.gpu !== undefined && String(sdl.gpu.units),
    ...[sdl.cpu, sdl.memory, sdl.storage].map((figure) => element("code", "", figure)),
    dollars(usd),
  ] : HEADINGS.slice(1).map(() => /** @type {const} */ (false));
  return {title, cells: [name, ...cells]};
}

/**
 * @param {string} title
 * @param {Offer} offer
 * @param {string[]} remarks
 */
function rowsOf(title, offer, remarks) {
  const first = row(title, offer, [...remarks, ...offer.reasons.map(({message}) => message)]);
  return offer.most_memory ? [first, row(`${title}, most memory`, offer.most_memory, [])] : [first];
}

/** @param {Capacity["gpus"][number]} offer */
function modelRows(offer) {
  const away = offer.idle - offer.available;
  return rowsOf(`${offer.vendor} ${offer.model}`.trim(), offer,
    [`${number(offer.idle)} idle${away > 0 ? `, ${number(away)} held or out of service` : ""}`]);
}

/** @type {Panel<Capacity>} */
export const capacityPanel = {
  id: "capacity",
  title: "The most that one replica can get",
  source: () => "v1/capacity",
  draw({gpus, cpu_only: cpuOnly}) {
    const rows = [...gpus.flatMap(modelRows), ...rowsOf("No GPU", cpuOnly, [])];
    return [table("figures stacked", HEADINGS,
      rows.map(({cells}) => cells), rows.map(({title}) => title))];
  },
};
