// A search of logs, as the page's address holds it.

import { startOfStep, stepFor } from "../charts.js";
import { day, hour, minute } from "../format.js";

/** @typedef {Record<string, string>} Search By AlisaLog's names, and `range`, `from`, `to`, `at` and `page`. */

/** @type {{name: string, tone: import("../widgets.js").Tone, colour: number}[]} By their numbers. */
export const levels = [
  { name: "Other", tone: "", colour: 2 },
  { name: "DEBUG", tone: "", colour: 6 },
  { name: "INFO", tone: "info", colour: 1 },
  { name: "WARN", tone: "warn", colour: 3 },
  { name: "ERROR", tone: "bad", colour: 4 },
  { name: "FATAL", tone: "fatal", colour: 5 },
];

export const ranges = [
  { key: "30m", title: "Last 30 minutes", length: 30 * minute },
  { key: "2h", title: "Last 2 hours", length: 2 * hour },
  { key: "6h", title: "Last 6 hours", length: 6 * hour },
  { key: "12h", title: "Last 12 hours", length: 12 * hour },
  { key: "24h", title: "Last 24 hours", length: day },
  { key: "48h", title: "Last 2 days", length: 2 * day },
  { key: "72h", title: "Last 3 days", length: 3 * day },
  { key: "7d", title: "Last 7 days", length: 7 * day },
  { key: "30d", title: "Last 30 days", length: 30 * day },
];

/** A change of one clears those that lie below it. */
export const pickers = [
  { key: "appId", title: "App", below: ["module", "category", "subCategory"] },
  { key: "module", title: "Module", below: ["category", "subCategory"] },
  { key: "category", title: "Category", below: ["subCategory"] },
  { key: "subCategory", title: "Subcategory", below: [] },
  { key: "idc", title: "Data centre", below: ["host"] },
  { key: "host", title: "Host", below: [] },
  { key: "env", title: "Environment", below: [] },
];

export const typedFilters = [
  { key: "traceId", title: "Trace id" },
  { key: "tag", title: "Tag" },
  { key: "filter1", title: "Filter 1" },
  { key: "filter2", title: "Filter 2" },
];

export const filterKeys = [...pickers, ...typedFilters].map(({ key }) => key);

/**
 * What the process is asked, but for times.
 * @param {Search} search
 */
export const filtersOf = (search) =>
  Object.fromEntries([...filterKeys, "level", "keyword"].map((key) => [key, search[key] ?? ""]));

/**
 * Of epoch milliseconds, or of a date as a person may write it into the address. Else NaN.
 * @param {string} [text]
 */
function timeIn(text = "") {
  const time = /^\d+$/.test(text)
    ? Number(text)
    : Date.parse(text.replace(/^[-\d]{10}$/, "$&T00:00"));
  return Math.min(Math.max(time, 0), Date.UTC(9999, 0));
}

/**
 * One of the presets, or any other such as `90m`.
 * @param {Search} search
 */
export function rangeOf({ range: key = "" }) {
  const [, count, unit] = /^([1-9]\d{0,3})([mhd])$/.exec(key) ?? [];
  const length = Number(count) * (unit === "m" ? minute : unit === "h" ? hour : day);
  return (
    ranges.find((each) => each.key === key) ??
    (count ? { key, title: `Last ${key}`, length } : ranges[0])
  );
}

/**
 * Its times, and the steps of its histogram. A range ends at `at`, which later pages have so that
 * new logs do not shift them.
 * @param {Search} search
 * @param {number} now
 */
export function spanOf(search, now) {
  const end = timeIn(search.to) || timeIn(search.at) || now;
  const start = Math.min(
    search.from ? timeIn(search.from) || 0 : end - rangeOf(search).length,
    end - 1,
  );
  const step = stepFor(end - start, 90);
  return { start: search.from ? start : startOfStep(start, step), end, step };
}
