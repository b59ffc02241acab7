// What several pages of reports show alike.

import {element, having, keyed, link} from "./dom.js";
import {dollars} from "./format.js";
import {addressOf} from "./route.js";

const MOMENT = new Intl.DateTimeFormat("en", {year: "numeric", month: "short", day: "numeric",
  hour: "2-digit", minute: "2-digit", hourCycle: "h23"});

/**
 * With its year, as a lease or a report may be older than one.
 * @param {string} time
 */
export function moment(time) {
  return MOMENT.format(new Date(time));
}

/** @param {Report} report */
export function period({from, to}) {
  return `${moment(from)} to ${moment(to)}`;
}

/**
 * @param {string} amount
 * @param {boolean} estimated
 */
export function money(amount, estimated) {
  return (estimated && Number(amount) > 0 ? "~" : "") + dollars(amount);
}

/** @param {(string | false)[]} parts */
export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/**
 * A part of a panel, under a heading of its own.
 * @param {string} id
 * @param {string} title
 * @param {Child[]} children
 */
export function part(id, title, ...children) {
  return having({id}, element("div", "part", element("h3", "", title), ...children));
}

/**
 * The answer to a yes-or-no question.
 * @param {"good" | "warn" | "bad" | "plain"} tone
 * @param {string} headline
 * @param {Child[]} explanation
 */
export function finding(tone, headline, ...explanation) {
  return keyed("finding", element("div", `finding ${tone}`,
    element("p", "headline", headline), element("p", "", ...explanation)));
}

/**
 * @param {string} owner
 * @param {string} dseq
 * @param {string} [title]
 */
export function storyLink(owner, dseq, title = dseq) {
  return link(addressOf("why", {dseq, owner}), title);
}

/**
 * Its dseq, with the group if that is not the first.
 * @param {NamedLease} lease
 */
export function leaseName({owner, dseq, gseq, namespace_name: namespace}) {
  return dseq ? storyLink(owner, dseq, gseq > 1 ? `${dseq}/${gseq}` : dseq) : namespace;
}

/** @param {NamedLease} lease */
export function leaseKey({owner, dseq, gseq, oseq, namespace_name: namespace}) {
  return namespace || [owner, dseq, gseq, oseq].join("/");
}
