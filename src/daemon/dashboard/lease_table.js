// A page of leases, in the daemon's order: those that need attention come first.

import {caption, element, link, pill, said, table} from "./dom.js";
import {count, cpus, moment, money, size, words} from "./format.js";
import {servedPager} from "./pager.js";
import {leaseKey, leaseName} from "./report_parts.js";
import {addressOf} from "./route.js";

const NODES_SHOWN = 3;
const PRICE_SOURCES = {chain: "on the chain", bid: "as bid", estimate: "estimate"};
const STATE_TONES =
  /** @type {const} */ ({running: "good", starting: "warn", closing: "plain", no_node: "bad"});

/** @param {string[]} nodes */
function nodeLinks(nodes) {
  const links = nodes.map((node) => element("li", "", link(addressOf("leases", {node}), node)));
  if (links.length <= NODES_SHOWN) return links.length > 0 && element("ul", "", ...links);
  return element("details", "",
    element("summary", "", count(links.length, "node")), element("ul", "", ...links));
}

/** @param {Lease} lease */
function state(lease) {
  const fits = lease.fits_elsewhere;
  const causes = [lease.trouble, lease.drain_note].flatMap((cause) =>
    cause ? [element("p", "small", ...said(cause))] : []);
  return element("div", "",
    fits === undefined && pill(STATE_TONES[lease.state], words(lease.state)),
    fits === true && pill("good", "Fits elsewhere"),
    fits === false && pill("bad", "Nowhere to go"),
    ...causes);
}

/** @param {Lease} lease */
function row(lease) {
  const {owner, gpus, gpu_models: models} = lease;
  const room = `${cpus(lease.cpu_millis)} CPU, ${size(lease.memory_bytes)}`;
  const cards = count(gpus, "GPU") + (models.length > 0 ? ` (${models.join(", ")})` : "");
  return [
    element("div", "", element("strong", "", leaseName(lease)),
      element("p", "small", link(addressOf("leases", {owner}), owner))),
    state(lease),
    lease.pods > 0 && element("div", "", gpus > 0 && element("p", "", cards),
      element("p", "", room), lease.pods > 1 && caption(`in ${count(lease.pods, "pod")}`)),
    nodeLinks(lease.nodes),
    moment(lease.since),
    element("div", "", money(lease.usd_per_month, lease.price_from === "estimate"),
      caption(PRICE_SOURCES[lease.price_from])),
    lease.stranded_gpus > 0 && pill("warn", count(lease.stranded_gpus, "GPU")),
  ];
}

/**
 * @param {Leases} report
 * @param {URLSearchParams} query
 */
export function leaseTable({leases, next, totals}, query) {
  return [
    leases.length > 0 && table("stacked paired leases",
      ["Lease", "State", "Runs", "Nodes", "Since", "A month", "Strands"],
      leases.map(row), leases.map(leaseKey)),
    servedPager(query, next, count(totals.leases, "lease")),
  ];
}
