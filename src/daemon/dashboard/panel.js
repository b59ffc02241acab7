// A panel's frame, and what it shows while its answer is awaited, refused or old.

import {element, empty, having, keyed, withCode} from "./dom.js";
import {clock, sentence} from "./format.js";
import {pulse, sourceAt} from "./sources.js";

/** @typedef {import("./sources.js").Source} Source */

/**
 * What each panel last showed. It stays while the answer to a new question is awaited, so that the
 * page does not collapse at each letter of a search.
 * @type {Map<Panel, {source: Source, query: URLSearchParams}>}
 */
const lastShown = new Map();

export function forgetPanels() {
  lastShown.clear();
}

/**
 * @param {Panel} panel
 * @param {import("./api.js").ApiError} error
 */
function refusal({hint}, {status, message}) {
  if (status !== 404) return element("p", "notice bad", ...withCode(sentence(message)));
  return element("div", "hint", element("p", "", hint ?? ""),
    element("p", "", element("strong", "", ...withCode(sentence(message)))));
}

/**
 * @param {Panel} panel
 * @param {URLSearchParams} query
 * @returns {{children: Child[], from?: Source, awaited?: boolean}}
 */
function contentOf(panel, query) {
  const source = sourceAt(panel.source?.(query) || "");
  if (source?.answer !== undefined && !source.isRefused()) {
    lastShown.set(panel, {source, query});
    return {children: panel.draw(source.answer, query), from: source};
  }
  if (!source || source.error) {
    lastShown.delete(panel);
    const error = source?.error;
    return {children: error ? [refusal(panel, error)] : panel.draw(undefined, query)};
  }
  const last = lastShown.get(panel);
  const children = last ? panel.draw(last.source.answer, last.query) : [empty("Loading…")];
  return {children, from: last?.source, awaited: true};
}

/** @param {Source} source */
function oldMark({answeredAt, error}) {
  // The page's banner already says why nothing answers.
  const cause = error && !pulse.error ? ` ${sentence(error.message)}` : "";
  return keyed("old", element("p", "old-mark warn small",
    `Old figures, from ${clock(new Date(answeredAt))}.${cause}`));
}

/**
 * @param {Panel} panel
 * @param {URLSearchParams} query
 */
export function drawPanel(panel, query) {
  const {children, from, awaited = false} = contentOf(panel, query);
  if (!panel.controls && !children.some(Boolean)) return false;
  const old = from !== undefined && (from.isOld() || pulse.error !== undefined);
  const titleId = `${panel.id}-title`;
  return having({id: panel.id, "aria-labelledby": titleId},
    element("section", `${panel.look ?? "card"}${old ? " old" : ""}`,
      element("div", "heading", having({id: titleId}, element("h2", "", panel.title)),
        old && oldMark(from),
        panel.controls !== undefined && element("div", "controls", ...panel.controls(query))),
      having({"aria-busy": String(awaited)}, element("div", "content", ...children))));
}
