// The start and an answer, drawn over a base map.

import { FIRST_LABEL_LAYER, SOURCE, is, roadWidth, streetNames } from "./basemap-style.js";
import { legible, mapColours, tint } from "./colours.js";
import { element } from "./dom.js";
import { PIN_COLOURS, isDescription, phrasesOf, titleOf, withChoice } from "./phrases.js";
import { WORDS, fill } from "./words.js";

const METRES_PER_DEGREE = 111195;
// A street of the same name that is further off than this is another street.
const STREET_REACH_M = 1500;
const CLEARANCE_PX = 56;
// A wider one could pass a pole.
const WIDEST_CIRCLE_M = 100_000;
const ROUND_LINE = { "line-cap": "round", "line-join": "round" };

export class AnswerOverlay {
  #map;
  #start;
  #startRing = [];
  #onChosen;
  #markers = [];
  #layers = [];

  /** `onStartMoved` gets the point to which the start was dragged, and `onChosen` an alternative that was clicked. */
  constructor(map, onStartMoved, onChosen) {
    this.#map = map;
    this.#onChosen = onChosen;
    const dot = element("div", { className: "start-marker" }, element("span", { className: "tag" }, WORDS.page.start));
    this.#start = new maplibregl.Marker({ element: dot, draggable: true });
    this.#start.on("dragend", () => onStartMoved(this.#start.getLngLat()));
    map.addImage("blank", new ImageData(90, 18));
    map.addSource("accuracy", { type: "geojson", data: area([]) });
    const [source, colour] = ["accuracy", mapColours().start];
    const [inside, edge] = [{ "fill-color": colour, "fill-opacity": 0.06 }, { "line-color": colour, "line-width": 1.5, "line-dasharray": [3, 2] }];
    map.addLayer({ id: "accuracy", type: "fill", source, paint: inside }, FIRST_LABEL_LAYER);
    map.addLayer({ id: "accuracy-edge", type: "line", source, paint: edge }, FIRST_LABEL_LAYER);
    map.on("zoomend", () => this.#untangleTags());
  }

  /** The point may have an `accuracy_m` and a `heading_deg`. */
  setStart(point) {
    this.#startRing = point?.accuracy_m ? circle(point, Math.min(point.accuracy_m, WIDEST_CIRCLE_M)) : [];
    this.#map.getSource("accuracy").setData(area(this.#startRing));
    if (!point) return void this.#start.remove();
    this.#start.setLngLat(point).addTo(this.#map);
    const dot = Object.assign(this.#start.getElement(), { role: "img", ariaLabel: WORDS.page.start });
    dot.classList.toggle("facing", Number.isFinite(point.heading_deg));
    dot.style.setProperty("--heading", `${point.heading_deg ?? 0}deg`);
  }

  /** Bring the start and its circle into view, if they are not. */
  revealStart() {
    const isInView = (position) => this.#map.getBounds().contains(position);
    if (!this.#startRing.every(isInView)) this.#fit(this.#startRing);
    else if (!isInView(this.#start.getLngLat())) this.#map.easeTo({ center: this.#start.getLngLat() });
  }

  clear() {
    for (const marker of this.#markers.splice(0)) marker.remove();
    for (const id of this.#layers.splice(0)) this.#map.removeLayer(id);
    for (const id of ["radius", "route", "marks"]) if (this.#map.getSource(id)) this.#map.removeSource(id);
  }

  draw(found, start, { keepView } = {}) {
    const answer = withChoice(found);
    this.clear();
    if (answer.lat === null) return;
    const colour = PIN_COLOURS[answer.status];
    const ring = circle(answer, isDescription(answer) ? 0 : answer.radius_m);
    this.#map.addSource("radius", { type: "geojson", data: area(ring) });
    this.#addLayer("radius", "fill", { "fill-color": colour, "fill-opacity": 0.07 }, { source: "radius" });
    this.#addLayer("radius-edge", "line", { "line-color": legible(colour), "line-width": 1.5 }, { source: "radius" });

    const head = element("span", { className: "head" }, element("span", {}, answer.letter));
    const guess = answer.status === "ambiguous" ? fill(WORDS.map.perhaps, { title: titleOf(answer) }) : titleOf(answer);
    const title = isDescription(answer) && !answer.place ? WORDS.map.here : isDescription(answer) ? titleOf(answer) : guess;
    this.#addMarker(answer, "pin", head, title, { colour, anchor: "bottom" });
    const things = [...new Map(phrasesOf(answer).map((phrase) => [phrase.badge, phrase])).values()];
    const matches = things.filter((thing) => thing.badge);
    matches.forEach((match) => this.#drawMatch(match));
    const hasRivals = !isDescription(answer) || answer.status === "ambiguous";
    (hasRivals ? answer.alternatives : []).forEach((result) => {
      const badge = element("span", { className: "badge alternative" }, result.letter);
      const node = this.#addMarker(result, "rival", badge, titleOf(result));
      if (this.#onChosen && !isDescription(answer)) node.onclick = () => this.#onChosen(result);
    });
    const options = (answer.question?.options ?? []).filter(({ lat }) => lat !== null);
    for (const option of options) this.#addMarker(option, "asked", element("span", { className: "badge" }, "?"), option.text);
    const route = (answer.route ?? []).map(([lat, lon]) => [unwrap(lon, answer.lon), lat]);
    if (route.length > 1) this.#drawRoute(route);

    this.#clearNamesUnderMarkers(start);

    // What is far off and unlikely to matter stays out of the frame, so that the streets can be read.
    const isNear = (point) => point && new maplibregl.LngLat(answer.lon, answer.lat).distanceTo(lngLat(point)) < 700;
    const isLikely = (one) => answer.status !== "chosen" && one.confidence > Math.max(answer.confidence / 5, 0.02);
    const points = [...matches, ...options, start].filter(isNear).concat(answer.alternatives.filter(isLikely));
    // A question is about the candidates, and the radius that spans them would only push them together.
    const frame = circle(answer, Math.min(Math.max(answer.question ? 0 : answer.radius_m, 120), 600));
    // The map stays still under a click.
    if (!keepView && !(isDescription(answer) && this.#map.getBounds().contains(lngLat(answer)))) {
      this.#fit([...frame, ...route, ...points.map(({ lat, lon }) => [unwrap(lon, answer.lon), lat])]);
    }
    this.#untangleTags();
  }

  #drawRoute(coordinates) {
    this.#map.addSource("route", { type: "geojson", data: { type: "LineString", coordinates } });
    const rest = { source: "route", layout: ROUND_LINE };
    this.#addLayer("route-casing", "line", { "line-color": mapColours().halo, "line-width": 8 }, rest);
    this.#addLayer("route", "line", { "line-color": mapColours().start, "line-width": 4.5 }, rest);
  }

  #drawMatch({ kind, matched, osm_id: osmId, lat, lon, colour, badge, isAnswer }) {
    if (kind === "street") {
      const isInReach = ["<", ["distance", { type: "Point", coordinates: [lon, lat] }], STREET_REACH_M];
      const filter = ["all", is("road", "path", "tunnel"), ["==", ["get", "name"], matched], isInReach];
      const paint = { "line-color": tint(colour), "line-width": roadWidth(4) };
      this.#addLayer(`match-${badge}`, "line", paint, { filter, layout: ROUND_LINE });
      this.#map.addLayer(streetNames(`match-${badge}-name`, filter, legible(colour), 110));
      this.#layers.push(`match-${badge}-name`);
    } else if (osmId) {
      const filter = ["==", ["get", "osm_id"], osmId];
      // MapLibre paints a new layer from the buffers of the last one of that id, so an id must keep to one type.
      this.#addLayer(`match-${badge}-area`, "fill", { "fill-color": colour, "fill-opacity": 0.25 }, { filter });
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
    return Object.assign(node, { role: "img", ariaLabel: label });
  }

  #fit(positions) {
    const bounds = positions.reduce((box, position) => box.extend(position), new maplibregl.LngLatBounds());
    const { clientWidth, clientHeight } = this.#map.getContainer();
    const margin = Math.min(clientWidth, clientHeight) / 7;
    // A pin stands above its point, and the zoom buttons are on the right.
    const [top, right] = [clientHeight, clientWidth].map((size) => Math.max(margin, Math.min(CLEARANCE_PX, size / 4)));
    const padding = { top, right, bottom: margin, left: margin };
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

const area = (ring) => ({ type: "Polygon", coordinates: ring.length ? [ring] : [] });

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
