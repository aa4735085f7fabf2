// Starts the page, shows the view that the state names, and handles the keys.

import { closeDetails } from "./details.js";
import { byId, fill } from "./dom.js";
import { setUpFilterBar, updateFilterBar } from "./filters.js";
import { mutantList, testList } from "./lists.js";
import { overview } from "./overview.js";
import { allMutants, report, scoreOf, tally } from "./report.js";
import { SourceView } from "./source.js";
import { addressOf, change, state, watchState } from "./state.js";
import { BACK, FORWARD, stepToFile, stepToMutant, stepToSurvivor } from "./steps.js";
import { setUpTheme, toggleTheme } from "./theme.js";

const MAX_NAMED_PACKAGES = 2;

/** The views that are made anew on each change. The source keeps what has not changed. */
const PLAIN_VIEWS = new Map([
  ["overview", overview],
  ["mutants", mutantList],
  ["tests", testList],
]);

const KEYS = new Map([
  ["n", () => stepToSurvivor(FORWARD)],
  ["p", () => stepToSurvivor(BACK)],
  ["j", () => stepToMutant(FORWARD)],
  ["k", () => stepToMutant(BACK)],
  ["]", () => stepToFile(FORWARD)],
  ["[", () => stepToFile(BACK)],
  ["1", () => change({ view: "overview" })],
  ["2", () => change({ view: "source" })],
  ["3", () => change({ view: "mutants" })],
  ["4", () => change({ view: "tests" })],
  ["/", startSearch],
  ["t", toggleTheme],
  ["?", showKeys],
]);

let shownView = null;
let sourceView = null;

function showView() {
  const exists = state.view === "source" || PLAIN_VIEWS.has(state.view);
  const view = exists && allMutants.length > 0 ? state.view : "overview";
  for (const link of byId("views").children) {
    link.href = addressOf({ view: link.dataset.view });
    link.setAttribute("aria-current", link.dataset.view === view ? "page" : "false");
  }
  byId("filters").hidden = view !== "source" && view !== "mutants";
  updateFilterBar();
  measureHeader();

  if (view === "source") {
    if (!sourceView) {
      sourceView = new SourceView();
      fill(byId("main"), sourceView.node);
    }
    sourceView.update();
  } else {
    sourceView?.close();
    sourceView = null;
    fill(byId("main"), PLAIN_VIEWS.get(view)());
    scrollTo(0, 0);
  }
  // The link or button that led here may be gone.
  if (shownView !== null && (view !== shownView || document.activeElement === document.body)) {
    byId("main").focus({ preventScroll: true });
  }
  shownView = view;
}

/** The styles need the height of the header, which wraps, to keep the panes below it. */
function measureHeader() {
  document.documentElement.style.setProperty("--header-height", `${byId("top").offsetHeight}px`);
}

function handleKey(event) {
  // Many keyboards need Alt or AltGr for a bracket.
  const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
  const isAltShortcut = event.altKey && !"[]".includes(event.key);
  if (isShortcut || isAltShortcut || byId("keys").open) {
    return;
  }
  const isTyping = event.target.matches("input, select");
  if (event.key === "Escape" && isTyping) {
    event.preventDefault();
    byId("main").focus({ preventScroll: true });
  } else if (event.key === "Escape" && sourceView) {
    closeDetails();
  } else if (!isTyping && KEYS.has(event.key)) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
}

function startSearch() {
  if (byId("filters").hidden) {
    change({ view: "mutants" });
  }
  byId("search").focus();
  byId("search").select();
}

function showKeys() {
  byId("keys").showModal();
}

function projectName() {
  const named = report.packages.slice(0, MAX_NAMED_PACKAGES).join(", ");
  const others = report.packages.length - MAX_NAMED_PACKAGES;
  return others > 0 ? `${named} and ${others} more` : named;
}

document.title = `${projectName() || "Report"}: ${scoreOf(tally(allMutants))} · Mantic`;
fill(byId("project"), projectName());
byId("top").hidden = false;
byId("views").hidden = allMutants.length === 0;
byId("show-keys").addEventListener("click", showKeys);
addEventListener("keydown", handleKey);
addEventListener("resize", measureHeader);
setUpTheme();
setUpFilterBar();
watchState(showView);
