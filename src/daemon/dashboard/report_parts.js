// What several pages of reports show alike.

import {element, having, keyed, link} from "./dom.js";
import {addressOf} from "./route.js";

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
