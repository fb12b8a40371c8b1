// Talks to the server. A refusal becomes an Error with the server's message and status.

import { withProgress } from "./progress.js";

let screen = new AbortController();

/** Abort every request under way, each with an AbortError. A browser keeps only six connections to a server. */
export function abortAll() {
  screen.abort();
  screen = new AbortController();
}

async function request(path, { signal = screen.signal, ...options }) {
  signal = AbortSignal.any([signal, screen.signal]);
  const response = await withProgress(fetch(`/api/${path}`, { ...options, signal })).catch(() => null);
  const answer = await response?.json().catch(() => ({}));
  signal.throwIfAborted();
  if (!response) throw new Error("The server does not answer. If frog serve is still running, reload the page.");
  if (response.ok) return answer;
  const message = answer.error ?? `the server failed with status ${response.status}; see its terminal`;
  // A message that starts with a file's name keeps its letters.
  throw Object.assign(new Error(/^\S*\./.test(message) ? message : message[0].toUpperCase() + message.slice(1)), { status: response.status });
}

export function get(path, query = {}, signal = undefined) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  return request(`${path}?${new URLSearchParams(given)}`, { signal });
}

export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

export async function upload(file) {
  // Read first: the browser refuses a file that is being written, and that is no fault of the server's.
  const body = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} cannot be read, or changed while it was read. Open it again.`);
  });
  return request(`files?${new URLSearchParams({ name: file.name })}`, { method: "POST", body });
}
