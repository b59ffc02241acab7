// Requests to the daemon. Paths are relative, so that the page also works behind a proxy's prefix.

const TOKEN_KEY = "bidgate-token";
export const LONG_WAIT_MS = 120000;

/** A request that failed. Its status is 0 if there was no answer. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export function hasToken() {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

/** @param {string | null} token */
export function setToken(token) {
  if (token === null) sessionStorage.removeItem(TOKEN_KEY);
  else sessionStorage.setItem(TOKEN_KEY, token);
}

/**
 * A path with a query, less the parameters that are empty.
 * @param {string} path
 * @param {Record<string, string | null | undefined>} parameters
 */
export function withQuery(path, parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    value ? [`${encodeURIComponent(name)}=${encodeURIComponent(value)}`] : []);
  return pairs.length > 0 ? `${path}?${pairs.join("&")}` : path;
}

/**
 * @typedef {object} Options
 * @property {string} [body] It makes the request a POST.
 * @property {AbortSignal} [signal] Ends it early.
 * @property {number} [alsoAccept] A status.
 * @property {number} [waitMs]
 */

/**
 * @param {string} path
 * @param {Options} options
 */
async function exchange(path, {body, signal, waitMs = LONG_WAIT_MS}) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), waitMs);
  signal?.addEventListener("abort", () => deadline.abort());
  try {
    const response = await fetch(path, {
      method: body === undefined ? "GET" : "POST",
      headers: token === null ? {} : {Authorization: `Bearer ${token}`},
      body,
      cache: "no-store",
      signal: deadline.signal,
    });
    // A late refusal of an earlier token says nothing of this one.
    if (response.status === 401 && token === sessionStorage.getItem(TOKEN_KEY)) {
      dispatchEvent(new Event("unauthorized"));
    }
    return {status: response.status, content: await response.blob()};
  } catch {
    throw new ApiError(0, deadline.signal.aborted ?
      `bidgate did not answer within ${waitMs / 1000} seconds.` : "bidgate cannot be reached.");
  } finally {
    clearTimeout(timer);
  }
}

/**
 * A proxy's page is not JSON.
 * @param {Blob} content
 */
function parse(content) {
  return content.text().then(JSON.parse).catch(() => undefined);
}

/**
 * @param {number} status
 * @param {{detail?: string} | undefined} problem
 */
function refusal(status, problem) {
  return new ApiError(status,
    problem?.detail || `The answer, with HTTP status ${status}, is not bidgate's.`);
}

/**
 * The JSON answer. It fails only with an ApiError.
 * @param {string} path Such as "v1/inventory".
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function request(path, options = {}) {
  const {status, content} = await exchange(path, options);
  const answer = await parse(content);
  const accepted = status === 200 || (status === options.alsoAccept && !answer?.detail);
  if (!accepted || !answer) throw refusal(status, answer);
  return answer;
}

/**
 * Saves an answer as a file, which a plain link cannot do: it would not carry the token.
 * @param {string} path
 * @param {string} fileName
 */
export async function download(path, fileName) {
  const {status, content} = await exchange(path, {});
  if (status !== 200) throw refusal(status, await parse(content));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}
