// The page: its form, its link, and what happens on each.

import { answerPanel, summaryOf } from "./answer-panel.js";
import { listMaps, mapPath } from "./basemap.js";
import { locate } from "./conversation.js";
import { element } from "./dom.js";
import { amendStep, callInLink, isPreviousStep, linkOf, recordStep } from "./link.js";
import { openView } from "./map-view.js";
import { coordinates, isDescription, withChoice } from "./phrases.js";
import { SLOW_MS, request } from "./request.js";
import { readStart } from "./start.js";
import { offerSuggestions } from "./suggestions.js";
import { LANGUAGE, WORDS, fill } from "./words.js";

const byId = (id) => document.getElementById(id);
const [text, start, accuracy, heading, chooser] = ["text", "start", "accuracy", "heading", "maps"].map(byId);

let maps = [];
let view = {};
let pending;
// The point to describe, as text. While there is one, it is what is asked, and the description box is not.
let at = "";
// Whether the accuracy is the browser's, which holds only for the position that came with it.
let isMeasured = false;
// What is on show: the `call` (see link.js), its start as `point`, and its `answer`.
let shown = {};

const showProblem = (message) => (byId("problem").textContent = message);
const setMode = (mode) => (document.querySelector(`#mode [value=${mode}]`).checked = true);
const announce = (message) => (byId("news").textContent = message);

function addNotice(message, mapsToOffer = [], call = {}) {
  const offer = (map) => element("button", { className: "quiet", onclick: () => step({ ...call, map }) }, fill(WORDS.notices.ask_on, { map }));
  byId("notices").append(element("p", { className: "notice" }, message, " ", mapsToOffer.map(offer)));
}

/** Ask what the form says. The replies were to the questions of another call, so they go. */
function update() {
  const fields = { text, start, accuracy, heading, map: chooser };
  const typed = Object.entries(fields).map(([name, field]) => [name, field.value]);
  return step({ ...Object.fromEntries(typed), at, replies: [], language: "", chosen: "" });
}

function step(call) {
  recordStep(call);
  return show(call);
}

function followLink() {
  const call = callInLink();
  isMeasured = false;
  setMode(call.text && !call.at ? "start" : "describe");
  return show({ ...call, map: call.map || maps[0].name });
}

/** Undo the choice of an alternative, or else the last reply. It works in a link that was just opened too. */
function back() {
  const { call } = shown;
  const earlier = call.chosen ? { ...call, chosen: "" } : { ...call, replies: call.replies.slice(0, -1) };
  if (isPreviousStep(earlier)) return history.back();
  amendStep(earlier);
  show(earlier);
}

function choose(alternative) {
  shown.call = { ...shown.call, chosen: alternative.letter === "A" ? "" : coordinates(alternative) };
  recordStep(shown.call);
  render();
}

/** Bring the form, the map and the answer into line with a call. A newer call ends an older one. */
async function show(call) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  for (const field of [text, start, accuracy, heading]) field.value = call[field.id];
  at = call.at;
  showProblem("");
  byId("notices").replaceChildren();
  byId("answer").ariaBusy = "true";
  // The last answer must not stand for this one while the server is slow.
  const slow = setTimeout(() => signal.aborted || render({ point: shown.point }), SLOW_MS);
  const next = { call };
  try {
    await resolve(next, signal);
  } catch (error) {
    if (!signal.aborted) showProblem(error.message);
  }
  clearTimeout(slow);
  if (signal.aborted) return;
  render(next);
  byId("answer").ariaBusy = "false";
  if (next.answer) pointToOtherMap(next, signal);
}

