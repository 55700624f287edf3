// The pin that a person places: by dragging, by a click, or with the arrow keys.

import { element } from "../../web/static/dom.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP_PX = 24;
const FINE_STEP_PX = 4;
// The map follows a pin that comes this near to its edge.
const MARGIN_PX = 70;

export class Pin {
  #map;
  #marker;
  #onPlaced;
  /** Where the person has put it, or null. */
  point = null;

  constructor(map, onPlaced) {
    this.#map = map;
    this.#onPlaced = onPlaced;
    const head = element("span", { className: "head" }, element("span", {}, "✓"));
    const node = element("div", { className: "pin review-pin", colour: "#11653a" }, head);
    this.#marker = new maplibregl.Marker({ element: node, anchor: "bottom", draggable: true });
    this.#marker.on("dragend", () => this.place(this.#marker.getLngLat()));
    map.on("click", ({ lngLat, originalEvent }) => originalEvent.target === map.getCanvas() && this.place(lngLat));
  }

  /** Leave it at a point, ready to be dragged. Unless it is `shown`, the answer's own pin stands for it. */
  rest(point, shown) {
    this.point = null;
    if (!point) return void this.#marker.remove();
    this.#marker.setLngLat(point).addTo(this.#map).setOpacity(shown ? "1" : "0");
  }

  place(lngLat) {
    const { lat, lng } = maplibregl.LngLat.convert(lngLat).wrap();
    this.point = { lat, lon: lng };
    this.#marker.setLngLat(this.point).addTo(this.#map).setOpacity("1");
    this.#onPlaced();
  }

  /** Whether the key was an arrow. */
  step({ key, shiftKey }, from) {
    if (!STEPS[key]) return false;
    this.#map.stop();
    const at = this.#map.project(this.point ?? from);
    const [x, y] = STEPS[key].map((sign, axis) => [at.x, at.y][axis] + sign * (shiftKey ? FINE_STEP_PX : STEP_PX));
    this.place(this.#map.unproject([x, y]));
    const { clientWidth, clientHeight } = this.#map.getContainer();
    if (Math.min(x, y, clientWidth - x, clientHeight - y) < MARGIN_PX) this.#map.setCenter(this.point);
    return true;
  }
}
