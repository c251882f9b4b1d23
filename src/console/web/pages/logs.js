// Searches the archive.

import { ask } from "../api.js";
import { makeChart } from "../charts.js";
import { h, show } from "../dom.js";
import { countOf, duration, hour, timestamp, whole } from "../format.js";
import { addressOf } from "../visit.js";
import { badge, button, card, empty, facts, faint, textOf } from "../widgets.js";
import { logForm } from "./log_form.js";
import { filterKeys, filtersOf, levels, spanOf } from "./log_search.js";

/** @typedef {import("./log_search.js").Search} Search */

const pageSize = 50;

/**
 * @param {string} text
 * @param {string} keyword
 */
function marked(text, keyword) {
  const pieces = keyword ? text.split(keyword) : [text];
  return pieces.flatMap((piece, at) => (at > 0 ? [h("mark", {}, keyword), piece] : [piece]));
}

/**
 * All its fields. One that is a filter narrows the search, and a trace is followed through all apps.
 * @param {Log} log
 * @param {Search} search
 */
function logFacts({ fields, ...log }, search) {
  /** @type {(key: string, text: string) => import("../dom.js").Child} */
  const valueOf = (key, text) => {
    if (key === "logTime") return `${timestamp(log.logTime)} (${text})`;
    if (!filterKeys.includes(key)) return marked(text, search.keyword);
    const isTrace = key === "traceId";
    /** @type {Record<string, string | number>} */
    const wanted = isTrace
      ? { from: Math.max(log.logTime - hour, 0), to: log.logTime + hour }
      : { ...search, page: "" };
    const link = h("a", { href: addressOf("logs", { ...wanted, [key]: text }) }, text);
    return [link, isTrace && faint("  follows this trace through all apps")];
  };
  /** @type {[string, import("../dom.js").Child][]} */
  const pairs = [];
  for (const [key, value] of Object.entries(log)) {
    if (value !== null && value !== "") pairs.push([key, valueOf(key, textOf(value))]);
  }
  for (const [key, value] of Object.entries(fields ?? {}))
    pairs.push([key, marked(textOf(value), search.keyword)]);
  return h("div", { class: "pad" }, facts(pairs));
}

/**
 * @param {Log} log
 * @param {Search} search
 * @param {boolean} isOpen
 * @param {() => void} toggle
 */
function logRow(log, search, isOpen, toggle) {
  const { name, tone } = levels[log.level ?? 0] ?? levels[0];
  const rest = Object.entries(log.fields ?? {}).map(([key, value]) => `${key}=${textOf(value)}`);
  const text = (log.content ?? rest.join(" ")).slice(0, 400);
  const line = h(
    "button",
    { type: "button", class: tone, "aria-expanded": String(isOpen), onclick: toggle },
    h("span", { class: "mono faint" }, timestamp(log.logTime)),
    log.level === null ? h("span") : badge(tone, name === levels[0].name ? log.level : name),
    faint(log.appId, log.module && ` / ${log.module}`),
    h(
      "span",
      {},
      log.title && h("strong", {}, marked(log.title.slice(0, 200), search.keyword), " "),
      h("span", { class: "mono" }, marked(text, search.keyword)),
    ),
  );
  return h("div", { class: "log" }, line, isOpen && logFacts(log, search));
}

/**
 * @param {Answers["logs/histogram"]["steps"]} steps
 * @param {ReturnType<typeof spanOf>} span
 * @returns {import("../charts.js").Series[]}
 */
function bars(steps, { start, end, step }) {
  const counts = new Map(steps);
  const numbers = Array.from({ length: Math.ceil((end - start) / step) }, (_, at) => at);
  return levels
    .map(({ name, colour }, level) => ({
      label: name,
      colour,
      points: numbers.map((at) => ({
        x: start + (at + 0.5) * step,
        y: counts.get(at)?.[level] ?? 0,
      })),
    }))
    .filter(({ points }) => points.some(({ y }) => y > 0));
}

const noArchive = () =>
  empty(
    "This process has no archive",
    "Add these to a daemon's file, and reload. Records of any source can be archived.",
    "<source>\n  type alisa\n</source>\n\n<match **>\n  type archive\n  keep 7d\n</match>",
  );

/**
 * @param {Search} search
 * @param {boolean} hasLogs Whether the archive has any.
 */
