// The page of progress and agreement.

import { element } from "../../web/static/dom.js";
import { STATES } from "./judging.js";
import { button, heading, metres, paragraph } from "./parts.js";

const count = (value) => value.toLocaleString("en");
const perCent = (value) => (value === null ? "–" : `${Math.round(value)}%`);
const parts = (value, label) => [element("strong", {}, value), label];
const figure = (value, label) => element("div", {}, parts(value, label));
const figures = (title, ...children) => [element("h3", {}, title), element("div", { className: "tiles" }, ...children)];

const COLUMNS = {
  Stage: (one) => (one.is_revoked ? "revoked" : one.stage),
  Written: (one) => count(one.written),
  Validated: (one) => count(one.validated),
  Discarded: (one) => count(one.discarded),
  "Followers' mean error": (one) => metres(one.followers_mean_m),
  Followed: (one) => count(one.followed),
  "Own pins within 100 m": (one) => perCent(one.accuracy_100m),
  "Last active": (one) => one.last_active ?? "–",
};

/** `browse(choice)` shows the descriptions in a state, or by a writer. */
export function progressPanel({ descriptions, agreement, participants, examples, scenarios_left: left }, browse) {
  const states = Object.entries(descriptions).map(([state, number]) =>
    button("", parts(count(number), STATES[state].toLowerCase()), () => browse({ state })),
  );
  return [
    heading("Progress"),
    ...figures("Descriptions", states),
    ...figures("Stock", figure(count(left), "scenarios left"), figure(count(examples), "examples in the bank")),
    ...figures(
      "Pins",
      figure(count(agreement.pins), "in all"),
      figure(perCent(agreement.accuracy_100m), "within 100\u00a0m of the goal"),
      figure(metres(agreement.median_m), "median error"),
    ),
    ...figures(
      "Agreement",
      figure(count(agreement.pairs), "pinned twice"),
      figure(perCent(agreement.both_within_100m), "both within 100\u00a0m of the goal"),
      figure(perCent(agreement.within_100m_of_each_other), "within 100\u00a0m of each other"),
    ),
    element("h3", {}, "Participants"),
    participants.length ? table(participants, browse) : paragraph("", "Nobody yet. Make links with rendezvous study invite."),
  ];
}

function table(participants, browse) {
  const head = ["Pseudonym", ...Object.keys(COLUMNS)].map((title) => element("th", { scope: "col" }, title));
  const rows = participants.map((one) => {
    const name = element("th", { scope: "row" }, button("quiet", one.pseudonym, () => browse({ writer: one.pseudonym })));
    return element("tr", {}, name, Object.values(COLUMNS).map((cell) => element("td", {}, cell(one))));
  });
  const whole = element("table", {}, element("thead", {}, element("tr", {}, head)), element("tbody", {}, rows));
  return element("div", { className: "wide", tabIndex: 0, role: "region", ariaLabel: "Participants" }, whole);
}
