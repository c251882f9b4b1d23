// Why a rule has fired, or has not.

import { ask } from "../api.js";
import { h, show } from "../dom.js";
import { clock, countOf, second, whole } from "../format.js";
import { addressOf } from "../visit.js";
import { badge, card, counts, empty, facts, faint, menu, note, table } from "../widgets.js";

/** @typedef {import("../widgets.js").Tone} Tone */

/** @type {Record<string, Tone>} */
const tones = {
  firing: "bad",
  failed: "bad",
  pending: "warn",
  waiting: "warn",
  match: "info",
  resolved: "good",
  succeeded: "good",
};

/** @param {string} state */
const stateBadge = (state) => badge(tones[state] ?? "", state);

/**
 * @param {RuleDossier} dossier
 * @param {string} key
 */
const setting = (dossier, key) => dossier.settings.find((each) => each.key === key)?.value;

/**
 * In a sentence: the first stage that nothing has passed, or what the rule is doing.
 * @param {RuleCounts} rule
 * @param {RuleDossier} dossier
 * @returns {[Tone, string]}
 */
function diagnose(rule, dossier) {
  const [every, absent] = [setting(dossier, "every"), setting(dossier, "absent")];
  const last = dossier.events.at(0);
  if (!dossier.fits)
    return [
      "bad",
      "It does not fit its stream's columns, and does not run. The overview's reports say why.",
    ];
  // The dossier of another process is a little older than its counters.
  if (dossier.keys.first.at(0)?.phase === "firing")
    return ["bad", `It is firing for ${countOf(Math.max(rule.firing, 1), "key")}.`];
  if (dossier.keys.first.some(({ phase }) => phase === "pending"))
    return ["warn", `Its condition holds, but not yet for ${setting(dossier, "for")}.`];
  const mishap = last?.outcomes.find(({ state, cause }) => state === "failed" || cause);
  if (last && mishap)
    return [
      "warn",
      `Its last event was at ${clock(last.time)}, and its ${mishap.action} has not worked: ${mishap.cause}.`,
    ];
  if (last) return ["good", `It is quiet. Its last event was at ${clock(last.time)}.`];
  if (absent) return ["good", `It has not fired, as no key has been silent for ${absent}.`];
  if (rule.failed_queries > 0)
    return [
      "bad",
      "It has not fired, and its queries have failed. The overview's reports say why.",
    ];
  if (dossier.queries.some((query) => !query.is_ready))
    return ["warn", "It has not fired: a query reads a stream that has had no record yet."];
  if (every && rule.passed_queries === 0)
    return ["", `It has not fired: its query, asked every ${every}, has had no row.`];
  if (!every && rule.seen === 0)
    return [
      "",
      `It has not fired: no record of stream ${dossier.stream} has ${setting(dossier, "where") ? "passed its where" : "come yet"}.`,
    ];
  if (!every && rule.passed_triggers === 0)
    return ["", `It has not fired: none of ${countOf(rule.seen, "record")} passed its triggers.`];
  if (rule.passed_queries === 0)
    return [
      "",
      `It has not fired: its queries held for none of ${countOf(rule.passed_triggers, "record")}.`,
    ];
  return [
    "",
    "It has not fired: its condition has held, but not for long enough, or only in a cooldown.",
  ];
}

/**
 * @param {RuleCounts} rule
 * @param {RuleDossier} dossier
 */
function stages(rule, dossier) {
  const byRecords = !setting(dossier, "every");
  /** @type {[string, number, boolean][]} */
  const all = [
    ["Records seen", rule.seen, byRecords],
    ["Passed the triggers", rule.passed_triggers, byRecords],
    [byRecords ? "Passed the queries" : "Rows of its query", rule.passed_queries, true],
    ["Queries that failed", rule.failed_queries, rule.failed_queries > 0],
    ["Held back by the cooldown", rule.suppressed, setting(dossier, "cooldown") !== undefined],
    ["Events", rule.events, true],
    ["Actions that succeeded", rule.actions_succeeded, true],
    ["Actions that failed", rule.actions_failed + rule.actions_timed_out, true],
  ];
  const shown = all.filter(([, , applies]) => applies);
  // On a logarithmic scale, as a rule mostly keeps a few records out of millions.
  const max = Math.log1p(Math.max(...shown.map(([, count]) => count), 1));
  const rows = shown.map(([title, count]) => [
    faint(title),
    h("progress", { max, value: Math.log1p(count), "aria-hidden": "true" }),
    h("span", { class: "number" }, whole(count)),
  ]);
  return card(
    "Stages",
    faint("Since it started, on a logarithmic scale"),
    h("div", { class: "pad funnel" }, rows),
  );
}

/** @param {RuleDossier} dossier */
function definition({ stream, settings, queries }) {
  /** @type {[string, import("../dom.js").Child][]} */
  const pairs = [["stream", h("a", { href: addressOf("streams", { name: stream }) }, stream)]];
  for (const { key, value } of settings) pairs.push([key, value]);
  for (const { text } of queries) pairs.push(["query", text]);
  return card("Definition", null, h("div", { class: "pad" }, facts(pairs)));
}

