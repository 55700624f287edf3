// The map's colours in each theme. The page's own are in page.css.

const LIGHT = {
  unmapped: "#dfe1e5",
  land: "#f2f0eb",
  block: "#eeebe5",
  square: "#f8f7f4",
  building: "#e2ddd4",
  wall: "#d0cabe",
  green: "#cde4c0",
  water: "#b5d5ea",
  rail: "#c3c0bb",
  road: "#ffffff",
  mainRoad: "#fdf2d3",
  farCasing: "#b5aea0",
  casing: "#d3cec4",
  dot: "#b3aa9b",
  halo: "#ffffff",
  text: "#3a404c",
  faintText: "#697080",
  placeText: "#6b6357",
  greenText: "#436f3c",
  waterText: "#3b6c92",
  start: "#1668e3",
};

const DARK = {
  unmapped: "#0c0f14",
  land: "#1b2029",
  block: "#1e242e",
  square: "#252c38",
  building: "#29303c",
  wall: "#363e4c",
  green: "#1e352b",
  water: "#16324b",
  rail: "#434b59",
  road: "#3c4555",
  mainRoad: "#5a5546",
  farCasing: "#4a5466",
  casing: "#161a22",
  dot: "#687183",
  halo: "#141820",
  text: "#d5dae3",
  faintText: "#a0a9b8",
  placeText: "#aaa79f",
  greenText: "#8dbf88",
  waterText: "#86b6dc",
  start: "#5b9dff",
};

const isDark = () => document.documentElement.dataset.theme === "dark";

export const mapColours = () => (isDark() ? DARK : LIGHT);

/** A mark's colour for thin lines and lettering, which must stand out from the land. */
export const legible = (colour) => (isDark() ? mix(colour, "#ffffff", 0.5) : colour);

/** A mark's colour for a street, faint enough for its name to be read on it. */
export const tint = (colour) => mix(colour, mapColours().road, isDark() ? 0.7 : 0.42);

function mix(colour, ground, share) {
  const [over, under] = [colour, ground].map((hex) => hex.match(/\w\w/g).map((pair) => parseInt(pair, 16)));
  return `rgb(${over.map((channel, at) => Math.round(share * channel + (1 - share) * under[at]))})`;
}
