// The latest answers of the routes that the page in view shows. Each answer is kept under its own
// path, so one that comes late cannot be shown for another question.

import {LONG_WAIT_MS, request} from "./api.js";

/** @typedef {{everyMs: number, waitMs: number, alsoAccept?: number}} Pace */

/** @type {Record<"pulse" | "quick" | "slow", Pace>} */
export const PACES = {
  pulse: {everyMs: 3000, waitMs: 4000, alsoAccept: 503},
  quick: {everyMs: 5000, waitMs: 30000},
  slow: {everyMs: 60000, waitMs: LONG_WAIT_MS},
};

export class Source {
  /**
   * @param {string} path
   * @param {Pace} pace
   */
  constructor(path, pace) {
    this.path = path;
    this.pace = pace;
    /** @type {any} */
    this.answer = undefined;
    this.answeredAt = 0;
    /** @type {import("./api.js").ApiError | undefined} */
    this.error = undefined;
    this.dueAt = 0;
  }

  /** The next request waits for this one, so a slow daemon never has a queue of them. */
  async refresh() {
    this.dueAt = Infinity;
    try {
      this.answer = await request(this.path, this.pace);
      this.answeredAt = Date.now();
      this.error = undefined;
    } catch (error) {
      this.error = /** @type {import("./api.js").ApiError} */ (error);
    }
    // A daemon that was busy or away is worth asking again soon.
    const passing = this.error && !this.isRefused();
    this.dueAt = Date.now() + Math.min(this.pace.everyMs, passing ? PACES.quick.everyMs : Infinity);
  }

  /** The question is at fault, or asks for something that is turned off. */
  isRefused() {
    return [400, 404, 422].includes(this.error?.status ?? 0);
  }

  /** Age counts too, since a tab that is out of sight asks for nothing. */
  isOld() {
    const late = Date.now() - this.answeredAt > 2 * this.pace.everyMs + PACES.quick.everyMs;
    return this.answer !== undefined && (this.error !== undefined || late);
  }
}

/** It is asked on every page, and tells soonest that the daemon has gone. */
export const pulse = new Source("health", PACES.pulse);

/** @type {Map<string, Source>} */
let sources = new Map();

/**
 * Forgets every other route.
 * @param {[string, Pace][]} wanted
 */
export function follow(wanted) {
  sources = new Map(wanted.map(([path, pace]) =>
    [path, sources.get(path) ?? new Source(path, pace)]));
}

/** @param {string} path Of a panel in view. */
export function sourceAt(path) {
  return sources.get(path);
}

export function allSources() {
  return [pulse, ...sources.values()];
}

/** @param {() => void} onNews */
export function refreshDue(onNews) {
  for (const source of allSources()) {
    if (source.dueAt <= Date.now()) source.refresh().then(onNews);
  }
}
