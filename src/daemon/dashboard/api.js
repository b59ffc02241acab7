// Requests to the daemon. Paths are relative, so that the page also works behind a proxy's prefix.

const TOKEN_KEY = "bidgate-token";
const TIMEOUT_MS = 30000;

/** An answer that is not a 2xx. */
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
 * The JSON answer to a GET, or to a POST if there is a body.
 * @param {string} path Such as "v1/inventory".
 * @param {{body?: string, alsoAccept?: number}} [options]
 * @returns {Promise<any>}
 */
export async function request(path, options = {}) {
  const {body, alsoAccept} = options;
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(), TIMEOUT_MS);
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    headers: token === null ? {} : {Authorization: `Bearer ${token}`},
    body,
    cache: "no-store",
    signal: deadline.signal,
  });
  if (response.ok || response.status === alsoAccept) return response.json();
  // A proxy's error page is not JSON.
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.detail || `HTTP status ${response.status}`);
}

/** @param {unknown} error */
export function explain(error) {
  return error instanceof ApiError ? error.message : "bidgate does not answer.";
}
