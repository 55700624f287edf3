// A MapLibre map of one of the server's maps, with street names and the credit. It knows nothing of answers.
//
//   const [info] = await listMaps();
//   const map = await createBasemap(element, info);
//
// The page loads maplibre-gl.js and maplibre-gl.css first. The map's element is aria-busy while it draws.

import { SOURCE, baseStyle } from "./basemap-style.js";
import { element } from "./dom.js";
import { request } from "./request.js";

const FONT = 'system-ui, "Segoe UI", Roboto, sans-serif';
// Scripts that need no joining, reordering or shaping, within the 16 bits that MapLibre has for a letter.
const SIMPLE_SCRIPT = /^[\u0000-\u058f\u10a0-\u10ff\u1e00-\ud7ff\uff00-\uffef]*$/;
const PICTURE = "name:";
// More than the widest view needs.
const KEPT_TILES = 180;

export const listMaps = () => request("web/maps");

export const mapPath = (name) => `web/maps/${encodeURIComponent(name)}`;

/** Resolves once layers can be added. `options` are MapLibre's. */
export async function createBasemap(container, info, options = {}) {
  container.ariaBusy = "true";
  const [west, south, east, north] = info.bounds;
  const extentDeg = Math.max((east - west + 360) % 360, north - south, 0.01);
  const map = new maplibregl.Map({
    container,
    style: baseStyle(info.outline),
    center: info.centre,
    zoom: 15.3,
    minZoom: Math.max(0, Math.log2(360 / extentDeg) - 2),
    maxZoom: 19.5,
    // North stays up, because descriptions depend on it.
    dragRotate: false,
    touchPitch: false,
    attributionControl: false,
    localIdeographFontFamily: FONT,
    ...options,
  });
  map.touchZoomRotate.disableRotation();
  map.keyboard.disableRotation();
  // MapLibre 5.3 draws only ideographs with the browser's fonts. Drawing every letter so needs no font files.
  map.style.glyphManager._doesCharSupportLocalGlyph = () => true;
  map.on("styleimagemissing", ({ id }) => {
    if (id.startsWith(PICTURE)) map.addImage(id, pictureOf(id.slice(PICTURE.length)), { pixelRatio: 2 });
  });

  const notice = element("p", { className: "map-notice", role: "status" });
  const credit = element("a", { href: "https://www.openstreetmap.org/copyright", target: "_blank" }, info.attribution);
  addControl(map, element("div", { className: "maplibregl-ctrl maplibregl-ctrl-attrib" }, credit), "bottom-right");
  addControl(map, notice, "top-left");
  map.addControl(new maplibregl.NavigationControl({ showCompass: false }), "top-right");
  map.addControl(new maplibregl.ScaleControl(), "bottom-left");

  await map.once("style.load");
  followView(map, info.name, notice);
  return map;
}

function addControl(map, node, corner) {
  map.addControl({ onAdd: () => node, onRemove: () => node.remove() }, corner);
}

/** Keep the source filled with the tiles in view. */
function followView(map, name, notice) {
  const kept = new Map();
  let shown = "";
  let latest;

  async function load(path, signal) {
    const features = kept.get(path) ?? (await request(`${mapPath(name)}/${path}`, { signal })).map(withPicture);
    kept.delete(path);
    kept.set(path, features);
    if (kept.size > KEPT_TILES) kept.delete(kept.keys().next().value);
    return features;
  }

  async function refresh() {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    const [[west, south], [east, north]] = map.getBounds().toArray();
    const container = map.getContainer();
    container.ariaBusy = "true";
    try {
      const view = new URLSearchParams({ west, south, east, north });
      const paths = await request(`${mapPath(name)}/view?${view}`, { signal });
      if (paths.join() !== shown) {
        const tiles = await Promise.all(paths.map((path) => load(path, signal)));
        if (signal.aborted) return;
        map.getSource(SOURCE).setData({ type: "FeatureCollection", features: tiles.flat() });
        shown = paths.join();
      }
      const isWide = north - south > 0.1;
      notice.textContent = paths.length ? "" : isWide ? "Zoom in to see streets" : "This area is off the map";
    } catch (error) {
      if (signal.aborted) return;
      notice.textContent = `The streets did not load. ${error.message}`;
    }
    map.triggerRepaint();
    await map.once("idle");
    if (!signal.aborted) container.ariaBusy = "false";
  }

  map.on("movestart", () => (map.getContainer().ariaBusy = "true"));
  map.on("moveend", refresh);
  map.on("remove", () => latest.abort());
  refresh();
}

function withPicture(feature) {
  const { name } = feature.properties;
  if (name && !SIMPLE_SCRIPT.test(name)) feature.properties.picture = PICTURE + name;
  return feature;
}

/** A name as the browser writes it, at twice its size on the map. */
function pictureOf(name) {
  const pen = document.createElement("canvas").getContext("2d");
  const font = `500 24px ${FONT}`;
  pen.font = font;
  const [width, height] = [Math.ceil(pen.measureText(name).width) + 10, 40];
  Object.assign(pen.canvas, { width, height });
  Object.assign(pen, { font, textBaseline: "middle", lineJoin: "round", lineWidth: 5 });
  Object.assign(pen, { strokeStyle: "#ffffff", fillStyle: "#4a4f5a" });
  pen.strokeText(name, 5, height / 2);
  pen.fillText(name, 5, height / 2);
  return pen.getImageData(0, 0, width, height);
}
