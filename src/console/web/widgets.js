// What several pages are made of.

import { h } from "./dom.js";
import { isNumeric, whole } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {"good" | "warn" | "bad" | "fatal" | "info" | ""} Tone */

/**
 * @param {Child} title
 * @param {Child} aside What stands beside the title.
 * @param {Child[]} children
 */
export function card(title, aside, ...children) {
  const header = h("header", { class: "row spread" }, h("h2", {}, title), aside);
  return h("section", { class: "card" }, header, ...children);
}

/** @param {Child[]} children */
export const faint = (...children) => h("span", { class: "faint" }, ...children);

/**
 * @param {Tone} tone
 * @param {Child} text
 */
export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

/**
 * @param {Tone} tone
 * @param {Child[]} children
 */
export const note = (tone, ...children) => h("div", { class: `note ${tone}` }, ...children);

/** @param {string} message It may point at a place with a caret. */
export function errorNote(message) {
  const text = h("pre", { class: message.endsWith("^") ? "" : "wrap" }, message);
  return h("div", { class: "note bad", role: "alert" }, text);
}

/**
 * @param {string} title
 * @param {Child} advice What to do next.
 * @param {string} [sample] Text to copy.
 */
export function empty(title, advice, sample) {
  return h(
    "div",
    { class: "empty" },
    h("strong", {}, title),
    h("p", {}, advice),
    sample && h("pre", { class: "sample" }, sample),
  );
}

/**
 * @param {string} label
 * @param {HTMLElement} input
 */
export const field = (label, input) => h("label", { class: "field" }, label, input);

/**
 * @param {string} text
 * @param {() => unknown} onclick
 * @param {import("./dom.js").Attributes} attributes
 */
export const button = (text, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, text);

/**
 * Gives a select these options, by their values.
 * @param {HTMLSelectElement} select
 * @param {[string, string][]} options
 * @param {string} value
 */
export function offer(select, options, value) {
  select.replaceChildren();
  for (const [each, text] of options) select.append(h("option", { value: each }, text));
  select.value = value;
  if (select.selectedIndex < 0) select.selectedIndex = 0;
  return select;
}

/**
 * A list of links, of which one is open.
 * @param {string} label
 * @param {{address: string, isOpen: boolean, title: string, aside?: Child, detail: string}[]} items
 */
export function menu(label, items) {
  return h(
    "nav",
    { class: "card menu", "aria-label": label },
    items.map(({ address, isOpen, title, aside, detail }) =>
      h(
        "a",
        { href: address, "aria-current": isOpen && "true" },
        h("span", { class: "row spread" }, h("strong", {}, title), aside),
        faint(detail),
      ),
    ),
  );
}

/** @param {[string, Child][]} pairs */
export function facts(pairs) {
  const items = pairs.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]);
  return h("dl", { class: "facts" }, items);
}

/**
 * @template Row
 * @typedef {{title: string, kind?: "number" | "prose" | "", cell: (row: Row) => Child}} Column
 */

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {string} [kind]
 */
export function table(rows, columns, kind) {
  const heads = columns.map((column) => h("th", { class: column.kind }, column.title));
  /** @param {Row} row */
  const cells = (row) => columns.map((column) => h("td", { class: column.kind }, column.cell(row)));
  const body = rows.map((row) => h("tr", {}, cells(row)));
  return h(
    "div",
    { class: "scroll", tabindex: 0 },
    h("table", { class: kind }, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, body)),
  );
}

/**
 * A column of counts, in which one that is not zero may be a cause for worry.
 * @template {string} Measure
 * @param {string} title
 * @param {Measure} measure
 * @param {Tone} [tone]
 * @returns {Column<Record<Measure, number>>}
 */
export function counts(title, measure, tone) {
  /** @param {number} count */
  const cell = (count) => (tone && count > 0 ? badge(tone, whole(count)) : whole(count));
  return { title, kind: "number", cell: (row) => cell(row[measure]) };
}

/**
 * Records' values, as they are.
 * @param {string[]} names
 * @param {(string | null)[][]} rows
 */
export function values(names, rows) {
  const longest = 2000;
  /** @param {string | null} value */
  const cell = (value) =>
    value === null
      ? faint("NULL")
      : h("span", { title: value.length > 60 && value.slice(0, longest) }, value.slice(0, longest));
  /** @type {Column<(string | null)[]>[]} */
  const columns = names.map((title, index) => ({
    title,
    kind: isNumeric(rows, index) ? "number" : "",
    cell: (row) => cell(row[index]),
  }));
  return table(rows, columns, "values");
}

/**
 * Any value of JSON, as a text.
 * @param {unknown} value
 */
export const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value));
