// What the panel and the map share about an answer: each phrase's colour and badge, and names for things.

import { LANGUAGE, WORDS, fill } from "./words.js";

// Each is dark enough for white text, and none is the red of the pin or the blue of the start.
const PALETTE = ["#7a3fd1", "#0a7f6a", "#b8327f", "#b85c00", "#0d7494", "#5d7a12", "#7c5a3a", "#4750b5"];
const NEUTRAL = "#5b6474";
export const PIN_COLOURS = { located: "#d42a38", ambiguous: "#a86400", chosen: "#2b5cab" };
// A corner or a point this close to the answer is the answer, and the pin stands for it.
const AT_PIN_M = 2;

/** The evidence in reading order. Phrases that matched the same thing share a `colour` and a `badge`. */
export function phrasesOf(answer) {
  const numbers = new Map();
  return [...answer.evidence]
    .sort((a, b) => a.span[0] - b.span[0])
    .map((item) => {
      if (item.matched === null) return { ...item, kind: "unmatched" };
      if (item.lat === null) return { ...item, relation: unplacedRelation(item), colour: NEUTRAL };
      const isAtPin = item.kind !== "street" && item.distance_m <= AT_PIN_M;
      if (item.osm_id ? item.osm_id === answer.place?.osm_id : isAtPin) {
        return { ...item, badge: "A", colour: PIN_COLOURS[answer.status], isAnswer: true };
      }
      const thing = item.kind === "street" ? item.matched : `${item.matched} ${item.lat} ${item.lon}`;
      if (!numbers.has(thing)) numbers.set(thing, numbers.size + 1);
      const number = numbers.get(thing);
      return { ...item, badge: String(number), colour: PALETTE[(number - 1) % PALETTE.length] };
    });
}

function unplacedRelation({ kind, matched, relation }) {
  if (kind === "distance") return fill(WORDS.panel.read_as, { distance: matched });
  return kind === "direction" ? fill(WORDS.panel.start_lies, { start: matched, relation }) : relation;
}

/**
 * The answer with a `letter` on itself and on each alternative. If `chosen` has the coordinates of an alternative, that
 * takes the answer's place, without the radius, evidence, route and question, which are all about A.
 */
export function withChoice(answer, chosen = "") {
  const first = { letter: "A", ...answer };
  const others = answer.alternatives.map((one, at) => ({ letter: letterOf(at), ...one }));
  const choice = others.find((one) => coordinates(one) === chosen);
  if (!choice) return { ...first, alternatives: others };
  const alternatives = [first, ...others.filter((one) => one !== choice)];
  return { ...choice, status: "chosen", radius_m: 0, evidence: [], alternatives, turns: answer.turns };
}

/** Whether the answer is the description of a point, which is known, and not a guess at one. */
export const isDescription = (answer) => "text" in answer;

export const coordinates = ({ lat, lon }) => `${lat.toFixed(5)}, ${lon.toFixed(5)}`;

export const letterOf = (alternative) => String.fromCharCode("B".charCodeAt(0) + alternative);

export function titleOf(result) {
  const title = result.place?.label ?? bareTitle(result);
  if (!title) return WORDS.panel.bare_point;
  // A place with no name is labelled with its kind, in lower case.
  const kind = result.place?.category.split("=")[1].replaceAll("_", " ");
  const isKind = kind && (LANGUAGE === "en" ? title.startsWith(kind) : title === title.toLowerCase());
  return isKind ? title[0].toUpperCase() + title.slice(1) : title;
}

/** Two streets joined by "&" would pass for a corner, so what is no corner has only its own street. */
function bareTitle(result) {
  if (result.precision === "area") return result.evidence.find(({ kind, supports }) => kind === "area" && supports)?.matched;
  if (isAlongStreet(result)) return addressOf(result);
  return [result.street, result.cross_street].filter(Boolean).join(" & ");
}

const isAlongStreet = ({ precision }) => ["address", "block", "street"].includes(precision);

const addressOf = ({ house_number: number, street }) => street && [number, street].filter(Boolean).join(" ");

/** What the title leaves out of the address. */
export function whereOf(result) {
  const { place, cross_street: crossStreet, postcode, city } = result;
  const address = place && place.label !== addressOf(result) && addressOf(result);
  const near = (place || isAlongStreet(result)) && crossStreet && fill(WORDS.panel.near, { street: crossStreet });
  const streets = [address, near].filter(Boolean).join(", ");
  return [streets, [postcode, city].filter(Boolean).join("\u00a0")].filter(Boolean).join(" · ");
}
