// The address, #/PATH?QUERY, which holds all that the reader chose.

import {withQuery} from "./api.js";

export function currentRoute() {
  const [, path, query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return {path, query: new URLSearchParams(query)};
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
  /** @type {Record<string, string>} */
  const parameters = {};
  query.forEach((value, name) => { parameters[name] = value; });
  return addressOf(path, {...parameters, ...changes});
}

/** Has the page drawn again, after a change that no answer brought. */
export function redraw() {
  dispatchEvent(new Event("redraw"));
}
