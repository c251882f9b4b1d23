// Which chart suits the result of a query.

import { isNumeric, numberIn, second, whole } from "../format.js";

const mostSeries = 12;
const mostCategories = 200;

/**
 * Of a timestamp, which is in UTC unless it names a zone, or of epoch seconds. Else NaN.
 * @param {string | null} text
 */
function timeIn(text) {
  if (/^\d{9,10}(\.\d+)?$/.test(text ?? "")) return Number(text) * second;
  const [, date, time = "00:00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:[ T]([\d:.]+)(Z|[-+]\d\d:\d\d)?)?$/.exec(text ?? "") ?? [];
  return Date.parse(`${date}T${time}${zone}`);
}

/**
 * A column of times, or else the first one, runs along the bottom, and each numeric one is a series.
 * Times with one column of names and one of numbers give a series for each name.
 * @param {Result} result
 * @returns {import("../charts.js").Drawing | undefined} Nothing if there are no numbers.
 */
export function drawingOf({ columns, rows }) {
  const places = columns.map((_, at) => at);
  const time = places.find((at) => rows.every((row) => !isNaN(timeIn(row[at]))));
  const across = time ?? (rows.length === 1 && isNumeric(rows, 0) ? -1 : 0);
  const others = places.filter((at) => at !== across && columns[at] !== "PKEYIDX");
  const numeric = others.filter((at) => isNumeric(rows, at)).slice(0, mostSeries);
  if (numeric.length === 0) return undefined;

  const shown = time === undefined ? rows.slice(0, mostCategories) : rows;
  /** @type {(label: string, some: typeof rows, at: number) => import("../charts.js").Series} */
  const seriesOf = (label, some, at) => ({
    label,
    points: some
      .map((row, place) => ({
        x: time === undefined ? place : timeIn(row[time]),
        y: numberIn(row[at]),
      }))
      .filter(({ y }) => !isNaN(y))
      .sort((a, b) => a.x - b.x),
  });
  let series = numeric.map((at) => seriesOf(columns[at], shown, at));
  const name = others.find((at) => at !== numeric[0]);
  if (time !== undefined && others.length === 2 && numeric.length === 1 && name !== undefined) {
    const names = [...new Set(rows.map((row) => row[name]))].slice(0, mostSeries);
    /** @param {string | null} each */
    const rowsOf = (each) => rows.filter((row) => row[name] === each);
    series = names.map((each) => seriesOf(each ?? "NULL", rowsOf(each), numeric[0]));
  }
  const categories = shown.map((row) => (across < 0 ? "" : (row[across] ?? "NULL").slice(0, 40)));
  return { series, format: whole, categories: time === undefined ? categories : undefined };
}
