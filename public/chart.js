// Draws an ECharts option in the page's colours and the reader's locale. Formatters are functions,
// which an option made as JSON cannot carry.

/** @type {typeof import("echarts")} */
const echarts = Reflect.get(globalThis, "echarts");
const dark = matchMedia("(prefers-color-scheme: dark)");
const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 4 });
const full = new Intl.NumberFormat(undefined, {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
});

/** @param {HTMLElement} element */
function theme(element) {
  const style = getComputedStyle(element);
  /** @param {string} name */
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const text = { color: colour("muted") };
  const line = { lineStyle: { color: colour("line") } };
  const axis = { axisLine: line, axisTick: { show: false }, splitLine: line, nameTextStyle: text };
  const labels = { ...text, hideOverlap: true };
  return {
    color: colour("series").split(" "),
    textStyle: { fontFamily: style.fontFamily },
    categoryAxis: { ...axis, axisLabel: { ...labels, width: Math.min(200, element.clientWidth / 3), overflow: "truncate" } },
    timeAxis: { ...axis, axisLabel: labels },
    valueAxis: { ...axis, axisLabel: { ...labels, formatter: axisNumber } },
    legend: { textStyle: text, pageTextStyle: text, top: 0, bottom: "auto", icon: "roundRect", itemWidth: 12, itemHeight: 12 },
    tooltip: {
      confine: true,
      backgroundColor: colour("surface"),
      borderColor: colour("line"),
      textStyle: { color: colour("text") },
      /** @param {unknown} value */
      valueFormatter: (value) => (typeof value === "number" ? full.format(value) : "–"),
    },
    bar: { barMaxWidth: 36, itemStyle: { borderRadius: 3 } },
    line: { symbol: "circle", symbolSize: 6, lineStyle: { width: 2.25 } },
    scatter: { symbolSize: 7, itemStyle: { opacity: 0.7 } },
    pie: {
      top: 24,
      // ECharts bends rounded shares so that they add up to 100, and would show 21.47 as 22.
      percentPrecision: 4,
      // On a phone, lines of the usual length leave no room for their labels.
      labelLine: element.clientWidth < 480 ? { length: 6, length2: 4 } : {},
      label: {
        color: colour("text"),
        /** @param {{ name: string, percent: number }} slice */
        formatter: ({ name, percent }) => `${element.clientWidth < 480 ? "" : `${name} `}${Math.round(percent)}%`,
      },
      itemStyle: { borderColor: colour("surface"), borderWidth: 2 },
    },
  };
}

/** Years and other small numbers stay whole. @param {number} value */
function axisNumber(value) {
  return Math.abs(value) < 10_000 ? value.toLocaleString(undefined, { useGrouping: false }) : compact.format(value);
}

/**
 * @param {HTMLElement} element
 * @param {string} json the option
 * @returns {() => void} removes the chart
 */
export function mountChart(element, json) {
  const option = JSON.parse(json);
  const top = option.legend?.show ? 36 : 12;
  const grid = { left: 4, right: 16, top, bottom: 4, outerBoundsMode: "same", outerBoundsContain: "all" };
  const chart = echarts.init(element, theme(element));
  chart.setOption({ ...option, grid, animation: false });
  const recolour = () => chart.setTheme(theme(element));
  let width = element.clientWidth;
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
    dark.removeEventListener("change", recolour);
    chart.dispose();
  };
}
