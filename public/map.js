// Finds a map's countries by their names or codes.

/** @type {Map<string, string[]>} The areas that each folded name may stand for. */
const areas = new Map();

/** @param {string} name */
const folded = (name) => name.normalize("NFD").toLowerCase().replace(/[^\p{L}]/gu, "");

/** @param {{ features: { properties: { name: string, names: string[] } }[] }} countries as `xtask/countries.js` writes them */
export function addCountries(countries) {
  Reflect.get(globalThis, "echarts").registerMap("countries", countries);
  for (const { name, names } of countries.features.map(({ properties }) => properties)) {
    for (const key of new Set(names.map(folded))) areas.set(key, [...(areas.get(key) ?? []), name]);
  }
}

/**
 * Gives each area the name that the data has for it, and writes the names that have no area under the map.
 * @param {any} option
 */
export function placed(option) {
  const [series] = option.series;
  if (series?.type !== "map") return option;
  const [nameMap, missing] = /** @type {[Record<string, string>, string[]]} */ ([{}, []]);
  for (const { name } of series.data) {
    const [area, other] = areas.get(folded(name)) ?? [];
    if (area && !other && !nameMap[area]) nameMap[area] = name;
    else missing.push(name);
  }
  const text = `${option.unplacedLabel} ${missing.slice(0, 8).join(", ")}${missing.length > 8 ? ` (+${missing.length - 8})` : ""}`;
  const title = missing.length ? [{ text, bottom: 0, left: 0, textStyle: { fontSize: 12, fontWeight: 400 } }] : [];
  return { ...option, title, series: [{ ...series, nameMap }] };
}
