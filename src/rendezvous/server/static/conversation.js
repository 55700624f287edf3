// The questions of a call: those that have been answered, and the one to ask next.

import { element } from "./dom.js";
import { request } from "./request.js";
import { LANGUAGE, WORDS } from "./words.js";

// The question that each request brought, since a link keeps the replies but not what they answered.
const questions = new Map();

/** The answer to a call, with `turns`: each earlier `question`, and its `reply` in words. */
export async function locate(call, start, signal) {
  const fields = {
    text: call.text,
    start: call.start,
    map: call.map,
    start_accuracy_m: start?.accuracy_m ?? undefined,
    heading_deg: start?.heading_deg,
    answer_language: (call.replies.length && call.language) || LANGUAGE,
  };
  const after = (count) => ({ ...fields, replies: count ? call.replies.slice(0, count) : undefined });
  async function answerTo(json) {
    const answer = await request("v1/locate", { json, signal });
    questions.set(JSON.stringify(json), answer.question);
    return answer;
  }
  async function turn(reply, at) {
    const key = JSON.stringify(after(at));
    const question = questions.has(key) ? questions.get(key) : (await answerTo(after(at))).question;
    return { question: question?.text, reply: question?.options.find(({ id }) => id === reply)?.text ?? reply };
  }
  const [answer, ...turns] = await Promise.all([answerTo(after(call.replies.length)), ...call.replies.map(turn)]);
  return { ...answer, turns };
}

/** `reply(text)` takes an option's id, or the caller's own words. */
export function questionCard({ text, options }, reply) {
  const option = ({ id, text, lat }) =>
    element("button", { className: lat === null ? "option none" : "option", dir: "auto", onclick: () => reply(id) }, text);
  const words = element("input", { ariaLabel: WORDS.panel.reply, placeholder: WORDS.panel.reply_hint, autocomplete: "off", enterKeyHint: "send" });
  const onsubmit = (event) => {
    event.preventDefault();
    if (words.value.trim()) reply(words.value.trim());
  };
  return element(
    "section",
    { className: "question", ariaLabel: WORDS.panel.question },
    element("p", { className: "prompt", dir: "auto", tabIndex: -1 }, text),
    element("div", { className: "options" }, options.map(option)),
    element("form", { onsubmit }, words, element("button", { className: "quiet" }, WORDS.panel.send)),
  );
}

export function turnList(turns) {
  const row = ({ question, reply }) =>
    element("li", {}, question && element("small", { dir: "auto" }, question), element("bdi", {}, reply));
  return element("ol", { className: "turns" }, turns.map(row));
}
