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
  const padding = Math.min(container.clientWidth, container.clientHeight) / 10;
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
  #popup = new maplibregl.Popup({ closeButton: false, closeOnClick: false, focusAfterOpen: false, offset: 15 });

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
    map.on("mousemove", showSymbol);
    map.on("click", showSymbol);
  }

  open(place) {
    const about = [place.name && capital(place.type), ...tagsOf(place)].filter(Boolean);
    const content = element("div", {}, element("strong", { dir: "auto" }, titleOf(place)), list("tags", about));
    this.#popup.setLngLat(place).setDOMContent(content).addTo(this.map);
  }

  /** Bring a place into view, with its pop-up. */
  visit(place) {
    this.map.easeTo({ center: place, zoom: Math.max(this.map.getZoom(), 16) });
    this.open(place);
  }

  addStart(place) {
    return this.#add(place, element("div", { className: "start-marker" }, tag("Start")), "Start");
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
    addNamelessRing(this.map, goal);
  }

  #add(place, node, label, options) {
    const marker = new maplibregl.Marker({ element: node, ...options }).setLngLat(place).addTo(this.map);
    Object.assign(node, { role: "img", ariaLabel: label });
    if (place.type) node.onclick = node.onmouseenter = () => this.open(place);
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
