// A panel's frame, and what it shows while its answer is awaited, refused or old.

import {byId, element, empty, having, said} from "./dom.js";
import {clock, sentence} from "./format.js";
import {redraw} from "./route.js";
import {pulse, sourceAt} from "./sources.js";

/** @typedef {import("./sources.js").Source} Source */

/**
 * What each panel last showed. It stays while the answer to a new question is awaited, so that the
 * page does not collapse at each letter of a search.
 * @type {Map<Panel, {source: Source, answer: unknown, query: URLSearchParams}>}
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
  if (status !== 404) return element("p", "notice bad", ...said(message));
  return element("div", "hint", element("p", "", hint ?? ""),
    element("p", "", element("strong", "", ...said(message))));
}

/**
 * The reader may be in another window, where `:focus-within` does not hold, and may be running the
 * commands that the rows show.
 * @param {Panel} panel
 */
function isInUse({id}) {
  const rows = document.querySelector(`#${id} .rows`);
  if (!rows) return false;
  return rows.matches(":hover") || rows.querySelector("[open], .pasteable") !== null ||
    rows.getBoundingClientRect().top < 0 || rows.contains(document.activeElement) ||
    rows.contains(getSelection()?.anchorNode ?? null);
}

/**
 * @param {Panel} panel
 * @param {string} title
 */
function newsButton(panel, title) {
  const button = having({type: "button"}, element("button", "primary news", title));
  button.onclick = () => {
    lastShown.delete(panel);
    redraw();
    byId("page").focus();
    scrollTo(0, 0);
  };
  return button;
}

/**
 * @param {Panel} panel
 * @param {URLSearchParams} query
 * @returns {{children: Child[], from?: Source, awaited?: boolean}}
 */
function contentOf(panel, query) {
  const source = sourceAt(panel.source?.(query) || "");
  const last = lastShown.get(panel);
  if (source?.answer !== undefined && !source.isRefused()) {
    const news = last?.source === source && panel.news?.(last.answer, source.answer);
    if (news && isInUse(panel)) {
      return {children: [...panel.draw(last.answer, query), newsButton(panel, news)], from: source};
    }
    lastShown.set(panel, {source, answer: source.answer, query});
    return {children: panel.draw(source.answer, query), from: source};
  }
  if (!source || source.error) {
    lastShown.delete(panel);
    const error = source?.error;
    return {children: error ? [refusal(panel, error)] : panel.draw(undefined, query)};
  }
  const children = last ? panel.draw(last.answer, last.query) : [empty("Loading…")];
  return {children, from: last?.source, awaited: true};
}

/**
 * An answer that cannot be drawn, as from a daemon that was upgraded meanwhile, must not leave the
 * page frozen with figures that look current.
 * @type {typeof contentOf}
 */
function contentOrFault(panel, query) {
  try {
    return contentOf(panel, query);
  } catch (error) {
    console.error(error);
    return {children: [element("p", "notice bad", "This cannot be shown. Reload the page.")]};
  }
}

/**
 * @param {Panel} panel
 * @param {Source} source
 */
function whyOld(panel, source) {
  const since = `Old figures, from ${clock(source.answeredAt)}.`;
  // The page's banner already says why nothing answers.
  if (pulse.error) return since;
  if (source.isOld()) return source.error ? `${since} ${sentence(source.error.message)}` : since;
  const stale = panel.stale?.(source.answer);
  return stale !== undefined && `Old figures: ${stale}`;
}

/**
 * @param {Panel} panel
 * @param {URLSearchParams} query
 */
export function drawPanel(panel, query) {
  const {children, from, awaited = false} = contentOrFault(panel, query);
  if (!panel.controls && !children.some(Boolean)) return false;
  const old = from !== undefined && whyOld(panel, from);
  const titleId = `${panel.id}-title`;
  return having({id: panel.id, "aria-labelledby": titleId},
    element("section", old ? "card old" : "card",
      element("div", "heading", having({id: titleId}, element("h2", "", panel.title)),
        old !== false && element("p", "old-mark warn small", old),
        panel.controls !== undefined && element("div", "controls", ...panel.controls(query))),
      having({"aria-busy": String(awaited)}, element("div", "content", ...children))));
}
