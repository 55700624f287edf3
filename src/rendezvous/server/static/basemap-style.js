// How the base map is painted. The features and their `layer` come from drawing.py.

import { mapColours } from "./colours.js";

export const SOURCE = "base";
export const FIRST_LABEL_LAYER = "place-dots";

export const is = (...layers) => ["in", ["get", "layer"], ["literal", layers]];

/** A road's width in pixels, which grows with its importance, plus `extra` at close zooms. */
export function roadWidth(extra = 0) {
  const at = (least, range, more) => ["+", least + more, ["*", range, ["get", "importance"]]];
  return [
    "interpolate", ["exponential", 1.6], ["zoom"],
    11, at(0.1, 1.4, extra / 3),
    14, at(0.6, 5, extra * 0.7),
    16, at(1.5, 13, extra),
    19, at(8, 52, extra),
  ];
}

const byZoom = (...stops) => ["interpolate", ["linear"], ["zoom"], ...stops];
const layer = (id, type, filter, paint, rest) => ({ id, type, source: SOURCE, filter, paint, ...rest });
const fill = (id, filter, colour, rest) => layer(id, "fill", filter, { "fill-color": colour }, rest);
const line = (id, filter, colour, width, paint, rest) =>
  layer(id, "line", filter, { "line-color": colour, "line-width": width, ...paint }, {
    layout: { "line-cap": paint?.["line-dasharray"] ? "butt" : "round", "line-join": "round" },
    ...rest,
  });

const label = (id, filter, colour, layout, rest) =>
  layer(
    id,
    "symbol",
    ["all", ["has", "name"], filter],
    { "text-color": colour, "text-halo-color": mapColours().halo, "text-halo-width": 1.3 },
    {
      layout: {
        "text-field": ["case", ["has", "picture"], "", ["get", "name"]],
        "text-font": ["Regular"],
        "icon-image": ["coalesce", ["get", "picture"], ""],
        "icon-keep-upright": true,
        ...layout,
      },
      ...rest,
    },
  );

export function streetNames(id, filter, colour, spacing = 280) {
  const layout = {
    "symbol-placement": "line",
    "symbol-spacing": spacing,
    "symbol-sort-key": ["-", ["get", "importance"]],
    "text-font": ["Medium"],
    "text-letter-spacing": 0.02,
    "text-max-angle": 35,
    "text-size": byZoom(13, 10, 16, 12, 19, 15),
  };
  return label(id, filter, colour, layout, { minzoom: 13 });
}

export function baseStyle(outline) {
  const colours = mapColours();
  const isKnownEnough = [">=", ["get", "fame"], ["step", ["zoom"], 0.7, 15, 0.55, 16, 0.42, 17, 0.25, 18, 0]];
  const tone = ["match", ["get", "tone"], "green", colours.greenText, "water", colours.waterText, colours.placeText];
  return {
    version: 8,
    // A style must name a source of glyphs, though the browser draws them all.
    glyphs: "unused/{fontstack}/{range}",
    sources: {
      outline: { type: "geojson", data: outline },
      [SOURCE]: { type: "geojson", data: { type: "FeatureCollection", features: [] }, tolerance: 0.2 },
    },
    layers: [
      { id: "unmapped", type: "background", paint: { "background-color": colours.unmapped } },
      { id: "land", type: "fill", source: "outline", paint: { "fill-color": colours.land } },
      fill("sea", is("sea"), colours.water),
      fill("blocks", is("block"), colours.block),
      fill("squares", is("square"), colours.square),
      fill("green", is("green"), colours.green),
      fill("water", is("water"), colours.water),
      line("streams", is("stream"), colours.water, byZoom(11, 1, 17, 4)),
      fill("buildings", is("building"), colours.building, { minzoom: 14 }),
      line("walls", is("building"), colours.wall, 0.6, {}, { minzoom: 15.5 }),
      line("tunnels", is("tunnel"), colours.road, roadWidth(), { "line-opacity": 0.35 }),
      line("rails", is("rail"), colours.rail, byZoom(12, 0.5, 18, 1.6)),
      line("paths", is("path"), colours.road, byZoom(14, 0.5, 19, 3), { "line-opacity": 0.8 }, { minzoom: 14 }),
      line("casings", is("road"), byZoom(12, colours.farCasing, 15.5, colours.casing), roadWidth(1.6)),
      line("roads", is("road"), colours.road, roadWidth()),
      line("main-roads", ["all", is("road"), [">=", ["get", "importance"], 0.8]], colours.mainRoad, roadWidth()),
      layer(
        FIRST_LABEL_LAYER,
        "circle",
        is("place"),
        { "circle-radius": 2, "circle-color": colours.dot },
        { minzoom: 17.5 },
      ),
      label(
        "place-names",
        ["all", is("place"), isKnownEnough],
        tone,
        {
          "text-size": 11.5,
          "text-max-width": 8,
          "text-padding": 10,
          "text-anchor": "top",
          "text-offset": [0, 0.3],
          "symbol-sort-key": ["-", ["get", "fame"]],
        },
        { minzoom: 14 },
      ),
      { ...streetNames("path-names", is("path"), colours.faintText), minzoom: 16.5 },
      streetNames("street-names", is("road"), colours.text),
      label(
        "district-names",
        is("district"),
        colours.faintText,
        {
          "text-font": ["Medium"],
          "text-size": ["step", ["get", "rank"], 16, 2, 12.5],
          "text-letter-spacing": 0.06,
          "text-padding": 8,
          "symbol-sort-key": ["get", "rank"],
        },
        { maxzoom: 14.5 },
      ),
    ],
  };
}
