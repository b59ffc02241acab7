// The largest replica that would get a bid, for each GPU model and without one.

import {element, table} from "./dom.js";
import {number, size} from "./format.js";

const NOTHING = "–";

/**
 * Never rounded up, so that what is shown gets a bid.
 * @param {Replica} replica
 */
function amounts(replica) {
  return [String(replica.cpu_millis / 1000), size(replica.memory_bytes, Math.floor)];
}

/**
 * @param {string} title
 * @param {Offer} offer
 * @param {number} away Idle GPUs that no order can have.
 * @param {string[]} gpuFigures
 */
function row(title, offer, away, ...gpuFigures) {
  const remarks = offer.reasons.map((reason) => reason.message);
  if (away > 0) remarks.push(`${number(away)} held or out of service`);
  if (offer.most_memory) remarks.push(`or ${amounts(offer.most_memory).join(" CPU with ")}`);
  return [
    element("div", "", element("strong", "", title),
      ...remarks.map((remark) => element("p", "muted small", remark))),
    ...gpuFigures,
    ...(offer.cpu_millis > 0 ? amounts(offer) : [NOTHING, NOTHING]),
  ];
}

/** @type {Panel<Capacity>} */
export const capacityPanel = {
  id: "capacity",
  title: "The most that one replica can get",
  source: () => "v1/capacity",
  draw: (capacity) => [table("figures", ["Model", "Idle", "GPUs", "CPU", "Memory"], [
    ...capacity.gpus.map((gpu) =>
      row(gpu.model || gpu.vendor, gpu, gpu.idle - gpu.available,
        number(gpu.idle), number(gpu.max_per_replica))),
    row("No GPU", capacity.cpu_only, 0, NOTHING, NOTHING),
  ])],
};
