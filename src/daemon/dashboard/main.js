// Signs in, and keeps the panels fresh.

import {ApiError, explain, hasToken, setToken} from "./api.js";
import {refreshCapacity} from "./capacity.js";
import "./check.js";
import {refreshDecisions} from "./decisions.js";
import {refreshDemand} from "./demand.js";
import {byId, control} from "./dom.js";
import {clock} from "./format.js";
import {refreshHealth} from "./health.js";
import {refreshInventory} from "./inventory.js";

const REFRESH_MS = 5000;

/**
 * Each fetches and draws one part of the page.
 * @type {(() => Promise<void>)[]}
 */
const PANELS = [
  refreshHealth,
  refreshInventory,
  refreshCapacity,
  refreshDecisions,
  refreshDemand,
];

/** @param {string} problem */
function askForToken(problem) {
  setToken(null);
  byId("token-problem").textContent = problem;
  showPanels(false);
  byId("token").focus();
}

/** @param {boolean} shown */
function showPanels(shown) {
  byId("panels").hidden = !shown;
  byId("sign-in").hidden = shown;
  byId("sign-out").hidden = !hasToken();
}

async function refresh() {
  const results = await Promise.allSettled(PANELS.map((panel) => panel()));
  const errors = results.flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
  if (errors.some((error) => error instanceof ApiError && error.status === 401)) {
    askForToken(hasToken() ? "bidgate refused that token." : "");
    return;
  }
  showPanels(true);
  const failed = errors.length > 0;
  byId("panels").classList.toggle("outdated", failed);
  byId("problem").hidden = !failed;
  byId("problem").textContent = failed ? `This page is out of date: ${explain(errors[0])}` : "";
  if (!failed) byId("updated").textContent = `Updated ${clock(new Date())}`;
}

async function refreshIfSeen() {
  if (!document.hidden && byId("sign-in").hidden) await refresh();
}

/** The next refresh waits for this one, so a slow daemon never has a queue of them. */
async function keepFresh() {
  await refreshIfSeen();
  setTimeout(keepFresh, REFRESH_MS);
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const token = control("token").value.trim();
  control("token").value = "";
  // A browser will not put anything else in a header.
  if (!/^[ -~]+$/.test(token)) {
    askForToken("A token has only ASCII letters, digits and punctuation.");
    return;
  }
  setToken(token);
  refresh();
});

byId("sign-out").addEventListener("click", () => {
  setToken(null);
  location.reload();
});

document.addEventListener("visibilitychange", refreshIfSeen);
keepFresh();
