// Draws an ECharts option in the page's colours and the reader's locale. Formatters are functions,
// which an option made as JSON cannot carry.

import { placed } from "./map.js";
import { drawnAtNeed } from "./sight.js";

/** It loads after the first screen. @returns {typeof import("echarts")} */
const echarts = () => Reflect.get(globalThis, "echarts");
const dark = matchMedia("(prefers-color-scheme: dark)");
const locale = () => document.documentElement.dataset.locale;

/**
 * @param {Element} element
 * @param {number} width
 */
function theme(element, width) {
  const style = getComputedStyle(element);
  const compact = new Intl.NumberFormat(locale(), { notation: "compact", maximumSignificantDigits: 4 });
  const full = new Intl.NumberFormat(locale(), {
    maximumFractionDigits: 2,
    maximumSignificantDigits: 3,
    roundingPriority: "morePrecision",
  });
  /** Years and other small numbers stay whole. @param {number} value */
  const axisNumber = (value) =>
    Math.abs(value) < 10_000 ? value.toLocaleString(locale(), { useGrouping: false }) : compact.format(value);
  /** @param {unknown} value @returns {string} */
  const tipped = (value) => {
    if (Array.isArray(value)) return value.map(tipped).join("  ");
    return typeof value === "number" ? full.format(value) : String(value ?? "–");
  };
  /** @param {string} name */
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const text = { color: colour("muted") };
  const line = { lineStyle: { color: colour("line") } };
  const axis = { axisLine: line, axisTick: { show: false }, splitLine: line, nameTextStyle: text };
  const labels = { ...text, hideOverlap: true };
  return {
    color: colour("series").split(" "),
    // ECharts puts the fonts into an SVG's attribute as they are.
    textStyle: { fontFamily: style.fontFamily.replaceAll('"', "'") },
    backgroundColor: colour("surface"),
    title: { padding: [4, 0], textStyle: { color: colour("text"), fontSize: 13, fontWeight: 600 } },
    categoryAxis: { ...axis, axisLabel: { ...labels, overflow: "truncate" } },
    timeAxis: {
      ...axis,
      axisLabel: { ...labels, formatter: axisMoment },
      axisPointer: { label: { formatter: pointedMoment } },
    },
    valueAxis: { ...axis, axisLabel: { ...labels, formatter: axisNumber } },
    legend: { textStyle: text, pageTextStyle: text, top: 0, bottom: "auto", icon: "roundRect", itemWidth: 12, itemHeight: 12 },
    tooltip: {
      confine: true,
      backgroundColor: colour("surface"),
      borderColor: colour("line"),
      textStyle: { color: colour("text") },
      valueFormatter: tipped,
    },
    bar: { barMaxWidth: 36, itemStyle: { borderRadius: 3 } },
    line: { symbol: "circle", symbolSize: 6, lineStyle: { width: 2.25 } },
    scatter: { symbolSize: 7, itemStyle: { opacity: 0.7 }, label: { color: colour("text"), textBorderColor: colour("surface"), textBorderWidth: 3 } },
    boxplot: { itemStyle: { color: colour("sunken"), borderWidth: 1.5 } },
    heatmap: { itemStyle: { borderColor: colour("surface"), borderWidth: 1 } },
    map: { selectedMode: false, itemStyle: { areaColor: colour("sunken"), borderColor: colour("line") }, emphasis: { label: { show: false } } },
    visualMap: { color: [colour("accent"), colour("accent-wash")], textStyle: text, itemWidth: 10, calculable: true, formatter: axisNumber },
    pie: {
      // ECharts bends rounded shares so that they add up to 100, and would show 21.47 as 22.
      percentPrecision: 4,
      // On a phone, lines of the usual length leave no room for their labels.
      labelLine: width < 480 ? { length: 6, length2: 4 } : {},
      label: {
        color: colour("text"),
        /** @param {{ name: string, percent: number }} slice */
        formatter: ({ name, percent }) => `${width < 480 ? "" : `${name} `}${Math.round(percent)}%`,
      },
      itemStyle: { borderColor: colour("surface"), borderWidth: 2 },
    },
  };
}

/** A tick names the largest unit that starts at it. @param {number} time */
function axisMoment(time) {
  const moment = new Date(time);
  if (moment.getHours() || moment.getMinutes()) return moment.toLocaleString(locale(), { timeStyle: "short" });
  if (moment.getDate() > 1) return moment.toLocaleString(locale(), { day: "numeric", month: "short" });
  return moment.toLocaleString(locale(), moment.getMonth() ? { month: "short" } : { year: "numeric" });
}

