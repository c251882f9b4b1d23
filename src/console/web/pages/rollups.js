// The tasks of this process's rollups, and their rows.

import { ask } from "../api.js";
import { form, h, show } from "../dom.js";
import { second } from "../format.js";
import { addressOf } from "../visit.js";
import {
  badge,
  button,
  card,
  counts,
  empty,
  faint,
  field,
  menu,
  offer,
  table,
  textOf,
  values,
} from "../widgets.js";

/** @typedef {import("../visit.js").Visit} Visit */

/** @param {Task} task */
const titleOf = (task) => task.name || task.saveAs;

/** @param {Task} task */
const stateOf = (task) => badge(task.state === "paused" ? "warn" : "good", task.state);

/**
 * @param {Visit} visit
 * @param {() => unknown} refresh
 */
function adder(visit, refresh) {
  const example = "select count(*), avg(value) from web group by host group time 1i";
  const sql = h("textarea", {
    rows: 2,
    required: true,
    spellcheck: "false",
    placeholder: example,
    "aria-label": "The task's SQL",
  });
  const name = h("input", { placeholder: "optional" });
  const rollup = h("select");
  const where = field("Rollup", rollup);
  const problem = h("div", { class: "stack" });
  const add = async () => {
    const { key } = await ask("task/add", {
      sql: sql.value,
      rollup: rollup.value,
      ...(name.value ? { name: name.value } : {}),
    });
    sql.value = name.value = "";
    visit.remember({ rollup: rollup.value, key });
    refresh();
  };
  const element = form(
    { class: "card pad stack", hidden: true },
    () => visit.attempt(add, problem),
    h("h2", {}, "New task"),
    sql,
    problem,
    h(
      "div",
      { class: "row ends" },
      field("Name", name),
      where,
      h("button", { class: "primary" }, "Add task"),
    ),
  );
  /** @param {string[]} names Of this process's rollups. */
  const update = (names) => {
    element.hidden = names.length === 0;
    where.hidden = names.length < 2;
    if (String(names) !== String([...rollup.options].map(({ value }) => value)))
      offer(
        rollup,
        names.map((each) => [each, each]),
        rollup.value,
      );
  };
  return { element, update };
}

/**
 * @param {Record<string, unknown>[]} rows
 * @param {boolean} inCluster
 */
function latestRows(rows, inCluster) {
  rows.sort(
    (a, b) =>
      Date.parse(String(b._time)) - Date.parse(String(a._time)) ||
      String(a._id).localeCompare(String(b._id)),
  );
  const all = [...new Set(rows.flatMap(Object.keys))];
  const names = [
    ...all.filter((name) => name === "_time"),
    ...all.filter((name) => !["_id", "_version", "_time"].includes(name)),
  ];
  const texts = rows.map((row) =>
    names.map((name) => ((row[name] ?? null) === null ? null : textOf(row[name]))),
  );
  return card(
    "Latest rows",
    faint(inCluster ? "Those that this node has merged and sent" : "As they stand, sent or not"),
    rows.length > 0
      ? values(names, texts)
      : empty("No row yet", "Send records to its table. It counts those that come from now on."),
  );
}

/**
 * @param {Task} task
 * @param {(action: "task/pause" | "task/start" | "task/remove") => unknown} change
 */
function taskCard(task, change) {
  const remove = () =>
    confirm(`Remove the task ${titleOf(task)}? It stops counting.`) && change("task/remove");
  const buttons = h(
    "span",
    { class: "row" },
    task.state === "paused"
      ? button("Resume", () => change("task/start"))
      : button("Pause", () => change("task/pause")),
    task.fixed ? faint("Only its configuration can remove it") : button("Remove", remove),
  );
  return card(
    [titleOf(task), " ", stateOf(task)],
    buttons,
    h("div", { class: "pad" }, h("pre", { class: "sample wrap" }, task.sql)),
  );
}

/** @param {Overview["rollup"]} all */
function totals(all) {
  return card(
    "Rollups of all processes",
    null,
    table(all, [
      { title: "Rollup", cell: ({ name }) => name },
      { title: "Process", cell: ({ pid }) => faint(pid) },
      counts("Tasks", "tasks"),
      counts("Groups", "groups"),
      counts("Records", "records"),
      counts("Late", "late", "warn"),
      counts("Failed", "failed", "warn"),
      counts("Rows sent", "rows"),
    ]),
  );
}

const noRollup = () =>
  empty(
    "This process has no rollup",
    "A rollup holds tasks, which total records by group and period. Add one to the file, and reload.",
    "<rollup>\n</rollup>",
  );

/** @param {Visit} visit */
export function rollups(visit) {
  const [body, refusal, rest] = [0, 1, 2].map(() => h("div", { class: "stack" }));
  const add = adder(visit, () => refresh());

  /**
   * @param {Task[]} tasks
   * @param {boolean} inCluster
   * @param {AbortSignal} signal
   */
  async function tasksView(tasks, inCluster, signal) {
    const open =
      tasks.find(({ key, rollup }) => key === visit.values.key && rollup === visit.values.rollup) ??
      tasks[0];
    const which = { rollup: open.rollup, key: open.key };
    const { rows } = await ask("task/rows", which, signal);
    const items = tasks.map((task) => ({
      address: addressOf("rollups", { rollup: task.rollup, key: task.key }),
      isOpen: task === open,
      title: titleOf(task),
      aside: stateOf(task),
      detail: task.sql,
    }));
    const head = taskCard(open, (action) =>
      visit.attempt(() => ask(action, which).then(refresh), refusal),
    );
    return h(
      "div",
      { class: "split" },
      menu("Tasks", items),
      h("div", { class: "stack" }, head, latestRows(rows, inCluster)),
    );
  }

  const refresh = visit.repeat(2 * second, async (signal) => {
    const [now, { tasks }] = await Promise.all([
      ask("overview", {}, signal),
      ask("task/list", {}, signal),
    ]);
    const own = now.rollup.filter(({ pid }) => pid === now.processes[0].pid);
    const nothing =
      own.length === 0
        ? noRollup()
        : empty("There is no task", "Write one above. It counts from then on.");
    add.update(own.map(({ name }) => name));
    show(
      body,
      tasks.length > 0
        ? await tasksView(tasks, now.cluster !== undefined, signal)
        : h("div", { class: "card" }, nothing),
    );
    show(rest, now.rollup.length > 0 && totals(now.rollup));
  });

  return [h("h1", {}, "Rollups"), visit.problem, add.element, refusal, body, rest];
}
