// The review page: one doubtful row at a time, and a key for everything.

import { AnswerOverlay } from "../../web/static/answer-overlay.js";
import { createBasemap, listMaps } from "../../web/static/basemap.js";
import { element } from "../../web/static/dom.js";
import { titleOf } from "../../web/static/phrases.js";
import { request } from "../../web/static/request.js";
import { Pin } from "./pin.js";
import { choicesOf, rowPanel } from "./row-panel.js";

const byId = (id) => document.getElementById(id);
const announce = (message) => (byId("news").textContent = message);
// With the focus there, Page Down scrolls a long row.
const focusPanel = () => byId("body").focus({ preventScroll: true });
const counted = (number) => number.toLocaleString("en");

// A large table takes a while to write.
const WRITING_S = 600;

// `map`, `overlay` and `pin`, where the browser can draw them.
let view = {};
let progress;
// The row on show and its number. Past the last row, there is none.
let row;
let number = 0;
let isBusy = false;
let isFinished = false;

/** Run one step at a time: a key that is pressed before a row is shown must not decide that row. */
async function step(work) {
  if (isBusy || isFinished) return;
  isBusy = true;
  byId("row").ariaBusy = "true";
  byId("problem").textContent = "";
  try {
    await work();
  } catch (error) {
    byId("problem").textContent = error.message;
  }
  isBusy = false;
  byId("row").ariaBusy = "false";
}

async function show(wanted, saved = "") {
  const isRow = wanted !== null && wanted < progress.count;
  row = isRow ? { ...(await request(`review/rows/${wanted}`)), replies: [] } : undefined;
  number = isRow ? wanted : progress.count;
  render(saved);
}

function render(saved) {
  Object.assign(byId("bar"), { max: progress.count, value: progress.count - progress.open });
  byId("left").textContent = `${counted(progress.open)} left`;
  byId("place").textContent = row ? `${counted(number + 1)} of ${counted(progress.count)} doubtful · ${row.where}` : "";
  const end = progress.open ? "That was the last row. N goes to those that were skipped, and F finishes." : "Every doubtful row is checked. F finishes.";
  byId("row").replaceChildren(...(row ? rowPanel(row, { decide, reply }) : [element("p", { className: "review-text" }, end)]));
  byId("body").scrollTop = 0;
  // Enter must mean "accept" again, and not the button that was last clicked.
  focusPanel();
  announce(`${saved} ${row ? `${row.where}: ${row.text}` : end}`);
  draw();
}

function draw() {
  const { map, overlay } = view;
  overlay?.setStart(row?.start);
  if (row) overlay?.draw(row.answer, row.start);
  else overlay?.clear();
  // Here a digit is a key, so it marks the option that it chooses, and nothing else.
  const keys = (row?.answer.question?.options ?? []).flatMap(({ lat }, at) => (lat === null ? [] : [at + 1]));
  document.querySelectorAll("#map .asked .badge").forEach((badge, at) => (badge.textContent = keys[at]));
  document.querySelectorAll("#map .landmark .badge").forEach((badge) => (badge.textContent = ""));
  const centre = pointOf(row?.decision) ?? (pointOf(row?.answer) ? null : row?.start);
  if (centre) map?.jumpTo({ center: centre, zoom: 16 });
  restPin();
}

const pointOf = (spot) => (spot?.lat == null ? null : { lat: spot.lat, lon: spot.lon });
const pinOrigin = () => pointOf(row.decision) ?? pointOf(row.answer) ?? view.map.getCenter();

function restPin() {
  view.pin?.rest(pointOf(row?.decision) ?? pointOf(row?.answer), Boolean(row?.decision));
  showKeys();
}

function showKeys() {
  const isPlaced = Boolean(view.pin?.point);
  byId("hint").hidden = !isPlaced;
  byId("accept").lastChild.textContent = isPlaced ? "Save the pin" : row?.decision ? "Keep the decision" : "Accept A";
  byId("accept").disabled = !row || !(isPlaced || row.decision || pointOf(row.answer));
  byId("move").disabled = !row || !view.pin;
  byId("unlocatable").disabled = !row;
  byId("back").disabled = number === 0;
  byId("skip").disabled = !row && !progress.open;
}

