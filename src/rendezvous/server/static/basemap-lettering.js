// Names on the map are drawn with the browser's own fonts, so any script works offline and with no font files.

import { mapColours } from "./colours.js";

export const FONT = 'system-ui, "Segoe UI", Roboto, sans-serif';
// Scripts that need no joining, reordering or shaping, within the 16 bits that MapLibre has for a letter.
const SIMPLE_SCRIPT = /^[\u0000-\u02ff\u0370-\u058f\u10a0-\u10ff\u1e00-\ud7ff\uff00-\uffef]*$/;
const PICTURE = "name:";
const THIN_SPACE = "\u2009";

let UncutGlyphs;

/** MapLibre 5.3 does this for ideographs only, so this reaches into it. pyproject.toml pins its version. */
export function useBrowserFonts(map) {
  const glyphs = map.style.glyphManager;
  glyphs._doesCharSupportLocalGlyph = () => true;
  glyphs.constructor.TinySDF = UncutGlyphs ??= class extends glyphs.constructor.TinySDF {
    // MapLibre cuts off whatever lies left of a letter's origin, such as the hook of a "j".
    draw(letter) {
      const room = this.ctx.measureText(THIN_SPACE).width;
      const glyph = super.draw(THIN_SPACE + letter);
      return { ...glyph, glyphLeft: -room, glyphAdvance: glyph.glyphAdvance - room };
    }
  };
  map.on("styleimagemissing", ({ id }) => {
    if (id.startsWith(PICTURE)) map.addImage(id, pictureOf(id.slice(PICTURE.length)), { pixelRatio: 2 });
  });
}

/** MapLibre sets one letter at a time from left to right, so a name in another script becomes a picture. */
export function withPicture(feature) {
  const { name } = feature.properties;
  if (name && !SIMPLE_SCRIPT.test(name)) feature.properties.picture = PICTURE + name;
  return feature;
}

/** A name as the browser writes it, at twice its size on the map. */
function pictureOf(name) {
  const pen = document.createElement("canvas").getContext("2d");
  const font = `500 24px ${FONT}`;
  pen.font = font;
  const [width, height] = [Math.ceil(pen.measureText(name).width) + 10, 40];
  Object.assign(pen.canvas, { width, height });
  Object.assign(pen, { font, textBaseline: "middle", lineJoin: "round", lineWidth: 5 });
  Object.assign(pen, { strokeStyle: mapColours().halo, fillStyle: mapColours().text });
  pen.strokeText(name, 5, height / 2);
  pen.fillText(name, 5, height / 2);
  return pen.getImageData(0, 0, width, height);
}
