// A call as a link, and the browser's history of its steps. It lives after the "#", which browsers send to no server.
//
// A call has `text`, `at` (a point to describe, which comes before the text), `start`, `accuracy`, `heading`, `map`,
// `replies`, the `language` that they were given in, and `chosen` (the coordinates of an alternative). All are text, as it
// was typed.

const KEYS = { text: "q", at: "at", start: "start", accuracy: "accuracy", heading: "heading", map: "map", language: "lang", chosen: "chosen" };

export function linkOf(call) {
  // Only replies need their language to be read again. Any other link is answered in its reader's.
  const kept = { ...call, language: call.replies.length ? call.language : "" };
  const fields = Object.entries(KEYS).map(([name, key]) => [key, kept[name]]);
  const url = new URL(location.href);
  url.hash = new URLSearchParams([...fields, ...call.replies.map((reply) => ["reply", reply])].filter(([, value]) => value.trim()));
  return url.href.replace(/#$/, "");
}

export function callInLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const call = Object.entries(KEYS).map(([name, key]) => [name, fields.get(key) ?? ""]);
  return { ...Object.fromEntries(call), replies: fields.getAll("reply").filter((reply) => reply.trim()) };
}

/** Make the call a new step, which the browser's Back undoes. */
export function recordStep(call) {
  if (linkOf(call) !== location.href) history.pushState({ previous: location.href }, "", linkOf(call));
}

export const amendStep = (call) => history.replaceState(history.state, "", linkOf(call));

export const isPreviousStep = (call) => history.state?.previous === linkOf(call);
