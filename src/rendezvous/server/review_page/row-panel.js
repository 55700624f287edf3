// A doubtful row in words: what it says, what can be chosen, and its other cells.

import { element } from "../../web/static/dom.js";
import { coordinates, letterOf, titleOf } from "../../web/static/phrases.js";
import { sentence } from "../../web/static/request.js";

const heading = (title) => element("h3", {}, title);
const pairs = (list) =>
  element("dl", { className: "review-cells" }, list.flatMap(([name, value]) => [element("dt", {}, name), element("dd", { dir: "auto" }, value)]));

/** The choices on offer, each with its `key`, and the `choice` that the server takes. */
export function choicesOf({ answer }) {
  if (answer.lat === null) return [];
  const rivals = answer.alternatives.map((spot, alternative) => ({
    key: letterOf(alternative),
    spot,
    choice: { action: "alternative", alternative },
  }));
  return [{ key: "A", spot: answer, choice: { action: "accepted" } }, ...rivals];
}

export function rowPanel(row, actions) {
  const { answer, decision } = row;
  const choices = choicesOf(row).map(({ key, spot, choice }) => {
    const streets = spot.place && [spot.street, spot.cross_street].filter(Boolean).join(", near ");
    const name = element("span", {}, element("bdi", {}, titleOf(spot)), streets && element("small", {}, streets));
    const chance = spot.confidence < 0.005 ? "<1%" : `${Math.min(Math.round(100 * spot.confidence), 99)}%`;
    return option(key, () => actions.decide(choice), name, element("span", {}, chance));
  });
  const replies = answer.question?.options.map(({ id, text }, at) =>
    option(String(at + 1), () => actions.reply([...row.replies, id]), element("span", { dir: "auto" }, text)),
  );
  const undo = row.replies.length > 0 && option("⌫", () => actions.reply(row.replies.slice(0, -1)), element("span", {}, "Take back the last reply"));
  const question = answer.question && element("p", { className: "review-question", dir: "auto" }, answer.question.text);
  const findings = answer.evidence.map(({ phrase, matched, relation, supports }) => [
    phrase,
    [matched, relation, matched && !supports && "does not fit"].filter(Boolean).join(", "),
  ]);
  const where = decision?.lat == null ? "" : ` ${coordinates(decision)}`;
  return [
    element("h2", { className: "review-text", dir: "auto" }, row.text || "No description"),
    decision && element("p", { className: "review-note done" }, `Checked. ${sentence(decision.message)}${where}`),
    answer.message && element("p", { className: "review-note" }, sentence(answer.message)),
    choices.length > 0 && [heading("Which is it?"), element("ol", { id: "choices" }, choices)],
    (replies || undo) && [heading("If you can ask, or the row says"), question, element("ol", { id: "replies" }, replies, undo)],
    findings.length > 0 && [heading("How it was read"), pairs(findings)],
    heading("The row"),
    pairs(row.cells),
  ]
    .flat()
    .filter(Boolean);
}

function option(key, onclick, ...contents) {
  const properties = { className: "review-choice", onclick, ariaKeyShortcuts: key.replace("⌫", "Backspace") };
  return element("li", {}, element("button", properties, element("kbd", {}, key), ...contents));
}
