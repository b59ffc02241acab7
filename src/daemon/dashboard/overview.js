// The first page: what needs attention, and then the cluster's room.

import {capacityPanel} from "./capacity.js";
import {caption, element, tile} from "./dom.js";
import {count, number} from "./format.js";
import {TONES, healthPanel} from "./health.js";
import {RESOURCES, bar} from "./room.js";
import {pulse} from "./sources.js";

/** @type {Panel<undefined>} */
const attentionPanel = {
  id: "attention",
  title: "Needs attention",
  draw: () => /** @type {Health["checks"]} */ (pulse.answer?.checks ?? [])
    .filter((check) => check.status !== "ok")
    .map((check) => element("p", `notice ${TONES[check.status]}`, check.message)),
};

/** @type {Panel<Inventory>} */
const totalsPanel = {
  id: "totals",
  title: "Room",
  source: () => "v1/inventory",
  draw: ({totals}) => [element("div", "tiles",
    tile("Nodes taking leases", number(totals.eligible_nodes),
      caption(`of ${count(totals.nodes, "node")}`)),
    ...RESOURCES.map((resource) => tile(`${resource.title} free`,
      resource.show(totals.free[resource.key]), bar(totals, resource),
      caption(`of ${resource.show(totals.allocatable[resource.key])}`))))],
};

/** @type {Page} */
export const overviewPage = {
  path: "overview",
  title: "Overview",
  panels: [attentionPanel, totalsPanel, capacityPanel, healthPanel],
};
