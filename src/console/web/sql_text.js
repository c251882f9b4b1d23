// SQL that is written into other texts, and names that are written into SQL.

/** @param {string} name Of a stream or a column. */
export const quoteName = (name) => `"${name.replaceAll('"', '""')}"`;

/**
 * For a POSIX shell.
 * @param {string} sql
 * @param {string} options Those that name the shared database.
 */
export function asCommand(sql, options) {
  const word = /["$`\\!]/.test(sql) ? `'${sql.replaceAll("'", "'\\''")}'` : `"${sql}"`;
  // One that starts with a comment would be taken for an option.
  return ["setsuna sql", options, word.replace(/^(.)-/, "$1 -")].filter(Boolean).join(" ");
}

/**
 * For a `<stream>` of a configuration.
 * @param {string} sql
 */
export function asRule(sql) {
  // In double quotes, `${NAME}` would be a variable. In SQL it can only stand in a text.
  const escaped = sql.replace(/["\\]/g, "\\$&").replaceAll("${", () => "$' || '{");
  const value = sql.includes("'") ? `"${escaped}"` : `'${sql}'`;
  return ["<rule my_rule>", `  query ${value}`, "  every 10s", "  on_change", "</rule>"].join("\n");
}

/**
 * Where the caret under a line of an error's message points in the query, or -1.
 * @param {string} sql
 * @param {string} message
 */
export function placeOfError(sql, message) {
  const [, line, indent] = /\n {2}(.*)\n {2}([ \t]*)\^$/.exec(message) ?? [];
  const start = line === undefined ? -1 : sql.indexOf(line);
  return start < 0 ? -1 : start + [...line].slice(0, indent.length).join("").length;
}
