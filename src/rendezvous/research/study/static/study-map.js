// The web map's base map, with symbols, pop-ups and a study's markers. The symbols come from tiles.py.

import { FIRST_LABEL_LAYER, SOURCE, is } from "../../web/static/basemap-style.js";
import { createBasemap } from "../../web/static/basemap.js";
import { element } from "../../web/static/dom.js";
import { capital, list, paragraph } from "./parts.js";
import { GROUPS, pixelsOf, symbol } from "./symbols.js";

export const COLOURS = { goal: "#d6293e", pin: "#17233b" };
const SYMBOL_LAYER = "symbols";
const NAMELESS_M = 200;
const EQUATOR_M = 40075000;
// A pin stands above its point, and the zoom buttons are on the right.
const PIN_PX = 40;
const BUTTONS_PX = 50;
const POPUP_GAP_PX = 15;

const frame = document.querySelector(".map-frame");
let current;

export function hideMap() {
  current?.remove();
  current = null;
  frame.replaceChildren();
  frame.hidden = true;
}

/** Show a new map. It resolves to null if the browser cannot draw it, or if another has replaced it. */
export async function showMap(info, points, keyHint) {
  hideMap();
  const container = element("div", { id: "map" });
  frame.append(container, element("p", { className: "key-hint", ariaHidden: "true" }, keyHint));
  frame.hidden = false;
  const [{ lon: near }] = points;
  const bounds = new maplibregl.LngLatBounds();
  // The nearest turn of the globe, for a map that spans the antimeridian.
  for (const { lat, lon } of points) bounds.extend([lon - 360 * Math.round((lon - near) / 360), lat]);
  const margin = Math.min(container.clientWidth, container.clientHeight) / 10;
  const padding = points[1] ? { top: margin + PIN_PX / 2, right: margin + BUTTONS_PX, bottom: margin + PIN_PX / 2, left: margin } : 0;
  let map;
  try {
    map = await createBasemap(container, info, { bounds, fitBoundsOptions: { padding, maxZoom: points[1] ? 16 : 15 } });
  } catch {
    container.replaceChildren(paragraph("map-notice", "This browser cannot draw the map, which needs WebGL."));
    return null;
  }
  if (!container.isConnected) {
    map.remove();
    return null;
  }
  current = map;
  map.getCanvas().ariaLabel = `Map. ${keyHint}.`;
  return new StudyMap(map);
}

/** Two corners of the box that holds the ring around a goal. */
export function around({ lat, lon }) {
  const deg = (360 * NAMELESS_M) / EQUATOR_M;
  return [-deg, deg].map((step) => ({ lat: lat + step, lon: lon + step / Math.cos((lat * Math.PI) / 180) }));
}

/** A place by its name or else its type, as plain text. */
export const titleOf = (place) => place.name ?? capital(place.type);

export const tagsOf = (place) =>
  Object.entries(place.tags ?? {}).map(([key, value]) => `${key}: ${value}`.replace(/[_]|:(?! )/g, " ").replace(/;/g, ", "));

class StudyMap {
  #popup = new maplibregl.Popup({ closeButton: false, closeOnClick: false, focusAfterOpen: false });
  #markers = [];

  constructor(map) {
    this.map = map;
    addSymbols(map);
    const showSymbol = ({ point, originalEvent }) => {
      if (originalEvent.target !== map.getCanvas()) return;
      const [found] = map.queryRenderedFeatures(point, { layers: [SYMBOL_LAYER] });
      if (!found) return void this.#popup.remove();
      const [lon, lat] = found.geometry.coordinates;
      this.open({ ...found.properties, tags: JSON.parse(found.properties.tags), lat, lon });
    };
    const sizeMarks = () => (map.getContainer().dataset.zoom = map.getZoom() < 15 ? "far" : "near");
    sizeMarks();
    map.on("zoom", sizeMarks);
    map.on("moveend", () => this.turnTags());
    map.on("mousemove", showSymbol);
    map.on("click", showSymbol);
  }

  open(place) {
    const about = [place.name && capital(place.type), ...tagsOf(place)].filter(Boolean);
    const content = element("div", {}, element("strong", { dir: "auto" }, titleOf(place)), list("tags", about));
    // The press that opens it may also put a pin there, so it goes below the place, or else above such a pin.
    const below = [0, POPUP_GAP_PX];
    const above = [0, -PIN_PX - POPUP_GAP_PX];
    const { clientWidth, clientHeight } = this.map.getContainer();
    const { x, y } = this.map.project(place);
    const isLow = y > (clientHeight + PIN_PX) / 2 && y > clientHeight - 3 * PIN_PX;
    const side = x < clientWidth / 3 ? "-left" : x > (2 * clientWidth) / 3 ? "-right" : "";
    this.#popup.options.anchor = (isLow ? "bottom" : "top") + side;
    this.#popup.setOffset(isLow ? above : below).setLngLat(place).setDOMContent(content).addTo(this.map);
  }