/** Fill in the `point` and the `answer` of a call, as far as they can be had. */
async function resolve(next, signal) {
  const names = maps.map(({ name }) => name);
  if (!names.includes(next.call.map)) {
    addNotice(fill(WORDS.notices.no_such_map, next.call), names, next.call);
    return showMap(chooser.value);
  }
  showMap(next.call.map);
  const point = (next.point = await readStart(next.call, signal));
  signal.throwIfAborted();
  accuracy.placeholder = point?.accuracy_m ?? WORDS.page.within_hint;
  if (point?.map && point.map !== next.call.map) {
    addNotice(fill(WORDS.notices.other_map, { old: next.call.map, map: point.map }));
    at = "";
    amendStep((next.call = { ...next.call, map: point.map, at }));
  }
  if (point?.map && !point.is_mapped) addNotice(WORDS.notices.unmapped);
  const { call } = next;
  await showMap(call.map);
  if (call.at) {
    const json = { at: call.at, start: call.start, map: call.map, language: LANGUAGE };
    next.answer = await request("v1/describe", { json, signal });
  } else if (call.text.trim()) {
    next.answer = await locate(call, point, signal);
    const isLost = call.chosen && withChoice(next.answer, call.chosen).status !== "chosen";
    if (isLost) addNotice(fill(WORDS.notices.choice_lost, { point: call.chosen }));
  } else if (point && !point.map) {
    throw new Error(WORDS.problems.off_map);
  }
}

function render(next = shown) {
  const { call, point } = (shown = next);
  const answer = shown.answer && withChoice(shown.answer, call.chosen);
  // Buttons of the last answer stay in sight for a moment, and a second tap must not answer the next question.
  const whenIdle = (act) => (value) => byId("answer").ariaBusy === "true" || act(value);
  const actions = {
    announce,
    link: () => linkOf(call),
    show: (center) => view.map?.easeTo({ center }),
    choose: whenIdle(choose),
    reply: whenIdle((reply) => step({ ...call, replies: [...call.replies, reply], language: call.language || LANGUAGE, chosen: "" })),
    back: whenIdle(back),
  };
  const hadFocus = byId("answer").contains(document.activeElement);
  byId("answer").replaceChildren(...(answer ? answerPanel(answer.text ?? call.text, answer, actions) : []));
  if (hadFocus) byId("answer").querySelector(".prompt, h2")?.focus({ preventScroll: true });
  byId("results").scrollTop = 0;
  announce(answer ? summaryOf(answer) : "");
  markIfStale();
  drawOverlay();
  if (point?.map === chooser.value && (answer?.lat ?? null) === null) view.overlay?.revealStart();
}

function drawOverlay(options) {
  view.overlay?.setStart(shown.point);
  if (shown.answer) view.overlay?.draw(withChoice(shown.answer, shown.call.chosen), shown.point, options);
  else view.overlay?.clear();
}

/** An answer fades while the form says something else. */
function markIfStale() {
  const isStale = shown.answer && [text, start, accuracy, heading].some((field) => field.value !== shown.call[field.id]);
  document.querySelector("main").classList.toggle("stale", Boolean(isStale));
}

async function pointToOtherMap({ call, answer }, signal) {
  const isSettled = answer.status === "located" && answer.evidence.every(({ matched }) => matched !== null);
  if (maps.length < 2 || isDescription(answer) || isSettled) return;
  const json = { text: call.text, map: call.map };
  const other = await request("web/better-map", { json, signal, background: true }).catch(() => null);
  if (!other || signal.aborted) return;
  addNotice(fill(WORDS.notices.better_map, { map: other }), [other], { ...call, start: "", replies: [], chosen: "" });
}

function setStart(point) {
  start.value = point ? coordinates(point) : "";
  if (isMeasured || !point) accuracy.value = "";
  if (!point) heading.value = "";
  isMeasured = point?.accuracy_m !== undefined;
  if (isMeasured) accuracy.value = Math.ceil(point.accuracy_m);
  return update();
}

function clickAt(point) {
  if (document.querySelector("#mode :checked").value === "start") return setStart(point);
  at = coordinates(point);
  return update();
}

function showMap(name) {
  chooser.value = name;
  if (view.info?.name !== name) {
    replaceView(maps.find((info) => info.name === name));
    showExamples(name);
  }
  return view.ready;
}

