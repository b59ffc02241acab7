// The page that tries an SDL, or an order as the hook gets it.

import {drawAdvice} from "./advice.js";
import {ApiError, request, withQuery} from "./api.js";
import {valueOf} from "./controls.js";
import {caption, element, empty, having, said} from "./dom.js";
import {clock} from "./format.js";
import {redraw} from "./route.js";

/** An SDL can hold secrets, so unlike what is typed on other pages, it stays out of the address. */
const typed = {sdl: "", owner: ""};

/**
 * An answer is kept with its question, so one that comes late cannot be shown for a newer one.
 * @type {(typeof typed & {time: number, cancel: AbortController,
 *         answer?: SdlCheck | Check | ApiError}) | undefined}
 */
let latest;

/** @param {Event} event */
async function submit(event) {
  event.preventDefault();
  latest?.cancel.abort();
  latest = {...typed, time: Date.now(), cancel: new AbortController()};
  const question = latest;
  redraw();
  question.answer = await request(withQuery("v1/check", {owner: typed.owner.trim()}),
    {body: typed.sdl, signal: question.cancel.signal}).catch((error) => error);
  redraw();
}

/**
 * @param {keyof typeof typed} name
 * @param {Record<string, string>} attributes
 * @param {HTMLInputElement | HTMLTextAreaElement} box
 */
function boxFor(name, attributes, box) {
  box.defaultValue = typed[name];
  box.oninput = (event) => {
    typed[name] = valueOf(event);
    redraw();
  };
  return having({id: name, spellcheck: "false", autocomplete: "off", ...attributes}, box);
}

function form() {
  const made = element("form", "content",
    boxFor("sdl", {rows: "20", "aria-label": "SDL",
      placeholder: "Paste an SDL, or an order's JSON. Nothing is held or deployed."},
    element("textarea", "")),
    element("div", "controls",
      boxFor("owner", {"aria-label": "Owner", placeholder: "Owner, to apply their terms"},
        element("input", "")),
      having({id: "check-button"}, element("button", "primary", "Check"))));
  made.onsubmit = submit;
  return made;
}

function result() {
  if (!latest) return [empty("The answer comes here, with what to change if it is a decline.")];
  const {answer, time, sdl, owner} = latest;
  if (!answer) return [empty("Checking…")];
  if (answer instanceof ApiError && answer.status === 401) return [empty("Check again.")];
  return [
    (sdl !== typed.sdl || owner !== typed.owner) &&
      element("p", "notice warn", "This answer is from before your last change. Check again."),
    ...answer instanceof ApiError ? [element("p", "notice bad", ...said(answer.message))] : [
      ...drawAdvice(answer),
      caption(`Checked at ${clock(time)}${owner.trim() && `, for ${owner.trim()}`}.`),
    ],
  ];
}

/** @type {Page} */
export const checkPage = {
  path: "check",
  title: "Check",
  panels: [{
    id: "check",
    title: "Would this get a bid?",
    draw: () => [element("div", "columns", form(),
      having({id: "check-result", "aria-live": "polite"}, element("div", "content", ...result())))],
  }],
};
