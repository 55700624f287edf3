// The start of a call, with its accuracy and heading, read from what was typed.

import { request } from "./request.js";
import { ENGLISH_WORDS, WORDS, fill } from "./words.js";

const bare = (word) => word.toLowerCase().normalize("NFD").replace(/[\p{M}\s°-]/gu, "");
const bearings = ({ headings }) => Object.values(headings).flatMap((words, at) => words.map((word) => [bare(word), 45 * at]));
// "O" is east in German and west in Spanish.
const COMPASS = new Map([...bearings(ENGLISH_WORDS), ...bearings(WORDS)]);

/** Null, or `lat`, `lon`, `accuracy_m`, `heading_deg`, the `map` to ask, and whether it `is_mapped` there. */
export async function readStart(call, signal) {
  if (!call.start.trim()) return null;
  const [accuracyM, headingDeg] = [readAccuracy(call.accuracy), readHeading(call.heading)];
  const start = await request("web/start", { json: { start: call.start, map: call.map }, signal });
  return { ...start, accuracy_m: accuracyM ?? start.accuracy_m, heading_deg: headingDeg };
}

function readAccuracy(typed) {
  if (!typed.trim()) return undefined;
  const [, number, unit] = typed.trim().match(/^±?\s*([\d.,]+)\s*(k?m)?$/i) ?? [];
  const isKm = unit?.toLowerCase() === "km";
  // Nobody gives millimetres, so in metres either mark groups thousands if three digits follow. Any other is a decimal mark.
  const amount = Number((isKm ? number : number?.replace(/[.,](?=\d{3}\b)/g, ""))?.replace(",", "."));
  if (Number.isNaN(amount)) throw new Error(fill(WORDS.problems.bad_distance, { typed }));
  return isKm ? 1000 * amount : amount;
}

function readHeading(typed) {
  if (!typed.trim()) return undefined;
  if (COMPASS.has(bare(typed))) return COMPASS.get(bare(typed));
  const degrees = Number(bare(typed).replace(",", "."));
  if (/^\s*\d+([.,]\d+)?\s*°?\s*$/.test(typed) && degrees <= 360) return degrees % 360;
  throw new Error(fill(WORDS.problems.bad_heading, { typed }));
}
