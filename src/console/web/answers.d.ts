// What the process answers under /console/. Times are epoch milliseconds.

interface Answers {
  door: "open" | "locked";
  overview: Overview;
  /** Null until another process has written it. */
  rule: (Dossier & { rule: RuleDossier }) | null;
  streams: { streams: StreamSummary[]; options: string; is_shared: boolean };
  /** The start of each step, and its average, least and most. */
  series: number[][];
  /** The one that answers is first. */
  nodes: NodeSummary[];
  sql: Result;
  csv: string;
  "task/list": { tasks: Task[] };
  "task/add": { key: string };
  "task/pause": object;
  "task/start": object;
  "task/remove": object;
  "task/rows": { rows: Record<string, unknown>[] };
  "logs/page": { total: number; list: Log[] };
  /** The number of each step that has any, and its counts by level. */
  "logs/histogram": { steps: [number, number[]][] };
  "logs/lists": { has_archive: boolean; lists: Record<string, string[]> };
}

type Part<Measure extends string> = { pid: number; name: string } & Record<Measure, number>;

type RuleCounts = { condition: string } & Part<
  | "seen"
  | "passed_triggers"
  | "passed_queries"
  | "failed_queries"
  | "events"
  | "suppressed"
  | "firing"
  | "actions_succeeded"
  | "actions_failed"
  | "actions_timed_out"
>;

type Sample = { time: number } & Partial<Record<string, number>>;

interface Overview {
  time: number;
  is_stalled: boolean;
  /** The one that answers is first. */
  processes: { pid: number; started: number; dossier: Dossier | null }[];
  input: Part<"accepted" | "skipped" | "rejected">[];
  stream: Part<"records" | "rows" | "bytes">[];
  rule: RuleCounts[];
  rollup: Part<"records" | "late" | "failed" | "rows" | "tasks" | "groups">[];
  routing: Part<"dropped" | "failed" | "looped" | "unused">[];
  output: Part<"sent" | "set_aside" | "dropped" | "retries" | "failing" | "waiting_bytes">[];
  cluster?: { redis: string; problem: string; shares_stored: number };
  history?: Sample[];
}

interface NodeSummary {
  id: string;
  host: string;
  started: number;
  silence: number;
  records: number;
  admin: string | null;
  workers: { address: string; udpPort: string; httpPort: string }[];
}

interface Dossier {
  time: number;
  memory: number;
  reports: { time: number; count: number; text: string }[];
}

interface RuleDossier {
  stream: string;
  settings: { key: string; value: string }[];
  fits: boolean;
  missing_columns: string[];
  queries: { text: string; plan: string; is_ready: boolean; rows_read: number }[];
  keys: { total: number; first: KeyState[] };
  events: PastEvent[];
}

interface KeyState {
  key: string;
  phase: "firing" | "pending" | "cooling" | "quiet";
  until: number | null;
  suppressed: number;
}

interface PastEvent {
  time: number;
  state: "match" | "firing" | "resolved";
  suppressed: number;
  key: string;
  cause: string;
  record: string;
  rows: string;
  outcomes: { action: string; state: "waiting" | "succeeded" | "failed"; cause: string }[];
}

interface StreamSummary {
  name: string;
  length: number;
  rows: number;
  bytes: number;
  columns: string[];
}

interface Result {
  columns: string[];
  rows: (string | null)[][];
  warnings: string[];
  has_more: boolean;
}

interface Task {
  key: string;
  name: string;
  sql: string;
  saveAs: string;
  rollup: string;
  state: "running" | "paused";
  fixed: boolean;
}

type Log = {
  id: string;
  appId: string;
  level: number | null;
  logTime: number;
  fields?: Record<string, unknown>;
} & Record<"host" | "traceId" | "module" | "title" | "content", string | null>;

/** chart.min.js defines it. */
declare const Chart: typeof import("chart.js").Chart;

interface JSON {
  rawJSON(text: string): object;
}
