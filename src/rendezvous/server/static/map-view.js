// One of the server's maps on the page, with the start and the answer over it.

import { AnswerOverlay } from "./answer-overlay.js";
import { createBasemap } from "./basemap.js";
import { element } from "./dom.js";
import { WORDS } from "./words.js";

const pointOf = (lngLat) => ({ lat: lngLat.lat, lon: lngLat.wrap().lng });

/**
 * Replace the page's map. The view has `info`, and once it is `ready`, `map` and `overlay` where the browser can
 * draw them. `actions` has `click(point)`, `moveStart(point)` and `choose(alternative)`; `camera` is MapLibre's.
 */
export function openView(info, actions, camera) {
  const container = element("div", { id: "map" });
  document.getElementById("map").replaceWith(container);
  const view = { info };
  view.ready = createBasemap(container, info, camera).then(
    (map) => {
      if (!container.isConnected) return map.remove();
      view.map = map;
      view.overlay = new AnswerOverlay(map, (lngLat) => actions.moveStart(pointOf(lngLat)), actions.choose);
      listenForClicks(map, actions.click);
    },
    () => {
      container.replaceChildren(element("p", { className: "map-notice" }, WORDS.map.no_webgl));
    },
  );
  return view;
}

function listenForClicks(map, act) {
  // A double click zooms, and must not count as a click on its way.
  let click;
  map.on("click", ({ lngLat, originalEvent }) => {
    clearTimeout(click);
    const isSingle = originalEvent.detail < 2 && originalEvent.target === map.getCanvas();
    if (isSingle) click = setTimeout(() => act(pointOf(lngLat)), 250);
  });
  map.on("zoomstart", ({ originalEvent }) => originalEvent && clearTimeout(click));
  map.getCanvas().ariaLabel = WORDS.map.canvas;
  map.getCanvas().addEventListener("keydown", ({ key }) => key === "Enter" && act(pointOf(map.getCenter())));
}
