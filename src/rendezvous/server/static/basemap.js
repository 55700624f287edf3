// A MapLibre map of one of the server's maps, with street names and the credit. It knows nothing of answers.
//
//   const [info] = await listMaps();
//   const map = await createBasemap(element, info);
//
// The page loads maplibre-gl.js and maplibre-gl.css first. The map's element is aria-busy while it draws.

import { FONT, useBrowserFonts, withPicture } from "./basemap-lettering.js";
import { SOURCE, baseStyle } from "./basemap-style.js";
import { element } from "./dom.js";
import { request } from "./request.js";
import { WORDS, fill } from "./words.js";

// More than the widest view needs.
const KEPT_TILES = 180;
// How long a slow view waits before it shows the tiles that have come so far.
const PATIENCE_MS = 1500;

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
    locale: { "NavigationControl.ZoomIn": WORDS.map.zoom_in, "NavigationControl.ZoomOut": WORDS.map.zoom_out },
    ...options,
  });
  if (!options.center && !options.bounds) keepInside(map, info.bounds);
  map.touchZoomRotate.disableRotation();
  map.keyboard.disableRotation();
  useBrowserFonts(map);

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

/** Shift the view to show as little as possible of what is off the map. */
function keepInside(map, [west, south, east, north]) {
  const [{ lng, lat }, view] = [map.getCenter(), map.getBounds()];
  const inside = (at, low, high, size) =>
    high - low < size ? (low + high) / 2 : Math.min(Math.max(at, low + size / 2), high - size / 2);
  map.setCenter([
    west < east ? inside(lng, west, east, view.getEast() - view.getWest()) : lng,
    inside(lat, south, north, view.getNorth() - view.getSouth()),
  ]);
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
    const features = kept.get(path) ?? (await request(`${mapPath(name)}/${path}`, { signal, background: true })).map(withPicture);
    kept.delete(path);
    kept.set(path, features);
    if (kept.size > KEPT_TILES) kept.delete(kept.keys().next().value);
  }

  function show(paths) {
    if (paths.join() === shown) return;
    shown = paths.join();
    map.getSource(SOURCE).setData({ type: "FeatureCollection", features: paths.flatMap((path) => kept.get(path)) });
  }

  async function refresh() {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    const [[west, south], [east, north]] = map.getBounds().toArray();
    const container = map.getContainer();
    container.ariaBusy = "true";
    try {
      const view = new URLSearchParams({ west, south, east, north });
      const paths = await request(`${mapPath(name)}/view?${view}`, { signal, background: true });
      if (paths.join() !== shown) {
        const meanwhile = setInterval(() => {
          notice.textContent = WORDS.map.loading;
          show(paths.filter((path) => kept.has(path)));
        }, PATIENCE_MS);
        await Promise.all(paths.map((path) => load(path, signal))).finally(() => clearInterval(meanwhile));
        if (signal.aborted) return;
        show(paths);
      }
      const isWide = north - south > 0.1;
      notice.textContent = paths.length ? "" : isWide ? WORDS.map.too_wide : WORDS.map.off_map;
    } catch (error) {
      if (signal.aborted) return;
      notice.textContent = fill(WORDS.map.not_loaded, { cause: error.message });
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
