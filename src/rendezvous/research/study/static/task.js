// A participant's page: one task after another.

import { element } from "../../web/static/dom.js";
import { request } from "../../web/static/request.js";
import { Drafts, tidied } from "./drafts.js";
import { followingPanel } from "./following.js";
import { guidelines } from "./guidelines.js";
import { TOO_LATE, attempt, button, buttons, byId, folded, heading, newsLine, paragraph, problemLine, quoted, showPanel, tokenOfLink } from "./parts.js";
import { hideMap } from "./study-map.js";
import { writingPanel } from "./writing.js";

const post = (act, fields) => request(`study/${act}`, { json: { token: tokenOfLink(), ...fields } });
// A draft is named by its task's key, and says whose it is, since a browser may be shared.
const drafts = new Drafts("task");
const MOST_DRAFTS = 200;
let isWelcomed = false;

/** Show the next task, under a line about what became of the last. */
async function advance(saved) {
  let visit;
  try {
    visit = await post("next", { drafts: drafts.all().slice(0, MOST_DRAFTS).map(([key]) => key) });
  } catch (error) {
    return showPause([saved, heading("The study did not open")], "Try again", error.message);
  }
  const { study, task, you } = visit;
  document.title = byId("title").textContent = study;
  byId("you").textContent = standingOf(visit);
  const unsent = unsentWords(visit);
  if (you.stage === "practising" && !you.practised && !isWelcomed) {
    isWelcomed = true;
    return showPause(welcome(visit), "Begin");
  }
  if (!task) return showPause([saved, ...idle(visit)], "Look again", "", [unsent, feedback(visit)]);

  async function send(act, fields, news) {
    try {
      await post(act, { task: task.key, ...fields });
    } catch (error) {
      if (error.status !== TOO_LATE) throw error;
      return advance(problemLine(error.message));
    }
    await advance(newsLine(news));
  }
  const kept = drafts.of(task.key);
  const draft = { ...kept, change: (fields) => kept.change({ ...fields, by: you.pseudonym }) };
  const panel = (task.kind === "write" ? writingPanel : followingPanel)(visit, draft, send);
  const [latest] = visit.verdicts;
  const isQualifying = task.kind === "write" && visit.is_newly_qualified;
  const isUnread = latest && task.kind === "write" && (you.stage === "training" || isQualifying || !latest.is_good);
  const qualified = isQualifying && paragraph("news", "You have qualified, and no longer wait for feedback.");
  showPanel(saved, isUnread && verdictCard(latest), qualified, unsent, panel, feedback(visit));
}

/** Forget the drafts of past tasks, except for words that the study never got: show those. */
function unsentWords({ task, you, sent }) {
  const cards = [];
  for (const [key, { by, words }] of drafts.all()) {
    if (by !== you.pseudonym || key === task?.key || !(key in sent)) continue;
    if (["", sent[key]].includes(tidied(words))) {
      drafts.remove(key);
      continue;
    }
    const remove = () => {
      drafts.remove(key);
      (section.children.length > 2 ? card : section).remove();
    };
    const card = element("div", { className: "feedback" }, quoted(words), button("quiet", "Delete", remove));
    cards.push(card);
  }
  const section = folded("Your words that were not sent", !task, cards);
  return cards.length > 0 && section;
}

/** A page with no map, and one button that goes on. */
function showPause(children, label, fault = "", after = []) {
  hideMap();
  const problem = problemLine(fault);
  showPanel(children, problem, buttons(button("primary", label, () => attempt(problem, advance))), ...after);
}

function standingOf({ you, limits }) {
  const stage = {
    organiser: `examples so far: ${you.written}`,
    practising: "following examples",
    training: `${you.good_in_a_row} of ${limits.good_in_a_row} good in a row`,
    qualified: "qualified",
    follower: `${you.followed} followed`,
  };
  return `${you.pseudonym} · ${stage[you.stage]}`;
}

const welcome = ({ you, limits }) => [
  heading("Welcome"),
  paragraph("", "This study collects the ways in which people say where to meet. One person sees a place on a map and describes it. Another reads the description and pins the place."),
  paragraph("", `You begin by following ${limits.practices} examples. If you then go on to write, a reviewer gives you feedback until ${limits.good_in_a_row} of your descriptions in a row are good.`),
  guidelines("What makes a good description", true),
  paragraph("", "Your descriptions and pins are kept, with their times, under the pseudonym at the top of this page, and may be published. Write nothing about yourself. Keep your link private, and use it to come back."),
];

function idle({ you, awaits_feedback: awaitsFeedback }) {
  if (you.stage === "practising") return [heading("No example is ready"), paragraph("", "The organiser has yet to add enough examples.")];
  if (awaitsFeedback) return [heading("Waiting for feedback"), paragraph("", "A reviewer will read your description. Come back later by the same link.")];
  return [heading("Nothing to do for now"), paragraph("", "Thank you. There may be more to do when others have had their turn.")];
}

function verdictCard({ is_good: isGood, feedback }, text) {
  const title = `${text ? "This" : "Your last reviewed"} description ${isGood ? "was good" : "was discarded"}.`;
  const card = [text && quoted(text), element("strong", {}, title), " ", element("bdi", {}, feedback)];
  return element("div", { className: `feedback ${isGood ? "good" : "bad"}` }, card);
}

const feedback = ({ verdicts, task }) =>
  verdicts.length > 0 && folded("Feedback", !task, verdicts.map((verdict) => verdictCard(verdict, verdict.text)));

function open() {
  if (tokenOfLink()) return attempt(problemLine(), advance);
  hideMap();
  showPanel(heading("You need a link"), paragraph("", "Open the whole link that the study's organiser sent you."));
  document.querySelector("main").ariaBusy = "false";
}

window.onhashchange = () => location.reload();
open();
