// One description as the reviewer sees it: with its goal, its pins, and why it is in review.

import { element } from "../../web/static/dom.js";
import { tidied, wordsBox } from "./drafts.js";
import { FLAGS, guidelines } from "./guidelines.js";
import { TOO_LATE, attempt, button, buttons, heading, list, metres, newsLine, paragraph, problemLine, quoted } from "./parts.js";
import { COLOURS, around, hideMap, showMap } from "./study-map.js";

export const STATES = {
  review: "In review",
  following: "Awaiting a follower",
  validated: "Validated",
  missed: "Missed by followers",
  discarded: "Discarded",
  spare: "Spare",
  example: "Seeded example",
};
const REASONS = {
  training: "The writer is in training.",
  after_failure: "One of this writer's descriptions was discarded lately.",
  away: "The writer has been away for over a month.",
  too_easy: "This writer's followers are under 30 m off on average. Are these turn-by-turn directions?",
  far_off: "A follower was over 2 km off.",
  flagged: "A follower flagged it.",
};

/** `actions.show(change, line)` goes to another description, and `actions.judge(fields)` posts a verdict. */
export function descriptionPanel({ description, count, position, choice, limits, map }, drafts, actions) {
  const problem = problemLine();
  const show = (change) => attempt(problem, () => actions.show(change));
  const step = (label, to) =>
    Object.assign(button("quiet", label, () => show({ position: to })), { disabled: to < 0 || to >= count });
  const states = Object.entries({ "": "All", ...STATES }).map(([state, label]) => new Option(label, state));
  const onchange = async ({ target }) => {
    await show({ state: target.value || null, position: 0 });
    document.getElementById("state").focus();
  };
  const chooser = element("select", { id: "state", ariaLabel: "Show", onchange }, states);
  chooser.value = choice.state ?? "";
  const pager = count > 0 && [step("Back", position - 1), `${position + 1} of ${count}`, step("Next", position + 1)];
  const unsent = drafts.all().filter(([id, { words }]) => Number(id) !== description?.id && tidied(words));
  const links = unsent.map(([id]) => button("quiet", `Description ${id}`, () => show({ description: Number(id) })));
  const browser = [
    element("div", { className: "pager" }, chooser, pager),
    choice.writer && paragraph("lead", `Only by ${choice.writer}. `, button("quiet", "Show everyone's", () => show({ writer: null }))),
    links.length > 0 && paragraph("lead", "Feedback not sent: ", links),
  ];
  if (!description) {
    hideMap();
    const isQueue = choice.state === "review";
    return [
      ...browser,
      heading(isQueue ? "Nothing to review" : "No such description"),
      isQueue && paragraph("", "Descriptions come here when a writer in training sends one, or when one needs a second look."),
      problem,
      buttons(button("primary", "Look again", () => show({}))),
    ];
  }

  drawOn(map, description);
  const { writer, reasons, follows, origin } = description;
  const author = origin === "generated" ? "Generated from the map" : `By ${writer.pseudonym}`;
  const stage = writer.stage === "training" ? `, in training with ${writer.good_in_a_row} good in a row` : "";
  return [
    ...browser,
    heading(`Description ${description.id}`),
    paragraph("lead", `${STATES[description.state]}. ${author}${stage}.`),
    description.state === "spare" && paragraph("lead", "Another description of its scenario is in use. This one stands in if that fails."),
    quoted(description.text),
    reasons.length > 0 && list("reasons", reasons.map((reason) => REASONS[reason])),
    follows.length > 0 && list("rules", follows.map(followLine)),
    verdictForm(description, limits, drafts, problem, actions),
    guidelines("The writer's rules", false),
  ];
}

const followLine = ({ follower, flag, comment, error_m: errorM }) =>
  flag ? [`${follower} flagged it: ${FLAGS[flag]}. `, element("bdi", {}, comment)] : `${follower} pinned ${metres(errorM)} from the goal.`;

async function drawOn(map, description) {
  const pinned = description.follows.filter(({ pin }) => pin);
  const points = [description.start, ...around(description.goal), ...pinned.map(({ pin }) => pin)];
  const view = await showMap(map, points, "Arrows move, + and − zoom");
  for (const { pin, follower } of pinned) view?.addPin(pin, follower, COLOURS.pin).addClassName("follower");
  view?.addScenario(description);
}

function verdictForm({ id, revision, verdicts }, limits, drafts, problem, actions) {
  const feedback = wordsBox(drafts.of(id), limits.characters, { id: "feedback", rows: 3 });
  const judge = (isGood) => () =>
    attempt(problem, async () => {
      const words = feedback.read();
      try {
        await actions.judge({ description: id, revision, is_good: isGood, feedback: words });
      } catch (error) {
        if (error.status !== TOO_LATE) throw error;
        return actions.show({ description: id }, problemLine(error.message));
      }
      // The reviewer may have typed on while a slow server answered.
      if (tidied(drafts.get(id).words) === words) drafts.remove(id);
      const news = `Description ${id} is ${isGood ? "marked good" : "discarded"}.`;
      await actions.show({}, newsLine(news)).catch((error) => {
        throw new Error(`${news} The next did not load. ${error.message}`);
      });
    });
  const given = verdicts.map((verdict, index) => {
    const title = `${index === verdicts.length - 1 ? "Last" : "Earlier"} verdict: ${verdict.is_good ? "good" : "discarded"}. `;
    return paragraph("lead", title, element("bdi", {}, verdict.feedback));
  });
  return element(
    "div",
    {},
    given,
    element("label", { htmlFor: "feedback" }, "Feedback for the writer"),
    feedback.nodes,
    problem,
    buttons(button("primary", "Good", judge(true)), button("secondary", "Discard", judge(false))),
  );
}
