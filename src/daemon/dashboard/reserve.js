// What idle GPUs keep now, and why.

import {caption, element, table} from "./dom.js";
import {cpus, number, size} from "./format.js";
import {INVENTORY} from "./room.js";

/** @param {Reserve} reserve */
function reserveRow({model, idle_gpus: idle, per_gpu: each, some_keep_less: varies, why}) {
  const amounts = [
    each.cpu_millis > 0 && `${cpus(each.cpu_millis)} CPU`,
    each.memory_bytes > 0 && `${size(each.memory_bytes)} of memory`,
    each.ephemeral_storage_bytes > 0 && `${size(each.ephemeral_storage_bytes)} of disk`,
  ].filter(Boolean).join(", ");
  const kept = amounts === "" ? "nothing" : `${varies ? "up to " : ""}${amounts}`;
  return [element("strong", "", model || "unlabelled"), number(idle), kept, why];
}

/** @param {Contract} contract */
function contractLine({owner, model, gpus, running, kept}) {
  const missing = gpus - running - kept;
  return element("li", missing > 0 ? "warn" : "",
    `Contract with ${owner} for ${number(gpus)} ${model}: ${number(running)} running, ` +
    `${number(kept)} kept idle${missing > 0 ? `, ${number(missing)} not free` : ""}.`);
}

/** @type {Panel<Inventory>} */
export const reservePanel = {
  id: "reserve",
  title: "Kept for idle GPUs",
  ...INVENTORY,
  draw: ({reserves, contracts, forgets_at_restart: forgets}) => [
    reserves.length > 0 &&
      table("reserves stacked", ["GPU", "Idle", "Each keeps", "Why"], reserves.map(reserveRow)),
    contracts.length > 0 && element("ul", "", ...contracts.map(contractLine)),
    forgets && reserves.length > 0 &&
      caption("There is no journal, so a restart forgets the leases that have ended."),
  ],
};
