// Charts in the page's colours, whose axis of time needs no adapter.

import { h } from "./dom.js";
import { compact, day, hour, minute, second, size, timestamp } from "./format.js";

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {{x: number, y: number}[]} points With categories, x is the place of one.
 * @property {number} [colour] From 1 to 6. Otherwise they take turns.
 */

/**
 * @typedef {object} Drawing
 * @property {Series[]} series
 * @property {[number, number]} [span] Of time, if it is not that of the points.
 * @property {string[]} [categories] In place of times.
 * @property {boolean} [isStacked] As bars.
 * @property {(value: number) => string} [format]
 * @property {(x: number) => void} [pick] Is told of a click.
 */

// prettier-ignore
const roundSteps = [
  1, 10, 100, second, 2 * second, 5 * second, 10 * second, 15 * second, 30 * second, minute,
  2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour,
  12 * hour, day, 2 * day, 7 * day, 30 * day, 365 * day,
];

/**
 * The shortest round length that cuts a span into no more than so many steps.
 * @param {number} span
 * @param {number} most
 */
export const stepFor = (span, most) =>
  roundSteps.find((step) => span / step <= most) ?? Math.ceil(span / most);

/**
 * The start of the step that holds a time, on the browser's clock.
 * @param {number} time
 * @param {number} step
 */
export function startOfStep(time, step) {
  const offset = new Date(time).getTimezoneOffset() * minute;
  return Math.floor((time - offset) / step) * step + offset;
}

/** @param {string} name */
const colourOf = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

/** @param {import("chart.js").Scale} axis */
function placeTimes(axis) {
  const step = stepFor(axis.max - axis.min, Math.max(axis.chart.width / 110, 2));
  const [from, to] = step >= day ? [0, 10] : [11, step >= minute ? 16 : step >= second ? 19 : 23];
  axis.ticks = [];
  for (let value = startOfStep(axis.min, step); value <= axis.max; value += step) {
    const text = timestamp(value);
    const label = text.endsWith("00:00:00.000") ? text.slice(0, 10) : text.slice(from, to);
    if (value >= axis.min) axis.ticks.push({ value, label });
  }
}

/**
 * @param {Drawing} drawing
 * @returns {import("chart.js").ChartConfiguration<"line" | "bar">}
 */
function configure({ series, span, categories, isStacked = false, format = compact, pick }) {
  const hasBars = isStacked || categories !== undefined;
  const ticks = { color: colourOf("--faint"), font: { size: 11 } };
  // Bytes are round in powers of two.
  const highest = () => Math.max(4, ...series.flatMap(({ points }) => points.map(({ y }) => y)));
  const stepSize = format === size ? 2 ** Math.ceil(Math.log2(highest() / 4)) : undefined;
  const datasets = series.map(({ label, points, colour }, index) => {
    const ink = colourOf(`--series-${colour ?? (index % 6) + 1}`);
    return {
      label,
      data: points,
      borderColor: ink,
      backgroundColor: hasBars ? ink : `${ink}22`,
      borderWidth: hasBars ? 0 : 1.6,
      fill: index === 0 && series.length <= 3,
      pointRadius: points.length < 3 ? 3 : 0,
      categoryPercentage: 0.92,
      maxBarThickness: 80,
    };
  });
  return {
    type: hasBars ? "bar" : "line",
    data: { labels: categories, datasets },
    options: {
      animation: false,
      parsing: false,
      maintainAspectRatio: false,
      interaction: { mode: "nearest", axis: "x", intersect: false },
      onClick: (_, [first]) => first && pick?.(series[first.datasetIndex].points[first.index].x),
      scales: {
        x: categories
          ? { type: "category", ticks, grid: { display: false } }
          : {
              type: "linear",
              min: span?.[0],
              max: span?.[1],
              bounds: "data",
              offset: false,
              stacked: isStacked,
              afterBuildTicks: placeTimes,
              ticks: { ...ticks, maxRotation: 0, callback: (_, at, all) => all[at].label },
              grid: { display: false },
            },
        y: {
          beginAtZero: true,
          stacked: isStacked,
          ticks: {
            ...ticks,
            maxTicksLimit: 5,
            stepSize,
            callback: (value) => format(Number(value)),
          },
          grid: { color: colourOf("--line"), drawBorder: false },
        },
      },
      plugins: {
        legend: {
          align: "end",
          labels: { color: ticks.color, boxWidth: 9, boxHeight: 9, font: { size: 11 } },
        },
        tooltip: {
          callbacks: {
            title: ([{ parsed }]) =>
              categories?.[parsed.x] ?? timestamp(parsed.x).replace(".000", ""),
            label: ({ dataset, parsed }) => `${dataset.label}: ${format(parsed.y)}`,
          },
        },
      },
    },
  };
}

/**
 * @param {string} label For those who cannot see it.
 * @param {AbortSignal} end
 */
export function makeChart(label, end) {
  const canvas = h("canvas", { role: "img", "aria-label": label });
  /** @type {import("chart.js").Chart<"line" | "bar"> | undefined} */
  let chart;
  /** @type {Drawing | undefined} */
  let last;

  /** @param {Drawing} drawing */
  function draw(drawing) {
    if (end.aborted) return;
    const config = configure(drawing);
    if (chart && !last?.categories === !drawing.categories) {
      // A series that has been switched off stays so.
      config.data.datasets.forEach((set, at) => (set.hidden = chart?.getDatasetMeta(at).hidden));
      Object.assign(chart, { data: config.data, options: config.options }).update();
    } else {
      chart?.destroy();
      Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
      chart = new Chart(canvas, config);
    }
    last = drawing;
  }

  addEventListener("themechange", () => last && draw(last), { signal: end });
  end.addEventListener("abort", () => chart?.destroy());
  return { element: h("div", { class: "chart" }, canvas), draw };
}
