// Prints the map of countries as GeoJSON, each with its codes and its names in our languages.

import { createRequire } from "node:module";

import countries from "i18n-iso-countries";
import { feature } from "topojson-client";

const LANGUAGES = ["en", "ru", "kk", "id", "zh"];
const world = createRequire(import.meta.url)("world-atlas/countries-110m.json");

/** A ring that crosses the date line would be drawn across the whole map. @param {number[][]} ring */
function unwrapped(ring) {
  const crosses = ring.some(([x], at) => at > 0 && Math.abs(x - ring[at - 1][0]) > 180) || ring.every(([x, y]) => x < -169 && y > 66);
  return ring.map(([x, y]) => [+(crosses && x < 0 ? x + 360 : x).toFixed(1), +y.toFixed(1)]);
}

const inhabited = feature(world, world.objects.countries).features.filter(({ properties }) => properties.name !== "Antarctica");
const features = inhabited.map(({ id, geometry, properties: { name } }) => {
  const code = id && countries.numericToAlpha2(id);
  const known = code ? [code, countries.alpha2ToAlpha3(code), ...LANGUAGES.flatMap((it) => countries.getName(code, it, { select: "all" }) ?? [])] : [];
  const polygons = geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates;
  const coordinates = polygons.map((rings) => rings.map(unwrapped));
  return { type: "Feature", properties: { name, names: [...new Set([name, ...known])] }, geometry: { type: "MultiPolygon", coordinates } };
});
console.log(JSON.stringify({ type: "FeatureCollection", features }));
