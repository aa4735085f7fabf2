// The keyboard.

import { byId } from "./dom.js";
import { unfoldFilters } from "./filter-bar.js";
import { dismissNotice, tell } from "./notice.js";
import { allMutants } from "./report.js";
import { change, state } from "./state.js";
import { BACK, FORWARD, MUTANT_WALK, SURVIVOR_WALK } from "./steps.js";
import { choose, step, stepToFile, toView } from "./steps.js";
import { toggleTheme } from "./theme.js";

const KEYS = new Map([
  ["n", () => step(SURVIVOR_WALK, FORWARD)],
  ["p", () => step(SURVIVOR_WALK, BACK)],
  ["j", () => step(MUTANT_WALK, FORWARD)],
  ["k", () => step(MUTANT_WALK, BACK)],
  ["]", () => stepToFile(FORWARD)],
  ["[", () => stepToFile(BACK)],
  ["1", () => change({ view: "overview" })],
  ["2", needingMutants(() => change(toView("source")))],
  ["3", needingMutants(() => change({ view: "mutants" }))],
  ["4", needingMutants(() => change({ view: "tests" }))],
  ["/", needingMutants(startSearch)],
  ["t", toggleTheme],
  ["?", showKeys],
]);

export function setUpKeys() {
  byId("show-keys").addEventListener("click", showKeys);
  addEventListener("keydown", handleKey);
}

function handleKey(event) {
  // Many keyboards need Alt or AltGr for a bracket.
  const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
  const isAltShortcut = event.altKey && !"[]".includes(event.key);
  if (isShortcut || isAltShortcut || byId("keys").open) {
    return;
  }
  // A menu keeps the focus after a choice, so the keys must work there too.
  const isTyping = event.target.matches("input");
  if (event.key === "Escape") {
    goBackOneLevel(event, isTyping);
  } else if (!isTyping && KEYS.has(event.key)) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
}

function goBackOneLevel(event, isTyping) {
  if (isTyping) {
    event.preventDefault();
    byId("main").focus({ preventScroll: true });
  } else if (state.view === "source" && state.mutant !== "") {
    choose(null);
  } else {
    dismissNotice();
  }
}

function needingMutants(action) {
  return allMutants.length > 0 ? action : () => tell("This report has no mutant.");
}

function startSearch() {
  if (byId("filters").hidden && byId("test-filters").hidden) {
    change({ view: "mutants" });
  }
  unfoldFilters(true);
  const input = byId(state.view === "tests" ? "test-search" : "search");
  input.focus();
  input.select();
}

function showKeys() {
  byId("keys").showModal();
}
