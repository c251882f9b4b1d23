// Whether all is well.

import { ask } from "../api.js";
import { makeChart } from "../charts.js";
import { h, show } from "../dom.js";
import { clock, compact, countOf, duration, minute, second, size, whole } from "../format.js";
import { addressOf } from "../visit.js";
import { badge, card, counts, empty, faint, note, table } from "../widgets.js";

const longestHistory = 30 * minute;
const answerTime = 10 * second;

/**
 * @param {number[]} numbers
 */
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/**
 * @param {Sample[]} history
 * @param {string} measure
 * @param {number} span
 */
function lately(history, measure, span) {
  const samples = history.filter(({ time }) => time > history[history.length - 1].time - span);
  return sum(samples.map((sample) => sample[measure] ?? 0)) / Math.max(samples.length, 1);
}

const worries = Object.entries({
  "input.rejected": "Records have been rejected",
  "routing.failed": "A filter has failed on records",
  "routing.looped": "Records have gone round in a loop",
  "rule.failed_queries": "Queries of rules have failed",
  "rule.actions_failed": "Actions have failed",
  "rule.actions_timed_out": "Scripts have run out of time",
  "rollup.late": "Records have come too late for a rollup",
  "rollup.failed": "A rollup could not count records",
  "output.set_aside": "A destination has refused records",
  "output.dropped": "A full buffer has dropped records",
});

/**
 * @param {Overview} now
 * @param {Sample[]} history
 * @param {boolean} isSettled Other processes have had time to answer.
 */
function verdict(now, history, isSettled) {
  const firing = now.rule.filter((rule) => rule.firing > 0);
  const failing = now.output.filter((output) => output.failing > 0);
  const items = [
    ...(now.is_stalled ? ["The engine is held up, as by a slow action or a blocked output."] : []),
    ...(now.cluster?.problem ? [`${now.cluster.redis}: ${now.cluster.problem}.`] : []),
    ...now.processes
      .filter(({ dossier, started }) => isSettled && !dossier && started < now.time - answerTime)
      .map(({ pid }) => `Process ${pid} does not answer. It may be stopped or held up.`),
    ...firing.map(({ pid, name, firing: keys }) => [
      h("a", { href: addressOf("rules", { pid, name }) }, name),
      ` is firing for ${countOf(keys, "key")}.`,
    ]),
    ...failing.map((each) => `${each.name} is failing, with ${size(each.waiting_bytes)} waiting.`),
    ...worries
      .filter(([measure]) => lately(history, measure, minute) > 0)
      .map(([, text]) => `${text} in the last minute. The reports say why.`),
  ];
  if (items.length === 0)
    return note("good", h("strong", {}, "All is well."), " Nothing is firing or failing.");
  const list = items.map((item) => h("li", {}, item));
  const tone =
    now.is_stalled || now.cluster?.problem || firing.length + failing.length > 0 ? "bad" : "warn";
  return note(tone, h("strong", {}, "This needs a look"), h("ul", {}, list));
}

/**
 * @param {Overview} now
 * @param {Sample[]} history
 */
function tiles(now, history) {
  /** @type {(title: string, value: string, tone?: string | false) => HTMLElement} */
  const tile = (title, value, tone) =>
    h("div", { class: `card pad tile ${tone || ""}` }, faint(title), h("b", {}, value));
  const rejected = sum(now.input.map((input) => input.rejected));
  const firing = sum(now.rule.map((rule) => rule.firing));
  const isFailing = now.output.some((output) => output.failing > 0);
  return [
    tile("Records a second", compact(lately(history, "input.accepted", 6 * second))),
    tile("Rejected", whole(rejected), lately(history, "input.rejected", minute) > 0 && "warn"),
    tile("Keys firing", whole(firing), firing > 0 && "bad"),
    tile("Backlog", size(sum(now.output.map((each) => each.waiting_bytes))), isFailing && "bad"),
    tile("Rows in windows", compact(sum(now.stream.map((stream) => stream.rows)))),
    tile("Memory", size(sum(now.processes.map(({ dossier }) => dossier?.memory ?? 0)))),
  ];
}

/** @type {import("../widgets.js").Column<{pid: number}>} */
const process = { title: "Process", cell: ({ pid }) => faint(pid) };

/** @param {Overview} now */
function reports(now) {
  const rows = now.processes
    .flatMap(({ pid, dossier }) => (dossier?.reports ?? []).map((report) => ({ pid, ...report })))
    .sort((a, b) => b.time - a.time);
  return card(
    "Reports",
    faint("Rejects and faults, with the last of each kind"),
    rows.length === 0
      ? empty("Nothing has been reported", "A rejected record would be shown here, with the cause.")
      : table(rows, [
          { title: "Last", cell: ({ time }) => clock(time) },
          process,
          counts("Times", "count"),
          { title: "", kind: "prose", cell: ({ text }) => h("pre", { class: "wrap" }, text) },
        ]),
  );
}

