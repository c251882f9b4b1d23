// A stream's columns, its newest records, and a chart of one column.

import { ask } from "../api.js";
import { makeChart, stepFor } from "../charts.js";
import { h, show } from "../dom.js";
import { countOf, duration, isNumeric, second, size } from "../format.js";
import { quoteName } from "../sql_text.js";
import { addressOf } from "../visit.js";
import { button, card, empty, faint, menu, textOf, values } from "../widgets.js";

/** @typedef {import("../visit.js").Visit} Visit */

/**
 * A browser cannot redraw many more cells each second.
 * @param {StreamSummary} stream
 */
const tailLength = (stream) => Math.min(Math.ceil(2000 / stream.columns.length), 100);

/** @param {StreamSummary} stream */
const tailQuery = (stream) =>
  `select C_TIME, ${stream.columns.map(quoteName).join(", ")}\n` +
  `from ${quoteName(stream.name)} order by PKEYIDX desc limit ${tailLength(stream)}`;

/**
 * @param {StreamSummary} stream
 * @param {string} column
 * @param {number} step In seconds.
 */
function chartQuery(stream, column, step) {
  const value = `to_number(${quoteName(column)})`;
  return (
    `select cast(C_TIME / ${step} as integer) * ${step} as time,\n` +
    `  avg(${value}) as average, min(${value}) as least, max(${value}) as most\n` +
    `from ${quoteName(stream.name)} where ${value} is not null group by 1 order by 1`
  );
}

/**
 * The card that charts the column which the address names.
 * @param {Visit} visit
 * @param {() => StreamSummary | undefined} openStream
 */
function columnChart(visit, openStream) {
  const chart = makeChart("The column over the window", visit.signal);
  const title = h("span");
  const link = h("a", {}, "Open in SQL");
  const problem = h("div", { class: "stack" });
  const element = card(title, link, problem, chart.element);
  /** @param {AbortSignal} signal */
  const draw = async (signal) => {
    const [stream, column] = [openStream(), visit.values.column];
    element.hidden = !stream?.columns.includes(column);
    if (!stream || element.hidden) return;
    const step = Math.max(stepFor(stream.length, 300), second);
    show(title, `${column} over the window`);
    link.href = addressOf("sql", { sql: chartQuery(stream, column, step / second), view: "chart" });
    const steps = await ask("series", { stream: stream.name, column, step }, signal);
    const series = ["average", "least", "most"].map((label, at) => ({
      label,
      colour: [1, 6, 3][at],
      points: steps.map(([x, ...numbers]) => ({ x, y: Number(textOf(numbers[at])) })),
    }));
    chart.draw({ series });
  };
  return { element, refresh: visit.repeat(2 * second, draw, problem) };
}

/**
 * @param {StreamSummary[]} all
 * @param {StreamSummary} open
 */
function streamMenu(all, open) {
  const items = all.map((each) => ({
    address: addressOf("streams", { name: each.name }),
    isOpen: each === open,
    title: each.name,
    aside: faint(duration(each.length)),
    detail: `${countOf(each.rows, "row")} · ${size(each.bytes)}`,
  }));
  return menu("Streams", items);
}

const noStreams = () =>
  empty(
    "There is no stream",
    "A stream keeps the last minutes of records as a table. Add one to a daemon's file, and reload.",
    "<stream web>\n  from web.**\n  atime 10m\n</stream>",
  );

/** @param {Visit} visit */
export function streams(visit) {
  const [nothing, list, columns, tail] = [0, 1, 2, 3].map(() => h("div", { class: "stack" }));
  /** @type {StreamSummary | undefined} */
  let stream;
  /** @type {Result["rows"]} */
  let rows = [];
  let isPaused = false;
  const chart = columnChart(visit, () => stream);
  const both = h(
    "div",
    { class: "split", hidden: true },
    list,
    h("div", { class: "stack" }, columns, chart.element, tail),
  );

  /** @param {string} column */
  function pick(column) {
    const name = stream?.name ?? "";
    visit.remember({ name, column: column === visit.values.column ? "" : column });
    render();
    void chart.refresh();
  }

  function togglePause() {
    isPaused = !isPaused;
    render();
    if (!isPaused) void refresh();
  }

  function render() {
    if (!stream) return;
    const chips = stream.columns.map((name, at) =>
      isNumeric(rows, at + 1)
        ? button(name, () => pick(name), {
            class: "chip",
            "aria-pressed": String(name === visit.values.column),
          })
        : h("span", { class: "chip faint" }, name),
    );
    const hint = faint(chips.length > 0 ? "Pick a numeric one to chart it" : "None so far");
    show(columns, card(`Columns of ${stream.name}`, hint, h("div", { class: "pad row" }, chips)));
    const pause = button(isPaused ? "Resume" : "Pause", togglePause);
    const link = h("a", { href: addressOf("sql", { sql: tailQuery(stream) }) }, "Open in SQL");
    show(
      tail,
      rows.length === 0
        ? card(
            "Live tail",
            null,
            empty("The window is empty", "Send a record, and it appears here."),
          )
        : card(
            "Live tail",
            h("span", { class: "row" }, link, pause),
            values(["C_TIME (UTC)", ...stream.columns], rows),
          ),
    );
  }

  const refresh = visit.repeat(second, async (signal) => {
    if (isPaused) return;
    const all = (await ask("streams", {}, signal)).streams;
    const open = all.find(({ name }) => name === (stream ?? visit.values).name) ?? all.at(0);
    both.hidden = !open;
    show(nothing, !open && h("div", { class: "card" }, noStreams()));
    if (!open) return;
    show(list, streamMenu(all, open));
    const newest = open.rows > 0 ? (await ask("sql", { sql: tailQuery(open) }, signal)).rows : [];
    if (isPaused) return;
    const isFirst = !stream;
    [stream, rows] = [open, newest];
    render();
    if (isFirst) void chart.refresh();
  });

  return [h("h1", {}, "Streams"), visit.problem, nothing, both];
}
