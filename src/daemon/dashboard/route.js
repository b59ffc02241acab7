// The address, #/PATH?QUERY, which holds all that the reader chose.

import {withQuery} from "./api.js";

/** An empty parameter counts as none. */
export function currentRoute() {
  const [, path, query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const given = [...new URLSearchParams(query)].filter(([, value]) => value !== "");
  return {path, query: new URLSearchParams(given)};
}

/**
 * @param {string} path
 * @param {Record<string, string | null | undefined>} [parameters]
 */
export function addressOf(path, parameters = {}) {
  return withQuery(`#/${path}`, parameters);
}

/**
 * Of the page in view, with some parameters changed. An empty one is removed.
 * @param {Record<string, string | null>} changes
 */
export function addressWith(changes) {
  const {path, query} = currentRoute();
  return addressOf(path, {...Object.fromEntries(query), ...changes});
}

/** Has the page drawn again, after a change that no answer brought. */
export function redraw() {
  dispatchEvent(new Event("redraw"));
}
