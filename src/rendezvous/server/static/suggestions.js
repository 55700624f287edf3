// A list of names under the description box, while what is typed begins one.

import { element } from "./dom.js";
import { request } from "./request.js";
import { WORDS } from "./words.js";

const PAUSE_MS = 80;
const LONGEST_TEXT = 60;

/** `context()` gives the `map` and the point to search `near`; `choose(suggestion)` acts on the one picked. */
export function offerSuggestions(box, { context, choose }) {
  const list = element("ul", { id: "suggestions", role: "listbox", ariaLabel: WORDS.page.suggestions, hidden: true });
  box.parentElement.after(list);
  box.setAttribute("aria-controls", list.id);
  box.ariaAutoComplete = "list";
  let [items, active, timer, pending] = [[], -1];

  function highlight(index) {
    active = index;
    [...list.children].forEach((row, at) => (row.ariaSelected = String(at === index)));
    if (index < 0) box.removeAttribute("aria-activedescendant");
    else box.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function show(found) {
    items = found;
    const rows = found.map((item, at) => {
      const row = { id: `suggestion-${at}`, role: "option", onclick: () => pick(item) };
      return element("li", row, element("bdi", {}, item.name), element("small", {}, item.detail));
    });
    list.replaceChildren(...rows);
    list.hidden = !found.length;
    highlight(-1);
  }

  function stop() {
    clearTimeout(timer);
    pending?.abort();
  }

  function close() {
    stop();
    show([]);
  }

  function pick(item) {
    close();
    choose(item);
  }

  async function ask() {
    const { signal } = (pending = new AbortController());
    const found = await request("web/suggest", { json: { text: box.value, ...context() }, signal, background: true }).catch(() => []);
    if (!signal.aborted) show(found);
  }

  box.addEventListener("input", () => {
    if (box.value.trim().length < 2 || box.value.length > LONGEST_TEXT) return close();
    stop();
    highlight(-1);
    timer = setTimeout(ask, PAUSE_MS);
  });
  box.addEventListener("blur", close);
  box.form.addEventListener("submit", close);
  // A press on the list must not take the focus from the box, which would close it before the click.
  list.onmousedown = (event) => event.preventDefault();
  const onKey = (event) => {
    if (list.hidden || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) highlight(((active + 1 + step + items.length + 1) % (items.length + 1)) - 1);
    else if (event.key === "Escape") close();
    else if (event.key === "Enter" && active >= 0) pick(items[active]);
    else return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  box.addEventListener("keydown", onKey, { capture: true });
}
