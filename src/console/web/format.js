// Numbers and times for people. Times are in the browser's zone.

const exact = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} value */
export const whole = (value) => exact.format(value);

/** @param {number} value */
export const compact = (value) => short.format(value);

/**
 * @param {number} count
 * @param {string} noun
 */
export const countOf = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} bytes */
export function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${exact.format(Number((bytes / 1024 ** power).toPrecision(3)))} ${units[power]}`;
}

export const second = 1000;
export const minute = 60 * second;
export const hour = 60 * minute;
export const day = 24 * hour;

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const units = Object.entries({ d: day, h: hour, m: minute, s: second });
  const [name, length] = units.find(
    ([, unit]) => milliseconds >= 2 * unit || milliseconds === unit,
  ) ?? ["s", second];
  return `${Math.max(Math.round(milliseconds / length), 0)}${name}`;
}

/**
 * `2027-01-02 09:13:20.696`
 * @param {number} time
 */
export function timestamp(time) {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * minute);
  return shifted.toISOString().slice(0, -1).replace("T", " ");
}

/**
 * The clock alone, if it is of today.
 * @param {number} time
 */
export function clock(time) {
  const text = timestamp(time).slice(0, -4);
  return text.startsWith(timestamp(Date.now()).slice(0, 11)) ? text.slice(11) : text;
}

/**
 * The number that a value is, perhaps with a unit, or else NaN.
 * @param {string | null} text
 */
export function numberIn(text) {
  return Number(/^\s*([-+]?\d+\.?\d*(e[-+]?\d+)?)\s?(%|[a-z]{1,3})?\s*$/i.exec(text ?? "")?.[1]);
}

/**
 * Whether a column has only numbers, as far as it has values.
 * @param {(string | null)[][]} rows
 * @param {number} column
 */
export function isNumeric(rows, column) {
  return rows.every((row) => !row[column] || row[column] === "-" || !isNaN(numberIn(row[column])));
}