function noLogs(search, hasLogs) {
  const sample = `curl -d '{"appId": "demo", "logs": [{"level": 2, "title": "hello"}]}' 127.0.0.1:8501/log/input`;
  if (!hasLogs)
    return empty(
      "The archive is empty",
      "With a source of the type alisa, this sends a log:",
      sample,
    );
  const always = addressOf("logs", {
    ...search,
    page: "",
    range: "",
    from: 0,
    to: Date.now() + hour,
  });
  return empty("No log matches", [
    "Take a filter away, or ",
    h("a", { href: always }, "search all times"),
    ".",
  ]);
}

/** @param {import("../visit.js").Visit} visit */
export function logs(visit) {
  const chart = makeChart("Logs over time, by level", visit.signal);
  const [title, hint, list] = [h("span"), faint(), h("div")];
  const results = card(title, hint, chart.element, list);
  results.classList.add("logs");
  results.hidden = true;
  const nothing = h("div", { class: "stack" });

  /** @param {Search} changes */
  function change(changes) {
    visit.remember({ ...visit.values, page: "", at: "", ...changes });
    void load();
    if (changes.page) results.scrollIntoView();
    else void loadLists();
  }
  const controls = logForm(visit.values, change);

  /**
   * @param {Answers["logs/page"]} page
   * @param {number} number
   * @param {number} end
   * @param {Set<Log>} opened
   */
  function showPage(page, number, end, opened = new Set()) {
    const last = Math.ceil(page.total / pageSize);
    /** @param {Log} log */
    const toggle = (log) => {
      if (!opened.delete(log)) opened.add(log);
      showPage(page, number, end, opened);
    };
    /** @type {(text: string, to: number) => HTMLElement} */
    const turn = (text, to) =>
      button(text, () => change({ page: String(to), at: String(end) }), {
        disabled: to < 1 || to > last,
      });
    show(
      list,
      h(
        "div",
        {},
        page.list.map((log) => logRow(log, visit.values, opened.has(log), () => toggle(log))),
      ),
      h(
        "div",
        { class: "log pad row spread" },
        turn("Newer", Math.min(number - 1, last)),
        faint(
          number > last
            ? `It has only ${countOf(last, "page")}`
            : `Page ${whole(number)} of ${whole(last)}`,
        ),
        turn("Older", number + 1),
      ),
    );
  }

  /** @type {Answers["logs/lists"] | undefined} */
  let known;
  /** @type {number | undefined} */
  let total;

  function showNothing() {
    results.hidden = !total;
    const advice =
      known?.has_archive === false
        ? noArchive()
        : noLogs(visit.values, known?.lists.appId.length !== 0);
    show(nothing, total === 0 && h("div", { class: "card" }, advice));
  }

  // The lists are of all times, so they may be slower than a search, or fail without it.
  const listProblem = h("div", { class: "stack" });
  const loadLists = visit.repeat(
    Infinity,
    async (signal) => {
      known = await ask("logs/lists", filtersOf(visit.values), signal);
      controls.showLists(visit.values, known.lists);
      controls.element.hidden = !known.has_archive;
      showNothing();
    },
    listProblem,
  );

  const load = visit.repeat(Infinity, async (signal) => {
    const search = visit.values;
    const span = spanOf(search, Date.now());
    const number = Math.max(Math.floor(Number(search.page)) || 1, 1);
    const question = {
      ...filtersOf(search),
      logTimeStart: Math.max(span.start, 0),
      logTimeEnd: span.end,
    };
    controls.showSearch(search);
    const [page, { steps }] = await Promise.all([
      ask("logs/page", { ...question, pageIndex: number, pageSize }, signal),
      ask("logs/histogram", { ...question, step: span.step }, signal),
    ]);
    total = page.total;
    showNothing();
    if (page.total === 0) return;
    show(title, countOf(page.total, "log"));
    show(
      hint,
      `A bar is ${span.step < 1000 ? `${span.step} ms` : duration(span.step)}. Click one to look closer.`,
    );
    chart.draw({
      series: bars(steps, span),
      span: [span.start, span.start + Math.ceil((span.end - span.start) / span.step) * span.step],
      isStacked: true,
      pick: (x) =>
        change({
          range: "",
          from: String(Math.round(x - span.step / 2)),
          to: String(Math.round(x + span.step / 2)),
        }),
    });
    showPage(page, number, span.end);
  });

  return [h("h1", {}, "Logs"), controls.element, visit.problem, nothing, results, listProblem];
}
