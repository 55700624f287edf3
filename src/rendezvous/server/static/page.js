// The page: its form, its link, and what happens on each.

import { AnswerOverlay } from "./answer-overlay.js";
import { answerPanel, summaryOf } from "./answer-panel.js";
import { createBasemap, listMaps, mapPath } from "./basemap.js";
import { element } from "./dom.js";
import { coordinates } from "./phrases.js";
import { request } from "./request.js";
import { offerSuggestions } from "./suggestions.js";

const byId = (id) => document.getElementById(id);
const [text, start, chooser] = ["text", "start", "maps"].map(byId);

let maps = [];
// The map on show: `info`, and `map` and `overlay` where the browser can draw them.
let view = {};
let pending;
// The point to describe, as text. While there is one, it is the question, and the description box is not.
let at = "";

const showProblem = (message) => (byId("problem").textContent = message);
const setMode = (mode) => (document.querySelector(`#mode [value=${mode}]`).checked = true);
const announce = (message) => (byId("news").textContent = message);

/** The question lives after the "#", which browsers send to no server. */
function link() {
  const fields = { q: at ? "" : text.value, at, start: start.value, map: maps.length > 1 ? chooser.value : "" };
  const url = new URL(location.href);
  url.hash = new URLSearchParams(Object.entries(fields).filter(([, value]) => value.trim()));
  return url.href.replace(/#$/, "");
}

async function followLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  text.value = fields.get("q") ?? "";
  start.value = fields.get("start") ?? "";
  at = fields.get("at") ?? "";
  setMode(text.value && !at ? "start" : "describe");
  if (maps.some(({ name }) => name === fields.get("map"))) chooser.value = fields.get("map");
  await update();
}

/** Bring the map, the start and the answer into line with the form. A newer call ends an older one. */
async function update() {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const question = { text: text.value, at, start: start.value, link: link() };
  history.replaceState(null, "", question.link);
  showProblem("");
  byId("answer").ariaBusy = "true";
  try {
    await answerQuestion(question, signal);
  } catch (error) {
    if (signal.aborted) return;
    showAnswer();
    showProblem(error.message);
  }
  if (!signal.aborted) byId("answer").ariaBusy = "false";
}

async function answerQuestion(question, signal) {
  let point = null;
  try {
    if (question.start.trim()) point = await request("web/start", { json: { start: question.start }, signal });
  } finally {
    if (!signal.aborted) {
      if (point?.map && point.map !== chooser.value) {
        chooser.value = point.map;
        at = question.at = "";
      }
      await showMap(chooser.value);
      view.overlay?.setStart(point);
    }
  }
  signal.throwIfAborted();
  if (question.at) {
    const json = { at: question.at, start: question.start, map: chooser.value };
    const description = await request("v1/describe", { json, signal });
    return showAnswer({ ...question, text: description.text }, description, point);
  }
  if (!question.text.trim()) {
    showAnswer();
    if (point && !point.map) throw new Error("The start is off the map.");
    if (point && view.map && !view.map.getBounds().contains(point)) view.map.easeTo({ center: point });
    return;
  }
  const json = { text: question.text, start: question.start, map: point ? point.map : chooser.value };
  const answer = await request("v1/locate", { json, signal });
  showAnswer(question, answer, point);
}

/** Show an answer or, with no arguments, take the last one away. */
function showAnswer(question, answer, point) {
  const actions = { announce, link: () => question.link, show: (center) => view.map?.easeTo({ center }) };
  byId("answer").replaceChildren(...(answer ? answerPanel(question.text, answer, actions) : []));
  byId("results").scrollTop = 0;
  announce(answer ? summaryOf(answer) : "");
  if (answer) view.overlay?.draw(answer, point);
  else view.overlay?.clear();
}

function setStart(point) {
  start.value = point ? coordinates(point) : "";
  return update();
}

function clickAt(point) {
  if (document.querySelector("#mode :checked").value === "start") return setStart(point);
  at = coordinates(point);
  return update();
}

function showMap(name) {
  if (view.info?.name !== name) {
    view.map?.remove();
    view = { info: maps.find((info) => info.name === name) };
    view.ready = drawMap(view);
    showExamples(name);
  }
  return view.ready;
}

async function drawMap(own) {
  const container = element("div", { id: "map" });
  byId("map").replaceWith(container);
  let map;
  try {
    map = await createBasemap(container, own.info);
  } catch {
    const excuse = "This browser cannot draw the map, which needs WebGL. Answers still come in words.";
    container.replaceChildren(element("p", { className: "map-notice" }, excuse));
    return;
  }
  if (own !== view) return map.remove();
  const pointOf = (lngLat) => ({ lat: lngLat.lat, lon: lngLat.wrap().lng });
  Object.assign(own, { map, overlay: new AnswerOverlay(map, (lngLat) => setStart(pointOf(lngLat))) });

  // A double click zooms, and must not count as a click on its way.
  let click;
  map.on("click", ({ lngLat, originalEvent }) => {
    clearTimeout(click);
    const isSingle = originalEvent.detail < 2 && originalEvent.target === map.getCanvas();
    if (isSingle) click = setTimeout(() => clickAt(pointOf(lngLat)), 250);
  });
  map.on("zoomstart", ({ originalEvent }) => originalEvent && clearTimeout(click));
  map.getCanvas().ariaLabel = "Map. Arrow keys move it, plus and minus zoom, and Enter clicks at its centre.";
  map.getCanvas().addEventListener("keydown", ({ key }) => key === "Enter" && clickAt(pointOf(map.getCenter())));
}

async function showExamples(name) {
  const section = byId("examples");
  section.hidden = true;
  const examples = await request(`${mapPath(name)}/examples`).catch(() => []);
  if (name !== view.info.name) return;
  const items = examples.map((example) => {
    const onclick = () => {
      text.value = example.text;
      at = "";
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
    ({ coords }) => setStart({ lat: coords.latitude, lon: coords.longitude }),
    () => {
      const cause = isSecureContext ? "The browser did not give your location" : "Your location needs HTTPS";
      setMode("start");
      showProblem(`${cause}: click the map to set the start.`);
    },
    { enableHighAccuracy: true, timeout: 15000 },
  );
}

async function open() {
  const loading = listMaps().then((list) => {
    maps = list;
    chooser.append(...maps.map(({ name }) => new Option(name, name)));
    chooser.hidden = maps.length < 2;
  });
  byId("form").onsubmit = (event) => {
    event.preventDefault();
    if (document.activeElement !== start && text.value.trim()) at = "";
    if (!text.value.trim() && !start.value.trim()) text.focus();
    // On a phone, the keyboard would cover the answer.
    else if (matchMedia("(pointer: coarse)").matches) document.activeElement.blur();
    loading.then(update);
  };
  text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    byId("form").requestSubmit();
  };
  // Whoever is writing a description, or has gone to the start's box, most likely wants to place the start.
  text.oninput = start.onclick = () => setMode("start");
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
  chooser.onchange = () => {
    at = "";
    setStart(null);
  };
  window.onhashchange = followLink;
  // Someone may have begun to type while the maps were listed.
  await (location.hash ? followLink() : showMap(chooser.value));
}

open().catch((error) => showProblem(error.message));
