// The start and an answer, drawn over a base map.

import { FIRST_LABEL_LAYER, SOURCE, is, roadWidth, streetNames } from "./basemap-style.js";
import { element } from "./dom.js";
import { PIN_COLOURS, isDescription, letterOf, phrasesOf, titleOf } from "./phrases.js";

const METRES_PER_DEGREE = 111195;
// A street of the same name that is further off than this is another street.
const STREET_REACH_M = 1500;

export class AnswerOverlay {
  #map;
  #start;
  #markers = [];
  #layers = [];

  /** `onStartMoved` gets the point to which the start was dragged. */
  constructor(map, onStartMoved) {
    this.#map = map;
    const dot = element("div", { className: "start-marker" }, element("span", { className: "tag" }, "Start"));
    this.#start = new maplibregl.Marker({ element: dot, draggable: true });
    this.#start.on("dragend", () => onStartMoved(this.#start.getLngLat()));
    map.addImage("blank", new ImageData(90, 18));
    map.on("zoomend", () => this.#untangleTags());
  }

  setStart(point) {
    if (!point) return void this.#start.remove();
    this.#start.setLngLat(point).addTo(this.#map);
    Object.assign(this.#start.getElement(), { role: "img", ariaLabel: "Start" });
  }

  clear() {
    for (const marker of this.#markers.splice(0)) marker.remove();
    for (const id of this.#layers.splice(0)) this.#map.removeLayer(id);
    for (const id of ["radius", "marks"]) if (this.#map.getSource(id)) this.#map.removeSource(id);
  }

  draw(answer, start) {
    this.clear();
    if (answer.lat === null) return;
    const colour = PIN_COLOURS[answer.status];
    const ring = circle(answer, isDescription(answer) ? 0 : answer.radius_m);
    this.#map.addSource("radius", { type: "geojson", data: { type: "Polygon", coordinates: [ring] } });
    this.#addLayer("radius", "fill", { "fill-color": colour, "fill-opacity": 0.07 }, { source: "radius" });
    this.#addLayer("radius-edge", "line", { "line-color": colour, "line-width": 1.5 }, { source: "radius" });

    const head = element("span", { className: "head" }, element("span", {}, "A"));
    const guess = answer.status === "ambiguous" ? `Perhaps ${titleOf(answer)}` : titleOf(answer);
    const title = isDescription(answer) && !answer.place ? "Here" : isDescription(answer) ? titleOf(answer) : guess;
    this.#addMarker(answer, "pin", head, title, { colour, anchor: "bottom" });
    const things = [...new Map(phrasesOf(answer).map((phrase) => [phrase.badge, phrase])).values()];
    const matches = things.filter((thing) => thing.badge);
    matches.forEach((match) => this.#drawMatch(match));
    const hasRivals = !isDescription(answer) || answer.status === "ambiguous";
    (hasRivals ? answer.alternatives : []).forEach((result, index) => {
      const badge = element("span", { className: "badge alternative" }, letterOf(index));
      this.#addMarker(result, "rival", badge, titleOf(result));
    });

    this.#clearNamesUnderMarkers(start);

    // What is far off and unlikely to matter stays out of the frame, so that the streets can be read.
    const isNear = (point) => point && new maplibregl.LngLat(answer.lon, answer.lat).distanceTo(lngLat(point)) < 700;
    const rivals = answer.alternatives.filter((one) => one.confidence > Math.max(answer.confidence / 5, 0.02));
    const points = [...matches, start].filter(isNear).concat(rivals);
    const frame = circle(answer, Math.min(Math.max(answer.radius_m, 120), 600));
    // The map stays still under a click.
    if (!isDescription(answer) || !this.#map.getBounds().contains(lngLat(answer))) {
      this.#fit([...frame, ...points.map(({ lat, lon }) => [unwrap(lon, answer.lon), lat])]);
    }
    this.#untangleTags();
  }

  #drawMatch({ kind, matched, osm_id: osmId, lat, lon, colour, badge, isAnswer }) {
    const lineLayout = { "line-cap": "round", "line-join": "round" };
    if (kind === "street") {
      const isInReach = ["<", ["distance", { type: "Point", coordinates: [lon, lat] }], STREET_REACH_M];
      const filter = ["all", is("road", "path", "tunnel"), ["==", ["get", "name"], matched], isInReach];
      const paint = { "line-color": tint(colour), "line-width": roadWidth(4) };
      this.#addLayer(`match-${badge}`, "line", paint, { filter, layout: lineLayout });
      this.#map.addLayer(streetNames(`match-${badge}-name`, filter, colour, 110));
      this.#layers.push(`match-${badge}-name`);
    } else if (osmId) {
      const filter = ["==", ["get", "osm_id"], osmId];
      this.#addLayer(`match-${badge}`, "fill", { "fill-color": colour, "fill-opacity": 0.25 }, { filter });
    }
    if (kind !== "street" && !isAnswer) {
      this.#addMarker({ lat, lon }, "landmark", element("span", { className: "badge" }, badge), matched, { colour });
    }
  }

  /** An unseen icon claims the room of each marker and its tag. */
  #clearNamesUnderMarkers(start) {
    const markers = start ? [...this.#markers, this.#start] : this.#markers;
    const data = { type: "MultiPoint", coordinates: markers.map((marker) => marker.getLngLat().toArray()) };
    const layout = { "icon-image": "blank", "icon-offset": [45, -3], "icon-allow-overlap": true };
    this.#map.addSource("marks", { type: "geojson", data });
    this.#map.addLayer({ id: "marks", type: "symbol", source: "marks", layout });
    this.#layers.push("marks");
  }

  #addLayer(id, type, paint, rest) {
    this.#map.addLayer({ id, type, paint, source: SOURCE, ...rest }, FIRST_LABEL_LAYER);
    this.#layers.push(id);
  }

  #addMarker(point, className, symbol, label, { colour, anchor } = {}) {
    const node = element("div", { className, colour }, symbol, element("bdi", { className: "tag" }, label));
    this.#markers.push(new maplibregl.Marker({ element: node, anchor }).setLngLat(lngLat(point)).addTo(this.#map));
    Object.assign(node, { role: "img", ariaLabel: label });
  }

  #fit(positions) {
    const bounds = positions.reduce((box, position) => box.extend(position), new maplibregl.LngLatBounds());
    const { clientWidth, clientHeight } = this.#map.getContainer();
    const padding = Math.min(clientWidth, clientHeight) / 7;
    this.#map.fitBounds(bounds, { padding, maxZoom: 17, duration: 600 });
  }

  /** Put each tag on the first side where it covers nothing, or hide it. Earlier markers choose first. */
  #untangleTags() {
    const nodes = [...this.#markers, this.#start].map((marker) => marker.getElement());
    const taken = nodes.map((node) => node.getBoundingClientRect());
    const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const frame = this.#map.getContainer().getBoundingClientRect();
    for (const tag of nodes.map((node) => node.querySelector(".tag"))) {
      for (const side of ["right", "left", "above", "below", "none"]) {
        tag.dataset.side = side;
        const box = tag.getBoundingClientRect();
        if (box.left > frame.left && box.right < frame.right && !taken.some((other) => overlap(box, other))) {
          taken.push(box);
          break;
        }
      }
    }
  }
}

const lngLat = ({ lat, lon }) => new maplibregl.LngLat(lon, lat);

/** The longitude that equals `lon` and is nearest to `near`, for maps that span the antimeridian. */
const unwrap = (lon, near) => lon - 360 * Math.round((lon - near) / 360);

function circle({ lat, lon }, radiusM) {
  const north = radiusM / METRES_PER_DEGREE;
  const east = north / Math.cos((lat * Math.PI) / 180);
  return Array.from({ length: 73 }, (_, step) => {
    const angle = ((step % 72) * Math.PI) / 36;
    return [lon + east * Math.cos(angle), lat + north * Math.sin(angle)];
  });
}

/** A colour mixed with white, light enough for a street's name to be read on it. */
function tint(colour) {
  const channels = colour.match(/\w\w/g).map((hex) => Math.round(255 - 0.42 * (255 - parseInt(hex, 16))));
  return `rgb(${channels})`;
}
