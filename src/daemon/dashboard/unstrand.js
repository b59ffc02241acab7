// The moves and closures that would free stranded GPUs.

import {caption, element, keyed, link, notes, pill, table, tile} from "./dom.js";
import {count, cpus, dollars, money, number, sentence, size} from "./format.js";
import {pasteable} from "./pasteable.js";
import {finding, leaseKey, leaseName, part} from "./report_parts.js";
import {addressOf} from "./route.js";

/** @param {UnstrandStep} step */
function instruction(step) {
  const lease = ["lease ", leaseName(step), ` of ${step.owner}`];
  const [from, to] = [step.from.join(", "), step.to.join(", ")];
  if (step.action === "move") {
    return [pill("plain", "Move"), ` ${count(step.pods.length, "pod")} of `, ...lease,
      ` from ${from} to ${to}.`];
  }
  const pays = money(step.usd_per_month, step.price_from === "estimate");
  return [pill("bad", "Close"), " ", ...lease, ` on ${from}, which pays ${pays} a month.`];
}

/** @param {UnstrandStep} step */
function stepItem(step) {
  return keyed(leaseKey(step), element("li", "",
    element("p", "", ...instruction(step)),
    step.warning !== undefined && element("p", "warn", step.warning),
    step.commands.length > 0 && pasteable(step.commands.join("\n"))));
}

/** @param {Unstrand["nodes"]} nodes */
function strandedNodes(nodes) {
  const rows = nodes.map(({node, per_gpu: room, why_not: whyNot, ...stranding}) => [
    element("div", "", link(addressOf("leases", {node}), node), ` · ${stranding.gpu_model}`,
      whyNot !== undefined && element("p", "warn small", sentence(whyNot))),
    number(stranding.stranded_gpus),
    number(stranding.freed_gpus),
    `${cpus(room.cpu_millis)} CPU, ${size(room.memory_bytes)}`,
    dollars(stranding.gained_usd_per_month),
  ]);
  return table("figures stacked paired",
    ["Node", "Stranded", "Freed", "Room for each", "Gain a month"],
    rows, nodes.map(({node}) => node));
}

/** @param {Unstrand} plan */
export function drawUnstrand(plan) {
  const {stale, steps, nodes} = plan;
  if (plan.stranded_gpus === 0) {
    return [
      stale ? finding("warn", "Cannot tell whether GPUs are stranded") :
        finding("good", "No GPU is stranded"),
      notes(plan.notes),
    ];
  }
  const estimated = steps.some((step) => step.action === "close" && step.price_from === "estimate");
  return [keyed("plan", element("div", "content rows",
    element("div", "tiles",
      tile("Stranded GPUs", number(plan.stranded_gpus), caption("counted whole")),
      tile("Can be freed", number(plan.freed_gpus), caption(`in ${count(steps.length, "step")}`)),
      tile("Gained a month", dollars(plan.gained_usd_per_month), caption("once they are leased")),
      tile("Lost a month", money(plan.lost_usd_per_month, estimated), caption("by closures"))),
    steps.length === 0 ? notes(plan.notes) : part("steps", "Steps, in order",
      // Some notes warn of lost data, so they come before the commands, and stand out.
      element("div", "notice warn", element("p", "", "bidgate changes nothing itself. " +
        "Before you run a step's commands in a shell:"), notes(plan.notes)),
      element("ol", "steps", ...steps.map(stepItem))),
    nodes.length > 0 && part("stranded-nodes", "By node", strandedNodes(nodes))))];
}
