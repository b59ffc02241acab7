// The first page: what needs attention, and then the cluster's room.

import {attentionPanel} from "./attention.js";
import {capacityPanel} from "./capacity.js";
import {caption, element, table, tile} from "./dom.js";
import {count, number, size} from "./format.js";
import {healthPanel} from "./health.js";
import {INVENTORY, RESOURCES, bar, partsList} from "./room.js";

/**
 * @param {Inventory["totals"]} totals
 * @param {import("./room.js").Resource} resource
 */
function resourceTile(totals, resource) {
  const {key, title, show} = resource;
  return tile(`${title} free`, show(totals.free[key]),
    caption(`of ${show(totals.allocatable[key])}`),
    bar(totals.parts, resource), partsList(totals.parts, resource));
}

/** @type {Panel<Inventory>} */
const totalsPanel = {
  id: "totals",
  title: "Room",
  ...INVENTORY,
  draw: ({totals, ips}) => [element("div", "tiles",
    tile("Nodes taking leases", number(totals.nodes_taking_leases),
      caption(`of ${count(totals.nodes, "node")}`)),
    totals.idle_gpus > 0 && tile("GPUs stranded", number(totals.stranded_gpus),
      caption(`of ${number(totals.idle_gpus)} idle`)),
    ...RESOURCES.filter(({key}) => key !== "gpus" || totals.allocatable.gpus > 0)
      .map((resource) => resourceTile(totals, resource)),
    ips !== undefined && tile("IPs free", number(ips.free),
      caption(ips.stale ? "an old figure" : `${number(ips.held)} held`))),
  totals.eligible_nodes < totals.nodes &&
    caption(`These leave out ${count(totals.nodes - totals.eligible_nodes, "excluded node")}.`)],
};

/** @param {StorageClass} storage */
function storageRow({name, nodes, free_bytes: free, trouble}) {
  return [
    element("div", "", element("strong", "", name), element("p", "warn small", trouble ?? false)),
    number(nodes),
    free === undefined ? "not known" : size(free),
  ];
}

/** @type {Panel<Inventory>} */
const storagePanel = {
  id: "storage",
  title: "Persistent storage",
  ...INVENTORY,
  draw: ({storage_classes: classes, persistent_storage: pool}) => [
    classes.length > 0 && table("figures", ["Class", "Nodes", "Free"], classes.map(storageRow)),
    pool !== undefined && pool.held_bytes > 0 &&
      caption(`Open bids hold ${size(pool.held_bytes)}.`),
  ],
};

/** @type {Page} */
export const overviewPage = {
  path: "overview",
  title: "Overview",
  panels: [attentionPanel, totalsPanel, capacityPanel, storagePanel, healthPanel],
};
