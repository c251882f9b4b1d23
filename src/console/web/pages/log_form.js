// The controls of a search of logs.

import { form, h } from "../dom.js";
import { timestamp } from "../format.js";
import { button, field, offer } from "../widgets.js";
import { levels, pickers, rangeOf, ranges, spanOf, typedFilters } from "./log_search.js";

/** @typedef {import("./log_search.js").Search} Search */

/** @param {number} time */
const localTime = (time) => timestamp(time).slice(0, 19).replace(" ", "T");

/**
 * @param {Search} first
 * @param {(changes: Search) => void} change Is given what the person has changed.
 */
export function logForm(first, change) {
  const keyword = h("input", {
    type: "search",
    placeholder: "Keyword, as it is written",
    "aria-label": "Keyword",
  });
  const typed = typedFilters.map(({ key }) => h("input", { name: key, spellcheck: "false" }));
  /** @param {Search} changes */
  const submit = (changes = {}) =>
    change({
      keyword: keyword.value,
      ...Object.fromEntries(typed.map((input) => [input.name, input.value])),
      ...changes,
    });

  const [from, to] = ["From", "To"].map((title) => {
    const input = h("input", { type: "datetime-local", step: 1, "aria-label": title });
    input.onchange = () =>
      input.value && submit({ [title.toLowerCase()]: String(Date.parse(input.value)) });
    return input;
  });
  const range = h("select", { "aria-label": "Time" });
  range.onchange = () =>
    submit(
      range.value
        ? { range: range.value, from: "", to: "" }
        : { range: "", from: String(Date.parse(from.value)), to: String(Date.parse(to.value)) },
    );
  const level = h("select", { name: "level" });
  level.onchange = () => submit({ level: level.value });
  const selects = pickers.map(({ key, below }) => {
    const select = h("select", { name: key });
    select.onchange = () =>
      submit({ [key]: select.value, ...Object.fromEntries(below.map((each) => [each, ""])) });
    return select;
  });
  const more = h(
    "details",
    { open: typedFilters.some(({ key }) => first[key]) },
    h("summary", {}, "Trace id and other exact filters"),
    h(
      "div",
      { class: "pickers" },
      typed.map((input, at) => field(typedFilters[at].title, input)),
    ),
  );
  const clear = button("Clear", () => location.assign("#/logs"), { class: "quiet" });
  const element = form(
    { class: "card pad stack search", role: "search" },
    submit,
    h(
      "div",
      { class: "row" },
      keyword,
      range,
      from,
      to,
      h("button", { class: "primary" }, "Search"),
      clear,
    ),
    h(
      "div",
      { class: "pickers" },
      selects.map((select, at) => field(pickers[at].title, select)),
      field("Level", level),
    ),
    more,
  );

  /** @param {Search} search */
  function showSearch(search) {
    const { start, end } = spanOf(search, Date.now());
    keyword.value = search.keyword ?? "";
    for (const input of typed) input.value = search[input.name] ?? "";
    /** @type {[string, string][]} */
    const presets = [...new Set([...ranges, rangeOf(search)])].map(({ key, title }) => [
      key,
      title,
    ]);
    offer(range, [...presets, ["", "Between…"]], search.from ? "" : rangeOf(search).key);
    offer(
      level,
      levels.map(({ name }, at) => (at > 0 ? [String(at), name] : ["", "All"])),
      search.level ?? "",
    );
    from.hidden = to.hidden = !search.from;
    if (document.activeElement !== from) from.value = localTime(start);
    if (document.activeElement !== to) to.value = localTime(end);
  }

  /**
   * @param {Search} search
   * @param {Record<string, string[]>} lists
   */
  function showLists(search, lists) {
    for (const select of selects) {
      const value = search[select.name] ?? "";
      const names = new Set(["", ...(lists[select.name] ?? []), value]);
      offer(
        select,
        [...names].map((name) => [name, name.slice(0, 100) || "All"]),
        value,
      );
    }
  }

  showLists(first, {});
  return { element, showSearch, showLists };
}