/** @param {RuleDossier["keys"]} keys */
function keyStates({ first, total }) {
  /** @param {KeyState} state */
  const outlook = ({ phase, until }) =>
    until && `${phase === "pending" ? "fires at" : "cooldown ends at"} ${clock(until)}`;
  return card(
    "Keys",
    faint(first.length < total ? `${whole(first.length)} of ${whole(total)}` : whole(total)),
    total === 0
      ? empty(
          "No key has a state",
          "One is listed while it is watched, waits, fires or cools down.",
        )
      : table(first, [
          { title: "Key", cell: ({ key }) => key.slice(0, 200) || faint("(the only one)") },
          { title: "State", cell: ({ phase }) => stateBadge(phase) },
          { title: "", kind: "prose", cell: (state) => faint(outlook(state)) },
          counts("Held back", "suppressed"),
        ]),
  );
}

/** @param {PastEvent[]} events */
function recentEvents(events) {
  /** @param {PastEvent} event */
  const outcomes = (event) =>
    event.outcomes.length === 0
      ? faint("routed")
      : event.outcomes.map(({ action, state, cause }) =>
          h("div", {}, stateBadge(state), ` ${action}`, h("div", { class: "faint" }, cause)),
        );
  /** @param {PastEvent} event */
  const cause = (event) => [
    event.cause && h("div", {}, event.cause),
    event.rows && h("div", { class: "mono" }, event.rows),
    h("div", { class: "mono faint" }, event.record),
  ];
  return card(
    "Recent events",
    null,
    events.length === 0
      ? empty("No event yet", "The stages show how far records come.")
      : table(events, [
          { title: "Time", cell: ({ time }) => clock(time) },
          { title: "State", cell: ({ state }) => stateBadge(state) },
          { title: "Key", cell: ({ key }) => key.slice(0, 200) },
          { title: "Why", kind: "prose", cell: cause },
          { title: "Actions", cell: outcomes },
        ]),
  );
}

/** @param {RuleDossier["queries"]} queries */
function plans(queries) {
  const each = queries.map(({ text, plan, rows_read }) =>
    h(
      "pre",
      { class: "sample wrap" },
      text,
      faint(`\n${plan}\n  rows read so far: ${whole(rows_read)}`),
    ),
  );
  const none = faint("It has no query, so each record costs the same, whatever the window.");
  return card(
    "Plan and cost",
    null,
    h("div", { class: "pad stack" }, each.length > 0 ? each : none),
  );
}

/**
 * @param {RuleCounts} rule
 * @param {RuleDossier} dossier
 */
function details(rule, dossier) {
  const [tone, sentence] = diagnose(rule, dossier);
  const missing = dossier.missing_columns.join(", ");
  return [
    note(
      tone,
      h("strong", {}, `${rule.name}:`),
      ` ${sentence}`,
      missing && ` No record has had ${missing}, which counts as NULL.`,
    ),
    h("div", { class: "columns" }, stages(rule, dossier), definition(dossier)),
    keyStates(dossier.keys),
    recentEvents(dossier.events),
    plans(dossier.queries),
  ];
}

/**
 * @param {Overview} now
 * @param {RuleCounts} open
 */
function ruleMenu(now, open) {
  const items = now.rule.map((rule) => ({
    address: addressOf("rules", { pid: rule.pid, name: rule.name }),
    isOpen: rule === open,
    title: rule.name,
    aside:
      rule.firing > 0
        ? badge("bad", `${whole(rule.firing)} firing`)
        : faint(countOf(rule.events, "event")),
    detail:
      (rule.pid === now.processes[0].pid ? "" : `process ${rule.pid} · `) +
      (rule.condition || "every record"),
  }));
  return menu("Rules", items);
}

const noRules = () =>
  empty(
    "There is no rule",
    "Add one to a <stream> in a daemon's file, and reload. The SQL page can write one from a query.",
    "<rule errors>\n  trigger status >= 500\n  per host\n  cooldown 5m\n</rule>",
  );

/** @param {import("../visit.js").Visit} visit */
export function rules(visit) {
  const body = h("div", { class: "stack" });
  visit.repeat(second, async (signal) => {
    const now = await ask("overview", {}, signal);
    // A link outlasts a restart, which changes the process.
    const named = now.rule.filter(({ name }) => name === visit.values.name);
    const open =
      named.find(({ pid }) => String(pid) === visit.values.pid) ?? named.at(0) ?? now.rule.at(0);
    if (!open) return show(body, h("div", { class: "card" }, noRules()));
    if (body.childElementCount === 0) show(body, h("div", { class: "split" }, ruleMenu(now, open)));
    const dossier = await ask("rule", { pid: open.pid, name: open.name }, signal);
    const rest = dossier
      ? details(open, dossier.rule)
      : note("", `Waiting for process ${open.pid} to tell about it.`);
    show(
      body,
      h("div", { class: "split" }, ruleMenu(now, open), h("div", { class: "stack" }, rest)),
    );
  });
  return [h("h1", {}, "Rules"), visit.problem, body];
}
