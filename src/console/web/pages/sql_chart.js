// Which chart suits the result of a query.

import { isNumeric, numberIn, second, whole } from "../format.js";

const mostSeries = 12;
const mostCategories = 200;

/**
 * Of a timestamp, which is in UTC unless it names a zone. Else NaN.
 * @param {string | null} text
 * @param {boolean} mayBeSeconds Epoch seconds are only told from other numbers by their place.
 */
function timeIn(text, mayBeSeconds) {
  if (mayBeSeconds && /^[12]\d{9}(\.\d+)?$/.test(text ?? "")) return Number(text) * second;
  const [, date, time = "00:00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:[ T]([\d:.]+)(Z|[-+]\d\d:\d\d)?)?$/.exec(text ?? "") ?? [];
  return Date.parse(`${date}T${time}${zone}`);
}

/**
 * A column of times, or else the first one, runs along the bottom, and each numeric one is a series.
 * Times with one column of names and one of numbers give a series for each name.
 * @param {Result} result
 * @returns {import("../charts.js").Drawing & {omissions: string[]} | undefined} Nothing if there
 *   are no numbers.
 */
export function drawingOf({ columns, rows }) {
  const places = columns.map((_, at) => at);
  const time = places.find((at) =>
    rows.every((row) => !isNaN(timeIn(row[at], at === 0 && columns.length > 1))),
  );
  const across = time ?? (rows.length === 1 && isNumeric(rows, 0) ? -1 : 0);
  const others = places.filter((at) => at !== across && columns[at] !== "PKEYIDX");
  const numeric = others.filter((at) => isNumeric(rows, at));
  if (numeric.length === 0) return undefined;

  const shown = time === undefined ? rows.slice(0, mostCategories) : rows;
  /** @type {(label: string, some: typeof rows, at: number) => import("../charts.js").Series} */
  const seriesOf = (label, some, at) => ({
    label,
    points: some
      .map((row, place) => ({
        x: time === undefined ? place : timeIn(row[time], true),
        y: numberIn(row[at]),
      }))
      .filter(({ y }) => !isNaN(y))
      .sort((a, b) => a.x - b.x),
  });
  let series = numeric.map((at) => seriesOf(columns[at], shown, at));
  const name = others.find((at) => at !== numeric[0]);
  if (time !== undefined && others.length === 2 && numeric.length === 1 && name !== undefined) {
    /** @type {Map<string, typeof rows>} */
    const byName = new Map(rows.map((row) => [row[name] ?? "NULL", []]));
    for (const row of rows) byName.get(row[name] ?? "NULL")?.push(row);
    series = [...byName].map(([each, some]) => seriesOf(each, some, numeric[0]));
  }
  const categories = shown.map((row) => (across < 0 ? "" : (row[across] ?? "NULL").slice(0, 40)));
  return {
    series: series.slice(0, mostSeries),
    format: whole,
    categories: time === undefined ? categories : undefined,
    omissions: [
      ...(shown.length < rows.length
        ? [`The chart has only the first ${mostCategories} rows.`]
        : []),
      ...(series.length > mostSeries
        ? [`The chart has only the first ${mostSeries} of ${series.length} series.`]
        : []),
    ],
  };
}
