// The state in the header, and the list of health checks.

import {byId, element, pill, table} from "./dom.js";
import {clock} from "./format.js";
import {patch} from "./patch.js";
import {pulse} from "./sources.js";

export const TONES = /** @type {const} */ ({ok: "good", warn: "warn", fail: "bad"});

function state() {
  /** @type {Health | undefined} */
  const health = pulse.answer;
  if (pulse.error) return [pill("bad", "No answer")];
  if (!health || pulse.isOld()) return [pill("plain", "Asking…")];
  return [
    health.status === "fail" ? pill("bad", "Not bidding") : pill("good", "Bidding"),
    health.mode !== "enforce" && pill("warn", `${health.mode} mode`),
  ];
}

export function drawState() {
  const {error, answeredAt} = pulse;
  patch(byId("state"), state());
  patch(byId("updated"), [answeredAt > 0 && `Last answer ${clock(new Date(answeredAt))}`]);
  patch(byId("problem"), [error !== undefined && `This page is out of date: ${error.message}`]);
}

/** @type {Panel<undefined>} */
export const healthPanel = {
  id: "checks",
  title: "Health checks",
  draw() {
    /** @type {Health | undefined} */
    const health = pulse.answer;
    return [health !== undefined && element("details", "", element("summary", "", "Show all"),
      table("stacked", ["Check", "State", "Finding"], health.checks.map((check) =>
        [check.name, pill(TONES[check.status], check.status), check.message])))];
  },
};
