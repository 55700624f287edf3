// Whatever someone has typed or chosen and not sent. It stays in their browser, through reloads and closed tabs.

import { element } from "../../web/static/dom.js";

// What the browser would not store, because its storage is blocked or full.
const unstored = new Map();
window.addEventListener("beforeunload", (event) => unstored.size && event.preventDefault());

function stored() {
  try {
    return Object.entries(localStorage);
  } catch {
    return [];
  }
}

/** The drafts of one owner. Each is an object, under the name of what it answers. */
export class Drafts {
  #prefix;

  constructor(owner) {
    this.#prefix = `rendezvous-draft ${owner} `;
  }

  /** Each name with its draft, the latest first. */
  all() {
    const own = [...new Map([...stored(), ...unstored])].filter(([key]) => key.startsWith(this.#prefix));
    const drafts = own.map(([key, value]) => [key.slice(this.#prefix.length), JSON.parse(value)]);
    return drafts.sort(([, one], [, other]) => other.at - one.at);
  }

  get(name) {
    return new Map(this.all()).get(String(name)) ?? {};
  }

  change(name, fields) {
    const [key, value] = [this.#prefix + name, JSON.stringify({ ...this.get(name), ...fields, at: Date.now() })];
    try {
      localStorage.setItem(key, value);
      unstored.delete(key);
    } catch {
      unstored.set(key, value);
    }
  }

  remove(name) {
    unstored.delete(this.#prefix + name);
    if (stored().length) localStorage.removeItem(this.#prefix + name);
  }

  /** One draft: its fields as they are now, and a way to change some. */
  of(name) {
    return { ...this.get(name), change: (fields) => this.change(name, fields) };
  }
}

/** A text as the server stores it. */
export const tidied = (text = "") => text.replace(/[\s\p{Cc}\p{Cs}]+/gu, " ").trim();

/** A box for the `words` of a draft. It never cuts a text: `read` throws if there is too much. */
export function wordsBox(draft, limit, properties) {
  const box = element("textarea", { dir: "auto", value: draft.words ?? "", ...properties });
  const warning = element("p", { className: "excess", role: "status" });
  const count = () => {
    const excess = [...tidied(box.value)].length - limit;
    const [over, most] = [excess, limit].map((number) => number.toLocaleString("en"));
    warning.textContent = excess > 0 ? `This is ${over} over the limit of ${most} characters.` : "";
  };
  box.oninput = () => {
    draft.change({ words: box.value });
    count();
  };
  count();
  const read = () => {
    if (warning.textContent) throw new Error("Shorten the text, and then send it again.");
    return tidied(box.value);
  };
  return { nodes: [box, warning], read };
}
