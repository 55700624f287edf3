// An answer in words, or a point's description.

import { questionCard, turnList } from "./conversation.js";
import { element } from "./dom.js";
import { coordinates, isDescription, phrasesOf, titleOf, whereOf } from "./phrases.js";
import { sentence } from "./request.js";
import { WORDS, fill, number } from "./words.js";

const { status: STATUS, described: DESCRIBED, precision: PRECISION, panel: PANEL } = WORDS;
// The badges of phrases that have no position.
const SIGNS = { unmatched: "?", direction: "→", distance: "↔", area: PANEL.area_sign, denied: "✕" };

/** One sentence for a screen reader. */
export function summaryOf(answer) {
  if (isDescription(answer)) return `${DESCRIBED[answer.status]}. ${answer.text} ${answer.message ?? ""}`;
  const where = answer.lat === null ? "" : ` ${fill(PANEL.summary, { title: titleOf(answer), confidence: percent(answer.confidence) })}`;
  return `${STATUS[answer.status]}.${where} ${answer.question?.text ?? answer.message ?? ""}`;
}

/**
 * The panel's contents, for an answer from `withChoice`. `actions` has `show(point)`, `choose(alternative)`,
 * `reply(text)`, `back()`, `link()` and `announce(text)`.
 */
export function answerPanel(text, answer, actions) {
  const phrases = phrasesOf(answer);
  const heading = (title) => element("h3", {}, title);
  const alternatives = answer.alternatives.length > 0 && [
    heading(PANEL.alternatives),
    element("ol", { className: "alternatives" }, answer.alternatives.map((one) => alternative(one, answer, actions))),
  ];
  const reading = element("p", { className: "reading", dir: "auto" }, marked(text, phrases));
  const list = (rows) => element("ul", { className: "evidence" }, rows.map((row) => evidenceRow(row, actions)));
  if (isDescription(answer)) {
    // A landmark's name and its kind are two phrases with one badge.
    const landmarks = phrases.filter((phrase, at) => !phrase.isAnswer && phrase.badge !== phrases[at - 1]?.badge);
    const named = landmarks.length > 0 && [heading(PANEL.named), list(landmarks)];
    return [description(answer, reading, actions), answer.status === "ambiguous" && alternatives, named].flat().filter(Boolean);
  }
  const evidence = phrases.length > 0 && [heading(PANEL.reading), reading, list(phrases)];
  const turns = answer.turns.length > 0 && [heading(PANEL.replies), turnList(answer.turns)];
  const details = answer.status === "located" ? [evidence, alternatives] : [alternatives, evidence];
  return [verdict(answer, actions), turns, ...details].flat().filter(Boolean);
}

function description(answer, reading, actions) {
  return element(
    "div",
    { className: `verdict ${answer.status}` },
    element("p", { className: "status" }, DESCRIBED[answer.status]),
    answer.text && reading,
    answer.message && element("p", { className: "message" }, sentence(answer.message)),
    answer.text &&
      element(
        "div",
        { className: "copy" },
        element("code", { id: "coordinates" }, coordinates(answer)),
        copyButton(PANEL.copy_text, PANEL.copy_text, () => answer.text, actions),
        copyButton(PANEL.copy_link, PANEL.copy_link, actions.link, actions),
      ),
  );
}

function verdict(answer, actions) {
  const status = element("p", { className: "status" }, STATUS[answer.status]);
  const message = answer.message && element("p", { className: "message" }, sentence(answer.message));
  const precision = PRECISION[answer.precision] && element("span", { className: "precision" }, PRECISION[answer.precision]);
  const canUndo = answer.status === "chosen" || answer.turns.length > 0;
  const back = canUndo && element("button", { className: "quiet back", onclick: actions.back }, PANEL.back);
  const card = element(
    "div",
    { className: `verdict ${answer.status}` },
    element("div", { className: "standing" }, status, precision, back),
    answer.question && questionCard(answer.question, actions.reply),
  );
  if (answer.lat === null) {
    card.append(message || "");
    return card;
  }
  const figure = (value, meaning) => element("div", {}, element("strong", {}, value), " ", meaning);
  const details = [
    element("h2", { dir: "auto", tabIndex: -1 }, titleOf(answer)),
    whereOf(answer) && element("p", { className: "where" }, whereOf(answer)),
    message,
    element(
      "div",
      { className: "figures" },
      figure(percent(answer.confidence), PANEL.sure),
      answer.status !== "chosen" && figure(distance(answer.radius_m), PANEL.radius),
    ),
    element(
      "div",
      { className: "copy" },
      element("code", { id: "coordinates" }, coordinates(answer)),
      copyButton(PANEL.copy, PANEL.copy_coordinates, () => coordinates(answer), actions),
      copyButton(PANEL.copy_link, PANEL.copy_link, actions.link, actions),
    ),
  ];
  card.append(...details.filter(Boolean));
  return card;
}

/** The description with its phrases marked. Spans count code points, which JavaScript's indices do not. */
function marked(text, phrases) {
  const letters = Array.from(text);
  const pieces = [];
  let done = 0;
  for (const { span, kind, colour } of phrases) {
    const [from, to] = [Math.max(span[0], done), span[1]];
    if (from >= to) continue;
    pieces.push(letters.slice(done, from).join(""));
    pieces.push(element("mark", { className: kind, colour }, letters.slice(from, to).join("")));
    done = to;
  }
  return [...pieces, letters.slice(done).join("")];
}

function evidenceRow(phrase, actions) {
  const { colour, badge, kind } = phrase;
  const isUnmatched = kind === "unmatched";
  const contents = [
    element("span", { className: `badge ${kind}`, colour }, badge ?? SIGNS[kind] ?? "→"),
    element("bdi", { className: "name" }, (badge && phrase.matched) || phrase.phrase),
    element(
      "span",
      { className: "relation" },
      phrase.relation,
      !isUnmatched && !phrase.supports && element("em", {}, ` ${PANEL.misfit}`),
    ),
  ];
  const row = badge
    ? element("button", { className: "row", onclick: () => actions.show(phrase) }, contents)
    : element("div", { className: "row" }, contents);
  return element("li", {}, row);
}

function alternative(result, answer, actions) {
  const act = isDescription(answer) ? actions.show : actions.choose;
  const row = element(
    "button",
    { className: "row", onclick: () => act(result) },
    element("span", { className: "badge alternative" }, result.letter),
    element(
      "span",
      { className: "name" },
      element("bdi", {}, titleOf(result)),
      whereOf(result) && element("small", {}, whereOf(result)),
    ),
    element("span", { className: "relation" }, percent(result.confidence)),
  );
  const label = fill(PANEL.copy_alternative, result);
  return element("li", {}, row, copyButton(PANEL.copy, label, () => coordinates(result), actions));
}

function copyButton(caption, label, value, actions) {
  const button = element("button", { className: "quiet", ariaLabel: label }, caption);
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(value());
    } catch {
      // Browsers give the clipboard only to HTTPS and localhost.
      prompt(PANEL.copy_by_hand, value());
      return;
    }
    button.textContent = PANEL.copied;
    actions.announce(PANEL.copied);
    setTimeout(() => (button.textContent = caption), 1500);
  };
  return button;
}

/** No answer is certain or impossible, so neither end is rounded to. */
function percent(confidence) {
  return fill(PANEL.percent, { number: confidence < 0.005 ? "<1" : Math.min(Math.round(100 * confidence), 99) });
}

function distance(metres) {
  return metres < 995 ? `${Math.ceil(metres / 5) * 5} m` : `${number(metres / 1000, 1)} km`;
}
