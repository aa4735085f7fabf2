// The bars that set the filters: one for mutants, and one for tests.

import { byId, count, element, fill, numeral } from "./dom.js";
import { ROLES, activeFilters, changeFilters, chosenVerdicts } from "./filters.js";
import { clearFilters, filtered } from "./filters.js";
import { IMPLICIT_ORACLES, ORACLES, VERDICTS, allMutants, report, tally } from "./report.js";
import { NO_TEST_FILTERS, change, endSeries, state } from "./state.js";
import { shape } from "./widgets.js";

const BARS = { source: "filters", mutants: "filters", tests: "test-filters" };

/** The filters that only a link sets, and what to call them. */
const LINKED_FILTERS = {
  test: () => [state.test, ROLES.get(state.role)?.label].filter(Boolean).join(": "),
  suggested: () => "has a suggestion",
  unfinished: () => "still open",
};

/** The values in each menu, by the name of its filter. */
export const MENUS = {
  package: report.packages,
  path: report.files.map((file) => file.path),
  operator: [...new Set(allMutants.map((mutant) => mutant.operator))].sort(),
  oracle: oraclesInUse(),
};

const verdictButtons = new Map();

function oraclesInUse() {
  const used = new Set(allMutants.map((mutant) => mutant.oracle));
  const kinds = ORACLES.filter((kind) => used.has(kind));
  return IMPLICIT_ORACLES.some((kind) => used.has(kind)) ? [...kinds, "implicit"] : kinds;
}

export function setUpFilterBars() {
  const counts = tally(allMutants);
  for (const verdict of VERDICTS.filter((verdict) => counts[verdict] > 0)) {
    const attributes = { type: "button", click: () => toggleVerdict(verdict) };
    verdictButtons.set(verdict, element(`button.chip.${verdict}`, attributes));
  }
  byId("verdict-filter").prepend(...verdictButtons.values());
  byId("new-filter").hidden = counts.new === 0;
  byId("new-filter").addEventListener("click", () => changeFilters(toggled("new")));
  for (const [name, values] of Object.entries(MENUS)) {
    const menu = byId(`${name}-filter`);
    menu.append(...values.map((value) => element("option", { value }, value)));
    menu.addEventListener("change", () => changeFilters({ [name]: menu.value }));
  }
  setUpSearch(byId("search"), (search) => changeFilters({ search }, "search"));
  byId("clear-filters").addEventListener("click", clearFilters);

  setUpSearch(byId("test-search"), (testSearch) => change({ testSearch, testsRows: "" }, "search"));
  byId("no-catches").addEventListener("click", () => change(toggled("noCatches")));

  byId("unfold").addEventListener("click", () => {
    unfoldFilters(byId("unfold").getAttribute("aria-expanded") === "false");
  });
}

function setUpSearch(input, find) {
  input.addEventListener("input", () => find(input.value));
  input.addEventListener("blur", endSeries);
  input.form.addEventListener("submit", (event) => {
    event.preventDefault();
    unfoldFilters(false);
    byId("main").focus({ preventScroll: true });
  });
}

/** On a narrow screen, a bar shows only while it is unfolded. */
export function unfoldFilters(isUnfolded) {
  byId("unfold").setAttribute("aria-expanded", isUnfolded);
}

function toggled(name) {
  return { [name]: state[name] ? "" : "yes" };
}

function toggleVerdict(verdict) {
  const chosen = chosenVerdicts();
  const others = chosen.filter((other) => other !== verdict);
  const verdicts = chosen.includes(verdict) ? others : [...others, verdict];
  changeFilters({ verdicts: verdicts.join(",") });
}

/** Shows the bar that goes with `view`, if any does. */
export function updateFilterBars(view) {
  for (const bar of Object.values(BARS)) {
    byId(bar).hidden = bar !== BARS[view];
  }
  updateMutantFilters();
  byId("test-search").value = state.testSearch;
  byId("no-catches").setAttribute("aria-pressed", state.noCatches !== "");

  const testFilters = Object.keys(NO_TEST_FILTERS).filter((name) => state[name] !== "");
  const { length } = view === "tests" ? testFilters : activeFilters();
  byId("unfold").hidden = !BARS[view];
  fill(byId("unfold"), "Filter", length > 0 && [" ", element("b", {}, length)]);
}

function updateMutantFilters() {
  const { mutants, counts } = filtered();
  for (const [verdict, button] of verdictButtons) {
    fill(button, shape(verdict), `${verdict} `, element("b", {}, numeral(counts[verdict])));
    button.setAttribute("aria-pressed", chosenVerdicts().includes(verdict));
  }
  fill(byId("new-filter"), "new ", element("b", {}, numeral(tally(mutants).new)));
  byId("new-filter").setAttribute("aria-pressed", state.new !== "");
  byId("search").value = state.search;
  for (const [name, values] of Object.entries(MENUS)) {
    const menu = byId(`${name}-filter`);
    menu.value = state[name];
    menu.hidden = values.length < 2 && state[name] === "";
  }
  const linked = Object.entries(LINKED_FILTERS).filter(([name]) => state[name] !== "");
  fill(
    byId("narrowing"),
    linked.map(([name, label]) => removable(name, label())),
  );
  const isFiltered = activeFilters().length > 0;
  const total = count(allMutants.length, "mutant");
  fill(byId("match-count"), isFiltered ? `${numeral(mutants.length)} of ${total}` : total);
  byId("clear-filters").hidden = !isFiltered;
}

function removable(name, label) {
  const attributes = {
    type: "button",
    title: label,
    "aria-label": `Remove the filter ${label}`,
    click: () => changeFilters(name === "test" ? { test: "", role: "" } : { [name]: "" }),
  };
  return element("button.chip", attributes, element("span.name", {}, label), " ×");
}
