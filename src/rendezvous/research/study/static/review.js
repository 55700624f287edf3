// The reviewer's pages: the descriptions to judge, and progress.

import { element } from "../../web/static/dom.js";
import { request } from "../../web/static/request.js";
import { descriptionPanel } from "./judging.js";
import { attempt, button, buttons, byId, heading, problemLine, showPanel, tokenOfLink } from "./parts.js";
import { progressPanel } from "./progress.js";
import { hideMap } from "./study-map.js";

const post = (act, fields) => request(`study/review/${act}`, { json: { secret: tokenOfLink(), ...fields } });

async function showDescription(choice, news) {
  const reply = await post("description", choice);
  showTabs("Descriptions", reply.study);
  const actions = {
    show: (change, news) => showDescription({ ...choice, position: reply.position, ...change }, news),
    judge: (fields) => post("verdict", fields),
  };
  showPanel(news && element("p", { className: "news", role: "status" }, news), descriptionPanel(reply, choice, actions));
}

async function showProgress() {
  const progress = await post("progress");
  showTabs("Progress", progress.name);
  hideMap();
  showPanel(progressPanel(progress, (choice) => go(() => showDescription(choice))));
}

const PAGES = { Descriptions: () => showDescription({ state: "review" }), Progress: showProgress };

function showTabs(current, study) {
  byId("title").textContent = study;
  document.title = `${current}: ${study}`;
  const tabs = byId("tabs");
  if (!tabs.children.length) {
    const example = element("a", { href: `./#${tokenOfLink()}`, target: "_blank" }, "Write examples");
    tabs.append(...Object.entries(PAGES).map(([name, show]) => button("", name, () => go(show))), example);
  }
  for (const tab of tabs.children) tab.ariaCurrent = tab.textContent === current ? "page" : null;
}

const go = (show) => attempt(problemLine(), () => show().catch((error) => askForSecret(error.message)));

function askForSecret(fault) {
  hideMap();
  const input = element("input", { id: "secret", type: "password", required: true, value: tokenOfLink() });
  const onsubmit = (event) => {
    event.preventDefault();
    // The whole link will do as well.
    history.replaceState(null, "", `#${input.value.trim().split("#").at(-1)}`);
    byId("tabs").replaceChildren();
    go(PAGES.Descriptions);
  };
  const form = [
    element("label", { htmlFor: "secret" }, "The study's secret, or the reviewer's link"),
    input,
    problemLine(fault),
    buttons(element("button", { className: "primary" }, "Open")),
  ];
  showPanel(heading("Review"), element("form", { onsubmit }, form));
}

window.onhashchange = () => location.reload();
go(tokenOfLink() ? PAGES.Descriptions : async () => askForSecret());
