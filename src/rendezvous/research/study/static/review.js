// The reviewer's pages: the descriptions to judge, and progress.

import { element } from "../../web/static/dom.js";
import { request } from "../../web/static/request.js";
import { Drafts, tidied } from "./drafts.js";
import { descriptionPanel } from "./judging.js";
import { NOT_ALLOWED, attempt, button, buttons, byId, heading, problemLine, showPanel, tokenOfLink } from "./parts.js";
import { progressPanel } from "./progress.js";
import { hideMap } from "./study-map.js";

const QUEUE = { state: "review" };

const post = (act, fields) => request(`study/review/${act}`, { json: { secret: tokenOfLink(), ...fields } });

const draftsIn = (reply) => new Drafts(`feedback-${reply.created_at}`);

async function showDescription(choice, line) {
  showReply(await post("description", choice), line);
}

function showReply(reply, line) {
  showTabs("Descriptions", reply.study);
  const actions = {
    show: (change, line) => showDescription({ ...reply.choice, position: reply.position, ...change }, line),
    judge: (fields) => post("verdict", fields),
  };
  showPanel(line, descriptionPanel(reply, draftsIn(reply), actions));
}

/** Begin at the queue, or where feedback was left unsent. */
async function resume() {
  const reply = await post("description", QUEUE);
  const [id] = draftsIn(reply).all().find(([, { words }]) => tidied(words)) ?? [];
  showReply(id ? await post("description", { ...QUEUE, description: Number(id) }) : reply);
}

async function showProgress() {
  const progress = await post("progress");
  showTabs("Progress", progress.name);
  hideMap();
  showPanel(progressPanel(progress, (choice) => go(() => showDescription(choice))));
}

const PAGES = { Descriptions: () => showDescription(QUEUE), Progress: showProgress };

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

function go(show) {
  const explain = ({ status, message }) => {
    if (status === NOT_ALLOWED) return askForSecret(message);
    const fault = element("div", { id: "fault" }, problemLine(message), buttons(button("primary", "Try again", () => go(show))));
    byId("fault")?.remove();
    byId("panel").prepend(fault);
    fault.scrollIntoView({ block: "nearest" });
  };
  return attempt(problemLine(), () => show().catch(explain));
}

function askForSecret(fault) {
  hideMap();
  const input = element("input", { id: "secret", type: "password", required: true, value: tokenOfLink() });
  const onsubmit = (event) => {
    event.preventDefault();
    // The whole link will do as well.
    history.replaceState(null, "", `#${input.value.trim().split("#").at(-1)}`);
    byId("tabs").replaceChildren();
    go(resume);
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
go(tokenOfLink() ? resume : async () => askForSecret());
