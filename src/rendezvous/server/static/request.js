// Paths are taken from this file's address, so that the server may sit under any prefix of a proxy.
const ROOT = new URL("../../", import.meta.url);

/** Fetch JSON from the server, posting `json` if it is given. A failure throws a sentence fit to show. */
export async function request(path, { json, signal } = {}) {
  const post = json && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(json) };
  let response;
  try {
    response = await fetch(new URL(path, ROOT), { signal, ...post });
  } catch {
    throw new Error("The server cannot be reached.");
  }
  if (response.ok) return response.json();
  if (response.status === 413) throw new Error("The description is too long.");
  const problem = await response.json().catch(() => ({}));
  throw new Error(sentence(problem.message ?? `the server answered with status ${response.status}`));
}

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
