// The daemons that share a Redis.

import { ask } from "../api.js";
import { h, show } from "../dom.js";
import { countOf, duration, second } from "../format.js";
import { badge, card, counts, empty, faint, note, table } from "../widgets.js";

/** @param {NodeSummary} node */
function state({ silence }) {
  return silence > 3 * second
    ? badge("warn", `silent for ${duration(silence)}`)
    : badge("good", "up");
}

/** @param {NodeSummary} node */
function workers(node) {
  return node.workers.map(({ address, httpPort, udpPort }) =>
    h("div", {}, `${address}, HTTP ${httpPort}, UDP ${udpPort}`),
  );
}

/**
 * @param {NodeSummary[]} all
 * @param {number} now
 */
function list(all, now) {
  return table(all, [
    {
      title: "Node",
      cell: (node) => [
        node.host,
        " ",
        faint(node.id.slice(0, 6)),
        " ",
        node === all[0] && badge("info", "this"),
      ],
    },
    { title: "State", cell: state },
    {
      title: "Console",
      cell: ({ admin }) => admin && h("a", { href: `http://${admin}/#/nodes` }, admin),
    },
    { title: "Takes AlisaLog's batches at", cell: workers },
    { title: "Up for", kind: "number", cell: ({ started }) => duration(now - started) },
    counts("Records", "records"),
  ]);
}

/** @param {Overview["cluster"]} cluster */
function connection(cluster) {
  if (!cluster) {
    const advice =
      "Daemons with this block share their rollups' totals and tasks. Add it to the file, and restart.";
    return h(
      "div",
      { class: "card" },
      empty(
        "This process is in no cluster",
        advice,
        "<cluster>\n  redis redis://cache.example:6379/0\n</cluster>",
      ),
    );
  }
  const title = h("strong", {}, `${cluster.redis}:`);
  return cluster.problem
    ? note(
        "bad",
        title,
        ` ${cluster.problem}. Records are still counted here, and their rows follow when it is back.`,
      )
    : note(
        "good",
        title,
        ` connected. This node has stored ${countOf(cluster.shares_stored, "share")}.`,
      );
}

/** @param {import("../visit.js").Visit} visit */
export function nodes(visit) {
  const body = h("div", { class: "stack" });
  visit.repeat(second, async (signal) => {
    const [now, all] = await Promise.all([ask("overview", {}, signal), ask("nodes", {}, signal)]);
    const hint = now.cluster && faint("One drops out after 10 s of silence");
    show(
      body,
      connection(now.cluster),
      card(countOf(all.length, "node"), hint, list(all, now.time)),
    );
  });
  return [h("h1", {}, "Nodes"), visit.problem, body];
}