/** @param {{ value: number }} pointer */
function pointedMoment({ value }) {
  const moment = new Date(value);
  const timeStyle = moment.getHours() || moment.getMinutes() ? "short" : undefined;
  return moment.toLocaleString(locale(), { dateStyle: "medium", timeStyle });
}

/**
 * ECharts colours series by their names, so a series or bar that needs a certain colour says which
 * of the palette's colours it takes.
 * @param {string} json
 * @param {Element} element
 */
function coloured(json, element) {
  const [option, palette] = [placed(JSON.parse(json)), getComputedStyle(element).getPropertyValue("--series").trim().split(" ")];
  for (const part of [...option.series, ...option.series.flatMap((/** @type {any} */ series) => series.data)]) {
    if (part?.paletteIndex !== undefined) part.itemStyle = { ...part.itemStyle, color: palette[part.paletteIndex] };
  }
  return option;
}

/**
 * @param {HTMLElement} element
 * @param {string} json the option
 * @param {(series: number, point: number) => void} [onPoint] told of a click on a bar, slice or point
 * @returns {() => void} removes the chart
 */
export function mountChart(element, json, onPoint) {
  return drawnAtNeed(element, () => draw(element, json, onPoint));
}

/** @type {typeof mountChart} */
function draw(element, json, onPoint) {
  const option = coloured(json, element);
  if (!onPoint) for (const series of option.series) series.cursor = "default";
  let width = element.clientWidth;
  const chart = echarts().init(element, theme(element, width));
  chart.setOption({ ...option, animation: false });
  // A line is too thin to hit, so a click anywhere near it takes the point that the pointer shows.
  const isLine = option.series[0]?.type === "line";
  /** @type {[number, number] | undefined} */
  let pointed;
  chart.on("updateAxisPointer", (event) => {
    const { seriesIndex, dataIndex } = /** @type {{ seriesIndex?: number, dataIndex: number }} */ (event);
    pointed = seriesIndex === undefined ? undefined : [seriesIndex, dataIndex];
  });
  chart.on("click", "series", ({ seriesIndex = 0, dataIndex }) => {
    if (!isLine) onPoint?.(seriesIndex, dataIndex);
    else if (dataIndex !== undefined) pointed = [seriesIndex, dataIndex];
  });
  const onClick = () => isLine && pointed && onPoint?.(...pointed);
  element.addEventListener("click", onClick);
  const recolour = () => {
    chart.setTheme(theme(element, width));
    chart.setOption({ series: coloured(json, element).series });
  };
  const sizes = new ResizeObserver(() => {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    chart.resize();
    recolour();
  });
  sizes.observe(element);
  dark.addEventListener("change", recolour);
  return () => {
    sizes.disconnect();
    element.removeEventListener("click", onClick);
    dark.removeEventListener("change", recolour);
    chart.dispose();
  };
}

/**
 * @param {string} json the option
 * @param {number} width
 * @param {number} height
 * @param {string[]} lines written under the chart, so that its title and caveats travel with it
 * @param {"image/png" | "image/svg+xml"} type
 * @returns {Promise<Blob>}
 */
export async function chartImage(json, width, height, lines, type) {
  const option = coloured(json, document.body);
  const textStyle = { width: width - 24, overflow: "truncate", fontWeight: 400 };
  const under = lines.map((text, index) => ({ text, left: 12, top: height + 22 * index, textStyle }));
  const size = { width, height: height + 22 * lines.length + 10 };
  const isPng = type === "image/png";
  const canvas = document.createElement("canvas");
  const look = theme(document.body, width);
  const chart = isPng
    ? echarts().init(canvas, look, { ...size, devicePixelRatio: 2 })
    : echarts().init(null, look, { ...size, renderer: "svg", ssr: true });
  try {
    chart.setOption({ ...option, title: [...(option.title ?? []), ...under], animation: false });
    if (!isPng) return new Blob([chart.renderToSVGString()], { type });
    return await new Promise((made, failed) => {
      canvas.toBlob((blob) => (blob ? made(blob) : failed(new Error("the picture is too large"))), type);
    });
  } finally {
    chart.dispose();
  }
}
