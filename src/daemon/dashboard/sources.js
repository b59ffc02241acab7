// The latest answers of the routes that the page in view shows. Each answer is kept under its own
// path, so one that comes late cannot be shown for another question.

import {LONG_WAIT_MS, request} from "./api.js";

/**
 * @typedef {object} Pace
 * @property {number} everyMs
 * @property {number} waitMs
 * @property {number} rest The least pause after an answer, as a multiple of the time that it took.
 * @property {number} [alsoAccept]
 */

/** @type {Record<"pulse" | "quick" | "slow", Pace>} */
export const PACES = {
  pulse: {everyMs: 3000, waitMs: 4000, rest: 0, alsoAccept: 503},
  quick: {everyMs: 5000, waitMs: 30000, rest: 5},
  slow: {everyMs: 60000, waitMs: LONG_WAIT_MS, rest: 5},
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
    this.oldAt = 0;
    this.cancel = new AbortController();
  }

  /** The next request waits for this one, so a slow daemon never has a queue of them. */
  async refresh() {
    const {everyMs, rest} = this.pace;
    const start = performance.now();
    this.dueAt = Infinity;
    this.cancel = new AbortController();
    try {
      this.answer = await request(this.path, {...this.pace, signal: this.cancel.signal});
      this.error = undefined;
      this.answeredAt = Date.now();
      const pause = Math.max(everyMs, rest * (performance.now() - start));
      this.dueAt = this.answeredAt + pause;
      this.oldAt = this.dueAt + pause + PACES.quick.everyMs;
    } catch (error) {
      this.error = /** @type {import("./api.js").ApiError} */ (error);
      // A daemon that was busy or away is worth asking again soon.
      const soon = Math.min(everyMs, PACES.quick.everyMs);
      this.dueAt = Date.now() + (this.isRefused() ? everyMs : soon);
    }
  }

  /** A clock that was put back must not stop the asking. */
  isDue() {
    return Date.now() >= this.dueAt || (this.dueAt < Infinity && Date.now() < this.answeredAt);
  }

  /** The question is at fault, or asks for something that is turned off. */
  isRefused() {
    return [400, 404, 422].includes(this.error?.status ?? 0);
  }

  /** Age counts too, since a tab that is out of sight asks for nothing. */
  isOld() {
    return this.answer !== undefined && (this.error !== undefined || Date.now() > this.oldAt);
  }
}

/** It is asked on every page, and tells soonest that the daemon has gone. */
export const pulse = new Source("health", PACES.pulse);

let sources = new Map([[pulse.path, pulse]]);

/**
 * Forgets every other route. A browser has few connections, so their requests are ended too.
 * @param {[string, Pace][]} wanted
 */
export function follow(wanted) {
  const kept = new Map([[pulse.path, pulse]]);
  for (const [path, pace] of wanted) kept.set(path, sources.get(path) ?? new Source(path, pace));
  for (const [path, source] of sources) {
    if (!kept.has(path)) source.cancel.abort();
  }
  sources = kept;
}

/** @param {string} path Of a panel in view. */
export function sourceAt(path) {
  return sources.get(path);
}

export function allSources() {
  return [...sources.values()];
}
