import { element } from "./dom.js";
import { WORDS, fill } from "./words.js";

// Paths are taken from this file's address, so that the server may sit under any prefix of a proxy.
const ROOT = new URL("../../", import.meta.url);
export const SLOW_MS = 700;
const TIMEOUT_S = 20;
// Tiles wait in line to be drawn, and nobody is held up by them.
const BACKGROUND_TIMEOUT_S = 120;

const sign = element("p", { className: "waiting", role: "status" }, WORDS.notices.waiting);
const slowRequests = new Set();

/**
 * Fetch JSON from the server, posting `json` if it is given. A failure throws a sentence fit to show.
 * A slow request puts up a sign, unless it is in the `background`.
 */
export async function request(path, { json, signal, background, timeoutS } = {}) {
  timeoutS ??= background ? BACKGROUND_TIMEOUT_S : TIMEOUT_S;
  const limit = new AbortController();
  const timers = [
    setTimeout(() => limit.abort(), 1000 * timeoutS),
    background || setTimeout(() => slowRequests.add(limit) && document.body.append(sign), SLOW_MS),
  ];
  try {
    return await exchange(path, json, AbortSignal.any([limit.signal, signal].filter(Boolean)));
  } catch (error) {
    throw limit.signal.aborted ? new Error(fill(WORDS.problems.timeout, { seconds: timeoutS })) : error;
  } finally {
    timers.filter(Number.isInteger).forEach(clearTimeout);
    slowRequests.delete(limit);
    if (!slowRequests.size) sign.remove();
  }
}

async function exchange(path, json, signal) {
  const post = json && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(json) };
  let response;
  try {
    response = await fetch(new URL(path, ROOT), { signal, ...post });
  } catch {
    throw new Error(WORDS.problems.unreachable);
  }
  if (response.ok) return response.json();
  if (response.status === 413) throw new Error(WORDS.problems.too_long);
  const problem = await response.json().catch(() => ({}));
  const { status } = response;
  throw Object.assign(new Error(sentence(problem.message ?? fill(WORDS.problems.status, { status }))), { status });
}

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
