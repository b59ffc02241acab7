// The form that asks for the token, in place of the pages.

import {hasToken, setToken} from "./api.js";
import {byId} from "./dom.js";
import {redraw} from "./route.js";

const box = /** @type {HTMLInputElement} */ (byId("token"));

export function isAskingForToken() {
  return !byId("sign-in").hidden;
}

/** @param {boolean} shown */
function showForm(shown) {
  byId("sign-in").hidden = !shown;
  byId("menu").hidden = byId("page").hidden = shown;
  byId("sign-out").hidden = !hasToken();
}

/** @param {string} problem */
function askForToken(problem) {
  setToken(null);
  byId("token-problem").textContent = problem;
  showForm(true);
  box.focus();
  redraw();
}

addEventListener("unauthorized", () => {
  if (!isAskingForToken()) askForToken(hasToken() ? "bidgate refused that token." : "");
});

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  const token = box.value.trim();
  box.value = "";
  // A browser will not put anything else in a header.
  if (!/^[ -~]+$/.test(token)) {
    askForToken("A token has only ASCII letters, digits and punctuation.");
    return;
  }
  setToken(token);
  showForm(false);
  byId("page").focus();
  redraw();
};

byId("sign-out").onclick = () => {
  setToken(null);
  location.reload();
};

showForm(false);
