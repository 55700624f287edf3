// The symbol of each group of places, on the map and in the legend. Each is a line drawing in a box of 24.

import { element } from "../../web/static/dom.js";

const [EAT, BUY, CARE, PUBLIC, SEE, GREEN, TRAVEL, PLAIN] = [
  "#b4530a", "#8a3d9e", "#bd2c4c", "#4d5b7c", "#87611a", "#38772f", "#1670a8", "#6d6a63",
];
const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const SYMBOLS = {
  food: ["Restaurant, cafe", EAT, "M5 3v6a3 3 0 0 0 6 0V3M8 3v18M19 21V3c-3 2-4 6-4 11h4"],
  drink: ["Bar, pub", EAT, "M4 4h16l-8 9zM12 13v7M8 20h8"],
  grocery: ["Food shop", BUY, "M3 10h18l-3 10H6zM8 10l4-7 4 7"],
  shop: ["Other shop", BUY, "M5 8h14v13H5zM9 11V6a3 3 0 0 1 6 0v5"],
  care: ["Salon, laundry", BUY, `${ring(6.5, 18, 3)}${ring(17.5, 18, 3)}M8 15l9-12M16 15L7 3`],
  health: ["Pharmacy, health", CARE, "M9 4h6v5h5v6h-5v5H9v-5H4V9h5z"],
  money: ["Bank, ATM", PUBLIC, `M2 6h20v12H2z${ring(12, 12, 2)}`],
  post: ["Post", PUBLIC, "M3 6h18v13H3zM3 7l9 7 9-7"],
  civic: ["Library, civic", PUBLIC, "M3 9l9-6 9 6zM6 12v5M12 12v5M18 12v5M3 20h18"],
  school: ["School, college", PUBLIC, "M2 9l10-5 10 5-10 5zM6 12v5c4 3 8 3 12 0v-5"],
  worship: ["Place of worship", PUBLIC, "M5 21v-9l7-9 7 9v9zM12 21v-6"],
  culture: ["Museum, theatre", SEE, "M5 4h14v9a7 7 0 0 1-14 0zM9 9v.5M15 9v.5M9.5 14.5c1.5 1.5 3.5 1.5 5 0"],
  sight: ["Artwork, sight", SEE, "M12 3l2.7 6 6.3.6-4.8 4.4 1.4 6.5L12 17l-5.6 3.5L7.8 14 3 9.6 9.3 9z"],
  lodging: ["Hotel", SEE, "M3 5v14M3 15h18v4M10 15V9h7a4 4 0 0 1 4 4v2"],
  green: ["Park, square", GREEN, "M12 3l8 13H4zM12 16v5"],
  sport: ["Sport, gym", GREEN, "M7 6v12M17 6v12M3 9v6M21 9v6M7 12h10"],
  transit: ["Stop, station", TRAVEL, "M5 4h14v13H5zM5 11h14M8 17v3M16 17v3"],
  cycle: ["Bicycles", TRAVEL, `${ring(5.5, 16, 3.5)}${ring(18.5, 16, 3.5)}M5.5 16L10 9h6.5M18.5 16L15 5h-2`],
  car: ["Parking, cars", TRAVEL, "M8 20V4h5a4.5 4.5 0 0 1 0 9H8"],
  water: ["Water, pier", TRAVEL, "M3 9q4.5-5 9 0t9 0M3 16q4.5-5 9 0t9 0"],
  furniture: ["Bench, bin, toilet", PLAIN, "M5 7h14M3 13h18M7 7v12M17 7v12"],
  structure: ["Building, office", PLAIN, "M6 21V3h12v18zM11 8h2M11 13h2"],
  other: ["Other place", PLAIN, ring(12, 12, 2)],
};
const SIDE = 48;

export const GROUPS = Object.keys(SYMBOLS);

/** A group's symbol on a canvas. A filled one stands out as a landmark. */
export function symbol(group, isFilled = false) {
  const [, colour, path] = SYMBOLS[group] ?? SYMBOLS.other;
  const canvas = element("canvas", { className: "symbol", width: SIDE, height: SIDE, ariaHidden: "true" });
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  pen.arc(SIDE / 2, SIDE / 2, SIDE / 2 - 1, 0, 2 * Math.PI);
  pen.fillStyle = isFilled ? colour : "#ffffff";
  pen.fill();
  Object.assign(pen, { strokeStyle: isFilled ? "#ffffff" : colour, lineWidth: 2.4, lineCap: "round", lineJoin: "round" });
  pen.setTransform(1.3, 0, 0, 1.3, SIDE / 2 - 15.6, SIDE / 2 - 15.6);
  pen.stroke(new Path2D(path));
  return canvas;
}

export const pixelsOf = (group) => symbol(group).getContext("2d").getImageData(0, 0, SIDE, SIDE);

export const legend = () =>
  element("ul", { className: "legend" }, GROUPS.map((group) => element("li", {}, symbol(group), SYMBOLS[group][0])));
