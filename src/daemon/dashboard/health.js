// The state in the header, the checks that need a look, and the list of all of them.

import {request} from "./api.js";
import {element, fill, pill, table} from "./dom.js";

const TONES = /** @type {const} */ ({ok: "good", warn: "warn", fail: "bad"});

export async function refreshHealth() {
  /** @type {Health} */
  const health = await request("health", {alsoAccept: 503}).catch((error) => {
    fill("state", pill("bad", "No answer"));
    throw error;
  });
  fill("state",
    health.status === "fail" ? pill("bad", "Not bidding") : pill("good", "Bidding"),
    health.mode !== "enforce" && pill("warn", `${health.mode} mode`));
  fill("warnings", ...health.checks.filter((check) => check.status !== "ok").map((check) =>
    element("li", `notice ${TONES[check.status]}`,
      element("strong", "", `${check.name}: `), check.message)));
  fill("checks", table("", ["Check", "State", "Finding"], health.checks.map((check) =>
    [check.name, pill(TONES[check.status], check.status), check.message])));
}
