// The frame: which page is shown, the theme, and the token.

import { ask, hasToken, keepToken } from "./api.js";
import { form, h, show } from "./dom.js";
import { logs } from "./pages/logs.js";
import { nodes } from "./pages/nodes.js";
import { overview } from "./pages/overview.js";
import { rollups } from "./pages/rollups.js";
import { rules } from "./pages/rules.js";
import { sql } from "./pages/sql.js";
import { streams } from "./pages/streams.js";
import { addressOf, Visit } from "./visit.js";
import { field, note } from "./widgets.js";

const pages = [
  { name: "overview", title: "Overview", open: overview },
  { name: "streams", title: "Streams", open: streams },
  { name: "sql", title: "SQL", open: sql },
  { name: "rules", title: "Rules", open: rules },
  { name: "rollups", title: "Rollups", open: rollups },
  { name: "logs", title: "Logs", open: logs },
  { name: "nodes", title: "Nodes", open: nodes },
];

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Visit | undefined} */
let visit;

function openPage() {
  const [, name, query] = /^(?:#\/?(\w*)\??)?(.*)/s.exec(location.hash) ?? [];
  const page = pages.find((each) => each.name === name) ?? pages[0];
  document.title = `${page.title} · setsuna`;
  show(
    part("pages"),
    pages.map((each) =>
      h("a", { href: addressOf(each.name), "aria-current": each === page && "page" }, each.title),
    ),
  );
  visit?.end();
  visit = new Visit(page.name, Object.fromEntries(new URLSearchParams(query)), {
    locked,
    reached,
    busy,
  });
  part("page").replaceChildren(...page.open(visit));
}

/** @param {boolean} isBusy */
function busy(isBusy) {
  part("page").ariaBusy = String(isBusy);
  const open = part("page").querySelector(".menu [aria-current]");
  if (isBusy || !(open instanceof HTMLElement) || document.activeElement !== part("page")) return;
  // The page has been made anew, as after a click in that list.
  open.parentElement?.scrollTo(0, open.offsetTop - open.parentElement.clientHeight / 2);
  open.focus({ preventScroll: true });
}

/** @param {boolean} isReached */
function reached(isReached) {
  part("trouble").hidden = isReached;
  show(part("trouble"), "setsuna does not answer. What is shown here may be out of date.");
}

function locked() {
  visit?.end();
  busy(false);
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const enter = () => {
    keepToken(token.value.trim());
    openPage();
  };
  part("page").replaceChildren(
    form(
      { class: "door card pad stack" },
      enter,
      h("h1", {}, "This console has a token"),
      h("p", { class: "faint" }, "It is the key token of <admin>, or the option --token."),
      hasToken() && note("bad", "That token is wrong."),
      field("Token", token),
      h("button", { class: "primary" }, "Open"),
    ),
  );
  token.focus();
}

const themeKey = "setsuna theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  const theme = localStorage.getItem(themeKey) ?? (systemIsDark.matches ? "dark" : "light");
  const other = theme === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  show(part("theme"), other === "dark" ? "Dark theme" : "Light theme");
  part("theme").onclick = () => {
    localStorage.setItem(themeKey, other);
    applyTheme();
  };
  dispatchEvent(new Event("themechange"));
}

applyTheme();
systemIsDark.addEventListener("change", applyTheme);
addEventListener("hashchange", () => {
  openPage();
  if (document.activeElement === document.body) part("page").focus({ preventScroll: true });
});
// Asking without the token would be reported as a refused request.
if (!hasToken() && (await ask("door")) === "locked") locked();
else openPage();
