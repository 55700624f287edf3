// An answer in words, or a point's description.

import { element } from "./dom.js";
import { coordinates, isDescription, letterOf, phrasesOf, titleOf } from "./phrases.js";
import { sentence } from "./request.js";

const STATUS = { located: "Located", ambiguous: "Ambiguous: best guess", not_found: "Not found" };
const DESCRIBED = { located: "Leads back here", ambiguous: "Ambiguous: may lead elsewhere", not_found: "No description" };

/** One sentence for a screen reader. */
export function summaryOf(answer) {
  if (isDescription(answer)) return `${DESCRIBED[answer.status]}. ${answer.text} ${answer.message ?? ""}`;
  const where = answer.lat === null ? "" : ` ${titleOf(answer)}, ${percent(answer.confidence)} sure.`;
  return `${STATUS[answer.status]}.${where} ${answer.message ?? ""}`;
}

/** The panel's contents. `actions` has `show(point)`, `link()` and `announce(text)`. */
export function answerPanel(text, answer, actions) {
  const phrases = phrasesOf(answer);
  const heading = (title) => element("h3", {}, title);
  const alternatives = answer.alternatives.length > 0 && [
    heading("It could also be"),
    element("ol", { className: "alternatives" }, answer.alternatives.map((one, at) => alternative(one, at, actions))),
  ];
  const reading = element("p", { className: "reading", dir: "auto" }, marked(text, phrases));
  const list = (rows) => element("ul", { className: "evidence" }, rows.map((row) => evidenceRow(row, actions)));
  if (isDescription(answer)) {
    // A landmark's name and its kind are two phrases with one badge.
    const landmarks = phrases.filter((phrase, at) => !phrase.isAnswer && phrase.badge !== phrases[at - 1]?.badge);
    const named = landmarks.length > 0 && [heading("What it names"), list(landmarks)];
    return [description(answer, reading, actions), answer.status === "ambiguous" && alternatives, named].flat().filter(Boolean);
  }
  const evidence = phrases.length > 0 && [heading("How it was read"), reading, list(phrases)];
  const details = answer.status === "ambiguous" ? [alternatives, evidence] : [evidence, alternatives];
  return [verdict(answer, actions), ...details].flat().filter(Boolean);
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
        copyButton("Copy text", "Copy text", () => answer.text, actions),
        copyButton("Copy link", "Copy link", actions.link, actions),
      ),
  );
}

function verdict(answer, actions) {
  const status = element("p", { className: "status" }, STATUS[answer.status]);
  const message = answer.message && element("p", { className: "message" }, sentence(answer.message));
  const card = element("div", { className: `verdict ${answer.status}` }, status);
  if (answer.lat === null) {
    card.append(message || "");
    return card;
  }
  const figure = (value, meaning) => element("div", {}, element("strong", {}, value), " ", meaning);
  const details = [
    element("h2", { dir: "auto" }, titleOf(answer)),
    answer.place && element("p", { className: "where" }, whereOf(answer)),
    message,
    element(
      "div",
      { className: "figures" },
      figure(percent(answer.confidence), "sure, to within 100 m"),
      figure(distance(answer.radius_m), "radius, 9 times in 10"),
    ),
    element(
      "div",
      { className: "copy" },
      element("code", { id: "coordinates" }, coordinates(answer)),
      copyButton("Copy", "Copy coordinates", () => coordinates(answer), actions),
      copyButton("Copy link", "Copy link", actions.link, actions),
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
    element("span", { className: `badge ${kind}`, colour }, badge ?? (isUnmatched ? "?" : "→")),
    element("bdi", { className: "name" }, (badge && phrase.matched) || phrase.phrase),
    element(
      "span",
      { className: "relation" },
      phrase.relation,
      !isUnmatched && !phrase.supports && element("em", {}, " does not fit"),
    ),
  ];
  const row = badge
    ? element("button", { className: "row", onclick: () => actions.show(phrase) }, contents)
    : element("div", { className: "row" }, contents);
  return element("li", {}, row);
}

function alternative(result, index, actions) {
  const row = element(
    "button",
    { className: "row", onclick: () => actions.show(result) },
    element("span", { className: "badge alternative" }, letterOf(index)),
    element(
      "span",
      { className: "name" },
      element("bdi", {}, titleOf(result)),
      result.place && element("small", {}, whereOf(result)),
    ),
    element("span", { className: "relation" }, percent(result.confidence)),
  );
  const label = `Copy the coordinates of ${letterOf(index)}`;
  return element("li", {}, row, copyButton("Copy", label, () => coordinates(result), actions));
}

function copyButton(caption, label, value, actions) {
  const button = element("button", { className: "quiet", ariaLabel: label }, caption);
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(value());
    } catch {
      // Browsers give the clipboard only to HTTPS and localhost.
      prompt("Copy this:", value());
      return;
    }
    button.textContent = "Copied";
    actions.announce("Copied");
    setTimeout(() => (button.textContent = caption), 1500);
  };
  return button;
}

function whereOf({ street, cross_street: crossStreet }) {
  return street && (crossStreet ? `${street}, near ${crossStreet}` : street);
}

/** No answer is certain or impossible, so neither end is rounded to. */
function percent(confidence) {
  return confidence < 0.005 ? "<1%" : `${Math.min(Math.round(100 * confidence), 99)}%`;
}

function distance(metres) {
  return metres < 995 ? `${Math.ceil(metres / 5) * 5} m` : `${(metres / 1000).toFixed(1)} km`;
}
