// One resource of a node or of the cluster, as a bar.

import {element} from "./dom.js";
import {cpus, number, size} from "./format.js";

/** @typedef {{key: keyof Amounts, title: string, show: (amount: number) => string}} Resource */

/** @type {Resource[]} */
export const RESOURCES = [
  {key: "cpu_millis", title: "CPU", show: cpus},
  {key: "memory_bytes", title: "Memory", show: size},
  {key: "ephemeral_storage_bytes", title: "Disk", show: size},
  {key: "gpus", title: "GPUs", show: number},
];

const PARTS = /** @type {const} */ (["used", "held", "reserved", "open"]);

/**
 * Splits allocatable into parts that add up to it, although a reserve can exceed what is free.
 * @param {Room} room
 * @param {keyof Amounts} key
 */
function partsOf(room, key) {
  const free = room.free[key];
  const held = Math.min(room.pending[key] + room.held[key], free);
  const reserved = Math.min(room.reserved[key] + room.headroom[key], free - held);
  return {used: room.allocatable[key] - free, held, reserved, open: free - held - reserved};
}

/**
 * @param {Room} room
 * @param {Resource} resource
 */
export function bar(room, {key, show}) {
  const parts = partsOf(room, key);
  const whole = element("div", "bar", ...PARTS.filter((name) => parts[name] > 0).map((name) => {
    const part = element("span", name);
    part.style.width = `${100 * parts[name] / room.allocatable[key]}%`;
    return part;
  }));
  whole.title = PARTS.map((name) => `${show(parts[name])} ${name}`).join(", ");
  whole.setAttribute("role", "img");
  return whole;
}

export function legend() {
  return PARTS.map((name) => element("span", "", element("span", `swatch ${name}`), name));
}
