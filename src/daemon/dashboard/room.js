// One resource of a node or of the cluster, as a bar.

import {element, having} from "./dom.js";
import {cpus, number, size} from "./format.js";

/** @typedef {{key: keyof Amounts, title: string, show: (amount: number) => string}} Resource */

/** @type {Resource[]} */
export const RESOURCES = [
  {key: "cpu_millis", title: "CPU", show: cpus},
  {key: "memory_bytes", title: "Memory", show: size},
  {key: "ephemeral_storage_bytes", title: "Disk", show: size},
  {key: "gpus", title: "GPUs", show: number},
];

export const PARTS = /** @type {const} */ (["used", "held", "reserved", "open"]);

export const INVENTORY_PATH = "v1/inventory";

/**
 * For the panels that show it.
 * @type {Pick<Panel<Inventory>, "source" | "stale">}
 */
export const INVENTORY = {source: () => INVENTORY_PATH, stale: (inventory) => inventory.stale};

/**
 * The inventory has only the totals' parts, since each node's would add half to its size. They add
 * up to allocatable, although a reserve can exceed what is free.
 * @param {NodeRoom} node
 * @returns {Parts}
 */
export function partsOf(node) {
  const [used, held, reserved, open] = PARTS.map(() => ({...node.free}));
  for (const {key} of RESOURCES) {
    const free = node.free[key];
    used[key] = node.allocatable[key] - free;
    held[key] = Math.min(node.pending[key] + node.held[key], free);
    reserved[key] = Math.min(node.reserved[key] + node.headroom[key], free - held[key]);
    open[key] = free - held[key] - reserved[key];
  }
  return {used, held, reserved, open};
}

/**
 * @param {Parts} parts
 * @param {Resource} resource
 */
export function bar(parts, {key, show}) {
  const title = PARTS.map((name) => `${show(parts[name][key])} ${name}`).join(", ");
  const whole = PARTS.reduce((sum, name) => sum + parts[name][key], 0);
  return having({role: "img", title}, element("div", "bar",
    ...PARTS.filter((name) => parts[name][key] > 0).map((name) => {
      const part = element("span", name);
      part.style.width = `${100 * parts[name][key] / whole}%`;
      return part;
    })));
}

/** @param {keyof Parts} part */
export function swatch(part) {
  return element("span", `swatch ${part}`);
}

/**
 * The bar's figures, as text.
 * @param {Parts} parts
 * @param {Resource} resource
 */
export function partsList(parts, {key, show}) {
  return element("dl", "parts small", ...PARTS.flatMap((part) =>
    [element("dt", "muted", swatch(part), part), element("dd", "", show(parts[part][key]))]));
}
