// Asks the process that serves these pages.

/** The process has answered, and says no. */
export class Refusal extends Error {}

/** The token is missing or wrong. */
export class Locked extends Error {}

const tokenKey = "setsuna token";

export const hasToken = () => sessionStorage.getItem(tokenKey) !== null;

/** @param {string} token It is kept while the tab is open. */
export const keepToken = (token) => sessionStorage.setItem(tokenKey, token);

/** @returns {Record<string, string>} */
function credentials() {
  const bytes = new TextEncoder().encode(sessionStorage.getItem(tokenKey) ?? "");
  return hasToken() ? { Authorization: `Bearer ${String.fromCharCode(...bytes)}` } : {};
}

/**
 * An id of 19 digits would be rounded. JSON.stringify writes what this gives as it came.
 * @param {string} _
 * @param {unknown} value
 * @param {{source: string}} [context]
 */
function keepDigits(_, value, context) {
  const isRounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isRounded && context ? JSON.rawJSON(context.source) : value;
}

/**
 * @template {keyof Answers} Action
 * @param {Action} action
 * @param {Record<string, string | number>} parameters
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[Action]>}
 */
export async function ask(action, parameters = {}, signal = undefined) {
  const pairs = Object.entries(parameters).map(([name, value]) => [name, String(value)]);
  const reply = await fetch(`console/${action}`, {
    ...(pairs.length > 0 ? { method: "POST", body: new URLSearchParams(pairs) } : {}),
    headers: credentials(),
    signal,
  });
  if (reply.status === 401) throw new Locked();
  if (!reply.ok) throw new Refusal(await reply.text());
  const answer = JSON.parse(await reply.text(), keepDigits);
  if (answer?.status === "error") throw new Refusal(answer.message);
  return answer;
}