/** @param {Overview} now */
function inputs(now) {
  return card(
    "Inputs",
    null,
    table(now.input, [
      { title: "Input", cell: ({ name }) => name },
      process,
      counts("Accepted", "accepted"),
      counts("Skipped", "skipped"),
      counts("Rejected", "rejected", "warn"),
    ]),
  );
}

/** @param {Overview} now */
function outputs(now) {
  /** @param {{failing: number}} output */
  const state = ({ failing }) => (failing ? badge("bad", "failing") : badge("good", "ok"));
  return card(
    "Outputs",
    null,
    now.output.length === 0
      ? empty("No outputs", "A <match> in a daemon's file sends records on, through a buffer.")
      : table(now.output, [
          { title: "Output", kind: "prose", cell: ({ name }) => name },
          { title: "State", cell: state },
          { title: "Waiting", kind: "number", cell: (output) => size(output.waiting_bytes) },
          counts("Sent", "sent"),
          counts("Refused", "set_aside", "warn"),
          counts("Dropped", "dropped", "warn"),
        ]),
  );
}

/** @param {Overview} now */
function processes(now) {
  const rows = now.processes.map((each) => {
    const daemon = now.routing.find(({ pid }) => pid === each.pid);
    const stream = now.stream.find(({ pid }) => pid === each.pid);
    const name = daemon?.name ?? (stream ? `one-liner, stream ${stream.name}` : "one-liner");
    return { dropped: 0, failed: 0, unused: 0, ...daemon, ...each, name };
  });
  return card(
    "Processes",
    null,
    table(rows, [
      { title: "Process", cell: (row) => [row.pid, " ", row === rows[0] && badge("info", "this")] },
      { title: "Runs", kind: "prose", cell: ({ name }) => name },
      { title: "Up for", kind: "number", cell: ({ started }) => duration(now.time - started) },
      { title: "Memory", kind: "number", cell: ({ dossier }) => dossier && size(dossier.memory) },
      counts("Filtered out", "dropped"),
      counts("Failed in filters", "failed", "warn"),
      counts("Used by nothing", "unused", "warn"),
    ]),
  );
}

/** @type {{title: string, format?: typeof size, lines: [string, string, number][]}[]} */
const plots = [
  {
    title: "Records a second",
    lines: [
      ["accepted", "input.accepted", 1],
      ["sent", "output.sent", 2],
      ["rejected", "input.rejected", 4],
    ],
  },
  {
    title: "Alerts",
    lines: [
      ["keys firing", "rule.firing", 4],
      ["events a second", "rule.events", 3],
    ],
  },
  {
    title: "Memory and backlog",
    format: size,
    lines: [
      ["this process", "memory", 1],
      ["windows", "stream.bytes", 2],
      ["backlog", "output.waiting_bytes", 3],
    ],
  },
];

/** @param {import("../visit.js").Visit} visit */
export function overview(visit) {
  const top = h("div", { class: "stack" });
  const rest = h("div", { class: "stack" });
  const charts = plots.map(({ title }) => makeChart(title, visit.signal));
  /** @type {Sample[]} */
  let history = [];
  let askingSince = Date.now();
  document.addEventListener("visibilitychange", () => (askingSince = Date.now()), {
    signal: visit.signal,
  });

  visit.repeat(2 * second, async (signal) => {
    const now = await ask("overview", { since: history.at(-1)?.time ?? 0 }, signal);
    history = [...history, ...(now.history ?? [])].filter(
      // The server's clock may have been set back.
      (s) => s.time > now.time - longestHistory && s.time < now.time + second,
    );
    show(
      top,
      verdict(now, history, Date.now() - askingSince > answerTime),
      h("div", { class: "tiles" }, tiles(now, history)),
    );
    show(
      rest,
      reports(now),
      h("div", { class: "columns wide" }, inputs(now), outputs(now)),
      processes(now),
    );
    const end = history.at(-1)?.time ?? now.time;
    plots.forEach(({ format, lines }, index) =>
      charts[index].draw({
        format,
        span: [Math.min(history.at(0)?.time ?? end, end - minute), end],
        series: lines.map(([label, measure, colour]) => ({
          label,
          colour,
          points: history.map((sample) => ({ x: sample.time, y: sample[measure] ?? 0 })),
        })),
      }),
    );
  });

  const cards = plots.map(({ title }, index) => card(title, null, charts[index].element));
  return [h("h1", {}, "Overview"), visit.problem, top, h("div", { class: "columns" }, cards), rest];
}
