// The state in the header, and the list of health checks.

import {byId, element, pill, table, withCode} from "./dom.js";
import {clock} from "./format.js";
import {patch} from "./patch.js";
import {pulse} from "./sources.js";

export const TONES = /** @type {const} */ ({ok: "good", warn: "warn", fail: "bad"});

/** @returns {{pills: Child[], problem?: string}} */
function state() {
  /** @type {Health | undefined} */
  const health = pulse.answer;
  if (pulse.error) {
    const problem = `This page is out of date: ${pulse.error.message}`;
    return {pills: [pill("bad", "No answer")], problem};
  }
  if (!health || pulse.isOld()) return {pills: [pill("plain", "Asking…")]};
  return {
    pills: [
      health.bidding ? pill("good", "Bidding") : pill("bad", "Not bidding"),
      health.mode !== "enforce" && pill("warn", `${health.mode} mode`),
    ],
    problem: health.why_not_bidding && `Not bidding: ${health.why_not_bidding}`,
  };
}

export function drawState() {
  const {pills, problem} = state();
  const {answeredAt} = pulse;
  patch(byId("state"), pills);
  patch(byId("problem"), problem ? withCode(problem) : []);
  patch(byId("updated"), [answeredAt > 0 && `Last answer ${clock(answeredAt)}`]);
}

/** @type {Panel<Health>} */
export const healthPanel = {
  id: "checks",
  title: "Health checks",
  source: () => pulse.path,
  draw: ({checks}) => [element("details", "",
    element("summary", "muted",
      `${checks.filter(({status}) => status === "ok").length} of ${checks.length} pass`),
    table("stacked", ["Check", "State", "Finding"], checks.map(({name, status, message}) =>
      [name, pill(TONES[status], status), element("span", "", ...withCode(message))])))],
};
