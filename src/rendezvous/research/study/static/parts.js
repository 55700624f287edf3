// What the study's pages are built from.

import { element } from "../../web/static/dom.js";

// The statuses with which the server refuses a link, and an answer to a page that is out of date.
export const [NOT_ALLOWED, TOO_LATE] = [403, 409];

export const byId = (id) => document.getElementById(id);

/** The token follows the "#", which browsers put in no request and no referrer. */
export const tokenOfLink = () => location.hash.slice(1).trim();

export const heading = (text) => element("h2", { tabIndex: -1 }, text);
export const paragraph = (className, ...children) => element("p", { className }, ...children);
export const quoted = (text) => element("blockquote", { dir: "auto" }, text);
export const problemLine = (text = "") => element("p", { className: "problem", role: "alert" }, text);
export const newsLine = (text) => element("p", { className: "news", role: "status" }, text);
export const button = (className, label, onclick) => element("button", { className, type: "button", onclick }, label);
export const list = (className, items) => element("ul", { className }, items.map((item) => element("li", {}, item)));

export const folded = (title, isOpen, ...children) =>
  element("details", { open: isOpen }, element("summary", {}, title), ...children);

/** The second half of a double click is ignored, since it would land on a button of the next task. */
export function buttons(...children) {
  const row = element("div", { className: "buttons" }, ...children);
  const ignoreRepeat = (event) => {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  };
  row.addEventListener("click", ignoreRepeat, { capture: true });
  return row;
}

export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const metres = (value) => (value === null ? "–" : `${Math.round(value).toLocaleString("en")} m`);

/** Replace the panel, and take the keyboard and screen readers to its heading. */
export function showPanel(...children) {
  const panel = byId("panel");
  const hadFocus = panel.contains(document.activeElement);
  panel.replaceChildren(...children.flat().filter(Boolean));
  panel.scrollTop = 0;
  if (hadFocus) panel.querySelector("h2")?.focus({ preventScroll: true });
}

/** Run one action at a time. Its failure goes to `problem`, and the page stays as it is, so nothing typed is lost. */
export async function attempt(problem, action) {
  const main = document.querySelector("main");
  if (main.dataset.acting) return;
  main.dataset.acting = main.ariaBusy = "true";
  problem.textContent = "";
  try {
    await action();
  } catch (error) {
    problem.textContent = error.message;
    problem.scrollIntoView({ block: "nearest" });
  }
  delete main.dataset.acting;
  main.ariaBusy = "false";
}
