// The largest replica that would get a bid, for each GPU model and without one.

import {request} from "./api.js";
import {element, fill, table} from "./dom.js";
import {number, size} from "./format.js";

const NOTHING = "–";

/**
 * @param {string} title
 * @param {Offer} offer
 * @param {string[]} gpuFigures
 */
function row(title, offer, ...gpuFigures) {
  const offered = offer.cpu_millis > 0;
  const why = offer.reasons.map((reason) => element("p", "muted small", reason.message));
  return [
    element("div", "", element("strong", "", title), ...why),
    ...gpuFigures,
    // Never rounded up, so that what is shown gets a bid.
    offered ? String(offer.cpu_millis / 1000) : NOTHING,
    offered ? size(offer.memory_bytes, Math.floor) : NOTHING,
  ];
}

export async function refreshCapacity() {
  /** @type {Capacity} */
  const capacity = await request("v1/capacity");
  fill("capacity", table("figures", ["Model", "Idle", "GPUs", "CPU", "Memory"], [
    ...capacity.gpus.map((gpu) =>
      row(gpu.model || gpu.vendor, gpu, number(gpu.idle), number(gpu.max_per_replica))),
    row("No GPU", capacity.cpu_only, NOTHING, NOTHING),
  ]));
}
