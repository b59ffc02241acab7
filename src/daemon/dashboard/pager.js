// A long list, a page at a time. The address names the page.

import {element, having} from "./dom.js";
import {number} from "./format.js";
import {addressWith} from "./route.js";

const PAGE_SIZE = 25;

/**
 * @param {string} title
 * @param {string | false} page False if there is none. The button then still keeps the focus.
 */
function turn(title, page) {
  const made = having({type: "button", "aria-disabled": String(page === false)},
    element("button", "", title));
  made.onclick = (event) => {
    if (page === false) return;
    location.hash = addressWith({page});
    // A list's next page is read from its top.
    const panel = /** @type {Element} */ (event.target).closest("section");
    if (panel && panel.getBoundingClientRect().top < 0) panel.scrollIntoView();
  };
  return made;
}

/**
 * @param {string} place
 * @param {string | false} previous
 * @param {string | false} next
 */
function buttons(place, previous, next) {
  return (previous !== false || next !== false) && element("div", "controls pager",
    element("span", "muted", place), turn("Previous", previous), turn("Next", next));
}

/**
 * For a list that is here whole.
 * @template Item
 * @param {Item[]} items
 * @param {URLSearchParams} query
 */
export function paged(items, query) {
  const pages = Math.ceil(items.length / PAGE_SIZE);
  const page = Math.max(Math.min(parseInt(query.get("page") ?? "") || 1, pages), 1);
  const first = (page - 1) * PAGE_SIZE;
  const shown = items.slice(first, first + PAGE_SIZE);
  const place =
    `${number(first + 1)} to ${number(first + shown.length)} of ${number(items.length)}`;
  return {shown, pager: buttons(place, page > 1 && `${page - 1}`, page < pages && `${page + 1}`)};
}

/**
 * The daemon names only the next page, so the address keeps the way back.
 * @param {URLSearchParams} query
 */
function trail(query) {
  return query.get("page")?.split(" ") ?? [];
}

/**
 * What to ask for, of a list that the daemon pages.
 * @param {URLSearchParams} query
 */
export function servedPage(query) {
  return trail(query).pop();
}

/**
 * @param {URLSearchParams} query
 * @param {string | undefined} next As the daemon named it.
 * @param {string} total Such as "131 leases".
 */
export function servedPager(query, next, total) {
  const turned = trail(query);
  return buttons(`Page ${turned.length + 1}, of ${total}`,
    turned.length > 0 && turned.slice(0, -1).join(" "),
    next !== undefined && [...turned, next].join(" "));
}
