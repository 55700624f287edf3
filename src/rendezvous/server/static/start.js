// The start of a call, with its accuracy and heading, read from what was typed.

import { request } from "./request.js";

const COMPASS = ["n", "ne", "e", "se", "s", "sw", "w", "nw"];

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
  // A comma before three digits groups thousands, and any other is a decimal mark.
  const amount = Number(number?.replace(/,(?=\d{3}\b)/g, "").replace(",", "."));
  if (Number.isNaN(amount)) throw new Error(`"${typed}" is no distance: give metres, such as 500.`);
  return unit?.toLowerCase() === "km" ? 1000 * amount : amount;
}

function readHeading(typed) {
  if (!typed.trim()) return undefined;
  const letters = typed.toLowerCase().replace(/orth|outh|ast|est|[\s°-]/g, "");
  if (COMPASS.includes(letters)) return 45 * COMPASS.indexOf(letters);
  if (/^\s*\d+(\.\d+)?\s*°?\s*$/.test(typed) && Number(letters) <= 360) return Number(letters) % 360;
  throw new Error(`"${typed}" is no heading: give a compass point such as NE, or degrees from north.`);
}