  /** Put each label on a side of its marker where the edge of the map does not cut it. */
  turnTags() {
    const frame = this.map.getContainer().getBoundingClientRect();
    for (const node of this.#markers.map((marker) => marker.getElement())) {
      const label = node.querySelector(".tag");
      const sides = node.classList.contains("follower") ? ["left", "right"] : ["right", "left"];
      for (const side of label ? sides : []) {
        label.dataset.side = side;
        const box = label.getBoundingClientRect();
        if (box.left > frame.left && box.right < frame.right - BUTTONS_PX) break;
      }
    }
  }

  /** Bring a place into view, with its pop-up. */
  visit(place) {
    this.map.once("moveend", () => this.open(place));
    this.map.easeTo({ center: place, zoom: Math.max(this.map.getZoom(), 16) });
  }

  addStart(place) {
    this.#add(place, element("div", { className: "start-marker" }, tag("Start")), "Start");
    this.turnTags();
  }

  addPin(place, label, colour, options) {
    const node = element("div", { className: "pin", colour }, element("span", { className: "head" }), tag(label));
    return this.#add(place, node, label, { anchor: "bottom", ...options });
  }

  /** The start, the goal and the landmarks, as their writer sees them. */
  addScenario({ start, goal, landmarks }) {
    for (const place of landmarks) {
      this.#add(place, element("div", { className: "mark" }, symbol(place.group, true)), titleOf(place));
    }
    this.addStart(start);
    this.addPin(goal, "Goal", COLOURS.goal).addClassName("goal");
    this.turnTags();
    addNamelessRing(this.map, goal);
  }

  #add(place, node, label, options) {
    const marker = new maplibregl.Marker({ element: node, ...options }).setLngLat(place).addTo(this.map);
    Object.assign(node, { role: "img", ariaLabel: label });
    if (place.type) node.onclick = node.onmouseenter = () => this.open(place);
    this.#markers.push(marker);
    return marker;
  }
}

const tag = (label) => element("span", { className: "tag" }, label);

function addNamelessRing(map, { lat, lon }) {
  const radiusAtZoomZero = (NAMELESS_M * 512) / (EQUATOR_M * Math.cos((lat * Math.PI) / 180));
  const paint = {
    "circle-radius": ["interpolate", ["exponential", 2], ["zoom"], 0, radiusAtZoomZero, 20, radiusAtZoomZero * 2 ** 20],
    "circle-opacity": 0,
    "circle-stroke-color": COLOURS.goal,
    "circle-stroke-opacity": 0.45,
    "circle-stroke-width": 1.5,
  };
  const source = { type: "geojson", data: { type: "Point", coordinates: [lon, lat] } };
  map.addLayer({ id: "nameless", type: "circle", source, paint }, FIRST_LABEL_LAYER);
}

function addSymbols(map) {
  for (const group of GROUPS) map.addImage(group, pixelsOf(group), { pixelRatio: 2.4 });
  const isShown = ["all", is("symbol"), [">=", ["get", "rank"], ["step", ["zoom"], 6, 15, 4, 16, 1, 17, 0]]];
  const layout = { "symbol-sort-key": ["-", ["get", "rank"]] };
  const name = ["case", ["has", "picture"], "", ["coalesce", ["get", "name"], ""]];
  const symbols = {
    "icon-image": ["match", ["get", "group"], GROUPS, ["get", "group"], "other"],
    "icon-padding": ["step", ["zoom"], 9, 16, 4, 17, 0],
    "icon-allow-overlap": ["step", ["zoom"], false, 18, true],
    "text-field": ["step", ["zoom"], name, 17, ["case", ["has", "name"], name, ["get", "type"]]],
    "text-font": ["Regular"],
    "text-size": 11,
    "text-max-width": 8,
    "text-anchor": "top",
    "text-offset": [0, 0.95],
    "text-optional": true,
  };
  const pictures = { "icon-image": ["get", "picture"], "icon-anchor": "top", "icon-offset": [0, 12] };
  const paint = { "text-color": "#514c44", "text-halo-color": "#fffffff0", "text-halo-width": 1.3 };
  const layers = [
    { id: "name-pictures", filter: ["all", isShown, ["has", "picture"]], layout: { ...layout, ...pictures } },
    { id: SYMBOL_LAYER, filter: isShown, layout: { ...layout, ...symbols }, paint },
  ];
  for (const layer of layers) map.addLayer({ type: "symbol", source: SOURCE, minzoom: 13, ...layer }, FIRST_LABEL_LAYER);
}