function replaceView(info, camera) {
  view.map?.remove();
  const chooseIfIdle = (alternative) => byId("answer").ariaBusy === "true" || choose(alternative);
  view = openView(info, { click: clickAt, moveStart: setStart, choose: chooseIfIdle }, camera);
}

async function repaint() {
  replaceView(view.info, view.map && { center: view.map.getCenter(), zoom: view.map.getZoom() });
  await view.ready;
  drawOverlay({ keepView: true });
}

async function showExamples(name) {
  const section = byId("examples");
  section.hidden = true;
  const examples = await request(`${mapPath(name)}/examples`, { background: true }).catch(() => []);
  if (name !== view.info.name) return;
  const items = examples.map((example) => {
    const onclick = () => {
      text.value = example.text;
      at = accuracy.value = heading.value = "";
      setMode("start");
      setStart(example.start);
    };
    return element("li", {}, element("button", { onclick }, example.text));
  });
  section.querySelector("ul").replaceChildren(...items);
  section.hidden = !items.length;
}

function useLocation() {
  navigator.geolocation.getCurrentPosition(
    ({ coords }) => setStart({ lat: coords.latitude, lon: coords.longitude, accuracy_m: coords.accuracy }),
    () => {
      setMode("start");
      showProblem(isSecureContext ? WORDS.problems.no_location : WORDS.problems.needs_https);
    },
    { enableHighAccuracy: true, timeout: 15000 },
  );
}

function listenToForm(loading) {
  byId("form").onsubmit = (event) => {
    event.preventDefault();
    if (![start, accuracy, heading].includes(document.activeElement) && text.value.trim()) at = "";
    if (!text.value.trim() && !start.value.trim()) text.focus();
    // On a phone, the keyboard would cover the answer.
    else if (matchMedia("(pointer: coarse)").matches) document.activeElement.blur();
    loading.then(update);
  };
  byId("form").oninput = markIfStale;
  text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    byId("form").requestSubmit();
  };
  // Whoever is writing a description, or has gone to the start's box, most likely wants to place the start.
  text.oninput = () => {
    at = "";
    setMode("start");
  };
  start.onclick = () => setMode("start");
  start.oninput = () => {
    if (isMeasured || /;u=/i.test(start.value)) accuracy.value = "";
    isMeasured = false;
  };
  accuracy.oninput = () => (isMeasured = false);
  start.onchange = accuracy.onchange = heading.onchange = () => loading.then(update);
  byId("more").onclick = () => (byId("more").ariaExpanded = String(byId("more").ariaExpanded !== "true"));
}

async function open() {
  const loading = listMaps().then((list) => {
    maps = list;
    chooser.append(...maps.map(({ name }) => new Option(name, name)));
    chooser.hidden = maps.length < 2;
  });
  listenToForm(loading);
  await loading;
  offerSuggestions(text, {
    context() {
      const centre = view.map?.getCenter();
      return { map: chooser.value, near: centre && { lat: centre.lat, lon: centre.lng } };
    },
    // The name alone could lead to another branch, so the question becomes the point.
    choose(suggestion) {
      text.value = suggestion.name;
      at = coordinates(suggestion);
      update();
    },
  });
  byId("clear-start").onclick = () => {
    start.focus();
    setStart(null);
  };
  byId("here").onclick = useLocation;
  chooser.onchange = async () => {
    at = "";
    const json = { start: start.value, map: chooser.value };
    // A start that the new map lacks would switch straight back.
    const point = json.start.trim() && (await request("web/start", { json }).catch(() => null));
    if (point?.map === chooser.value) update();
    else setStart(null);
  };
  window.onpopstate = followLink;
  addEventListener("themechange", repaint);
  // Someone may have begun to type while the maps were listed.
  await (location.hash ? followLink() : showMap(chooser.value));
}

open().catch((error) => showProblem(error.message));