function decide(choice) {
  return step(async () => {
    progress = await request(`review/rows/${number}`, { json: { ...choice, replies: row.replies } }).catch((error) => {
      throw new Error(`This row may not be saved, but the earlier ones are. ${error.message}`);
    });
    await show(progress.next, "Saved.");
  });
}

/** Show the answer that these replies to the row's questions give. Nothing is saved until it is accepted. */
function reply(replies) {
  return step(async () => {
    const answer = await request(`review/rows/${number}/answer`, { json: { replies } });
    row = { ...row, answer, replies, decision: null };
    render(answer.lat === null ? "Nothing fits now." : `A is now ${titleOf(answer)}.`);
  });
}

function accept() {
  if (view.pin?.point) decide({ action: "pinned", ...view.pin.point });
  else if (row.decision) skip();
  else decide({ action: "accepted" });
}

const skip = () =>
  step(async () => {
    if (!row) progress = await request("review/progress");
    await show(row ? number + 1 : progress.next);
  });

const finish = () =>
  step(async () => {
    const { name, lost, open } = await request("review/finish", { json: {}, timeoutS: WRITING_S }).catch((error) => {
      throw new Error(`The table was not written, but your decisions are saved beside it. ${error.message}`);
    });
    isFinished = true;
    const rest = lost ? ` ${counted(lost)} of them no longer have a row, and are kept beside it.` : "";
    const words = `Your decisions are in ${name}.${rest} Rows still doubtful: ${counted(open)}. You can close this page.`;
    byId("row").replaceChildren(element("p", { className: "review-text" }, words));
    byId("keys").hidden = byId("finish").hidden = true;
    announce(words);
  });

const BUTTONS = { enter: "accept", m: "move", u: "unlocatable", p: "back", n: "skip", f: "finish" };

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || isFinished) return;
  if (key === "Enter" && target.matches("button, a")) return;
  const zoom = { "+": 1, "=": 1, "-": -1 }[key];
  const choice = row && choicesOf(row).find((each) => each.key === key.toUpperCase());
  const option = row?.answer.question?.options[Number(key) - 1];
  if (zoom) view.map?.jumpTo({ zoom: view.map.getZoom() + zoom, center: view.pin.point ?? view.map.getCenter() });
  else if (key === "Escape") restPin();
  else if (row && view.pin?.step(event, pinOrigin())) focusPanel();
  // A key that is held down must not decide row after row.
  else if (event.repeat) return;
  else if (option) reply([...row.replies, option.id]);
  else if (key === "Backspace" && row?.replies.length) reply(row.replies.slice(0, -1));
  else if (choice) decide(choice.choice);
  else if (BUTTONS[key.toLowerCase()]) byId(BUTTONS[key.toLowerCase()]).click();
  else return;
  event.preventDefault();
}

async function drawMap() {
  const [info] = await listMaps();
  try {
    const map = await createBasemap(byId("map"), info, { keyboard: false, doubleClickZoom: false });
    const overlay = new AnswerOverlay(map, () => overlay.setStart(row?.start));
    view = { map, overlay, pin: new Pin(map, () => (row ? showKeys() : restPin())) };
  } catch {
    const excuse = "This browser cannot draw the map, which needs WebGL. Rows can still be decided in words.";
    byId("map").replaceChildren(element("p", { className: "map-notice" }, excuse));
  }
  if (row) draw();
}

byId("accept").onclick = accept;
byId("move").onclick = () => {
  view.pin.place(view.pin.point ?? pinOrigin());
  focusPanel();
};
byId("unlocatable").onclick = () => decide({ action: "unlocatable" });
byId("back").onclick = () => step(() => show(number - 1));
byId("skip").onclick = skip;
byId("finish").onclick = finish;
document.addEventListener("keydown", onKey);

await step(async () => {
  progress = await request("review/progress");
  document.title = `Review of ${progress.name}`;
  byId("name").textContent = progress.name;
  await show(progress.next);
});
await drawMap().catch((error) => (byId("problem").textContent = error.message));
