// Queries on the live windows.

import { ask, Refusal } from "../api.js";
import { makeChart } from "../charts.js";
import { form, h, show } from "../dom.js";
import { countOf, second, whole } from "../format.js";
import { asCommand, asRule, placeOfError, quoteName } from "../sql_text.js";
import { button, card, empty, facts, faint, note, offer, values } from "../widgets.js";
import { drawingOf } from "./sql_chart.js";

const mostDrawnCells = 10_000;

/** What was last typed, and over which query of the address. It outlasts a look at another page. */
let draft = { over: "", text: "" };

/**
 * Shows a text too, as a browser has a clipboard only for HTTPS and localhost.
 * @param {string} title
 * @param {string} advice
 * @param {string} text
 */
async function offerCopy(title, advice, text) {
  const box = h("textarea", { rows: 8, readonly: true, "aria-label": title }, text);
  const state = faint("Press Ctrl+C to copy it.");
  const close = button("Close", () => dialog.close());
  const dialog = h(
    "dialog",
    { class: "card pad" },
    h(
      "div",
      { class: "stack" },
      h("h2", {}, title),
      faint(advice),
      box,
      h("div", { class: "row spread" }, state, close),
    ),
  );
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  box.select();
  if (isSecureContext)
    await navigator.clipboard.writeText(text).then(
      () => show(state, "It has been copied."),
      () => {},
    );
}

/** @param {string} text */
async function exportCsv(text) {
  const file = new Blob([await ask("csv", { sql: text })], { type: "text/csv" });
  const link = h("a", { href: URL.createObjectURL(file), download: "setsuna.csv" });
  link.click();
  URL.revokeObjectURL(link.href);
}

/**
 * Selects the word that a message points at.
 * @param {HTMLTextAreaElement} editor
 * @param {string} message
 */
function pointAt(editor, message) {
  const start = placeOfError(editor.value, message);
  if (start < 0) return;
  editor.focus();
  editor.setSelectionRange(
    start,
    start + (/^(\w+|.?)/u.exec(editor.value.slice(start))?.[0].length ?? 0),
  );
}

/**
 * The card that shows a result, as the address says.
 * @param {import("../visit.js").Visit} visit
 */
function resultView(visit) {
  const chart = makeChart("The result", visit.signal);
  const [title, views, body] = [h("span"), h("span", { class: "row" }), h("div")];
  const element = card(title, views, body, chart.element);
  element.classList.add("result");
  element.hidden = true;

  /**
   * @param {Result} result
   * @param {number} milliseconds
   */
  function render(result, milliseconds) {
    const wantsChart = visit.values.view === "chart";
    /** @type {(text: string, view: string) => HTMLElement} */
    const choice = (text, view) => {
      const choose = () => {
        visit.remember({ ...visit.values, view });
        render(result, milliseconds);
      };
      return button(text, choose, { "aria-pressed": String(wantsChart === (view === "chart")) });
    };
    const rows = result.rows.slice(0, Math.ceil(mostDrawnCells / result.columns.length));
    const drawing = wantsChart && rows.length > 0 ? drawingOf(result) : undefined;
    const count = countOf(result.rows.length, "row");
    show(
      title,
      result.has_more ? `More than ${count}` : count,
      faint(` in ${whole(milliseconds)} ms`),
    );
    show(views, choice("Table", ""), choice("Chart", "chart"));
    const isCut = result.has_more || (!wantsChart && rows.length < result.rows.length);
    const notes = [
      ...result.warnings,
      ...(drawing?.omissions ?? []),
      ...(isCut ? ["Only the first rows are shown. Export CSV for all of them."] : []),
    ];
    show(
      body,
      notes.map((text) => h("div", { class: "pad" }, note("warn", text))),
      rows.length === 0 && empty("No rows", "Nothing in the windows matches this query just now."),
      rows.length > 0 && !wantsChart && values(result.columns, rows),
      rows.length > 0 &&
        wantsChart &&
        !drawing &&
        empty("Nothing to chart", "Select a time or a name, and then numbers."),
    );
    element.hidden = false;
    chart.element.hidden = !drawing;
    if (drawing) chart.draw(drawing);
  }
  return { element, render };
}

/** @param {StreamSummary[]} streams */
function catalogue(streams) {
  /** @type {[string, string][]} */
  const pairs = streams.map(({ name, columns }) => [
    name,
    ["PKEYIDX", ...columns, "C_TIME"].join("  "),
  ]);
  return card(
    "Tables",
    null,
    pairs.length > 0
      ? h("div", { class: "pad" }, facts(pairs))
      : empty("There is no stream to query", "Add a <stream> to the file, or start a one-liner."),
  );
}

/** @param {import("../visit.js").Visit} visit */
export function sql(visit) {
  const editor = h(
    "textarea",
    { rows: 6, spellcheck: "false", autocapitalize: "off", "aria-label": "Query" },
    draft.text && [draft.over, undefined].includes(visit.values.sql)
      ? draft.text
      : visit.values.sql,
  );
  const keepDraft = () => (draft = { over: visit.values.sql, text: editor.value });
  editor.oninput = keepDraft;
  const every = h("select", { "aria-label": "Refresh", onchange: () => submit() });
  /** @type {[string, string][]} */
  const pauses = [2, 5, 30].map((seconds) => [String(seconds), `Every ${seconds} s`]);
  offer(every, [["", "No refresh"], ...pauses], visit.values.every ?? "");
  const result = resultView(visit);
  const tables = h("div", { class: "stack" });
  let options = "";
  let commandAdvice = "Run it as the same user.";
  let isAskedFor = true;

  const run = visit.repeat(
    () => Number(every.value) * second || Infinity,
    async (signal) => {
      if (!visit.values.sql) return;
      const began = Date.now();
      const mayPoint = isAskedFor;
      isAskedFor = false;
      try {
        result.render(await ask("sql", { sql: visit.values.sql }, signal), Date.now() - began);
      } catch (error) {
        if (error instanceof Refusal) result.element.hidden = true;
        if (error instanceof Refusal && mayPoint) pointAt(editor, error.message);
        throw error;
      }
    },
  );

  function submit() {
    visit.remember({ ...visit.values, sql: editor.value.trim(), every: every.value });
    keepDraft();
    isAskedFor = true;
    void run();
  }

  editor.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
  };
  void visit.attempt(async () => {
    const answer = await ask("streams", {}, visit.signal);
    const first = answer.streams.at(0)?.name;
    options = answer.options;
    if (!answer.is_shared)
      commandAdvice = "This process does not share its streams, so a command cannot read those.";
    if (first && !editor.value)
      editor.value = `select * from ${quoteName(first)} order by PKEYIDX desc limit 20`;
    show(tables, catalogue(answer.streams));
  }, h("div"));

  const text = () => editor.value.trim();
  const ruleAdvice =
    "Put it in a <stream>. It fires while the query has a row; add an action, such as webhook.";
  const controls = h(
    "div",
    { class: "row spread" },
    h(
      "span",
      { class: "row" },
      h("button", { class: "primary" }, "Run"),
      every,
      faint("Ctrl+Enter runs it"),
    ),
    h(
      "span",
      { class: "row" },
      button("Export CSV", () => visit.attempt(() => exportCsv(text()))),
      button("Copy as command", () =>
        offerCopy("Command line", commandAdvice, asCommand(text(), options)),
      ),
      button("Copy as rule", () => offerCopy("Rule", ruleAdvice, asRule(text()))),
    ),
  );
  return [
    h("h1", {}, "SQL"),
    form({ class: "card pad stack" }, submit, editor, controls),
    visit.problem,
    result.element,
    tables,
  ];
}
