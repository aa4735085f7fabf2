// Which mutants the filters let through, and the bar that sets them.

import { byId, count, element, fill, numeral } from "./dom.js";
import { IMPLICIT_ORACLES, ORACLES, VERDICTS, allMutants, report, tally } from "./report.js";
import { NO_FILTERS, change, state } from "./state.js";
import { shape } from "./widgets.js";

const lowercaseTests = report.tests.map((name) => name.toLowerCase());
const verdictButtons = new Map();
let lastFiltered = null;

/** `mutants` pass every filter, and `counts` tally those that pass all but that of verdicts. */
export function filtered() {
  const key = JSON.stringify(Object.keys(NO_FILTERS).map((name) => state[name]));
  if (lastFiltered?.key !== key) {
    const conditions = conditionsBesidesVerdicts();
    const candidates = allMutants.filter((mutant) => conditions.every((holds) => holds(mutant)));
    const verdicts = chosenVerdicts();
    const mutants = candidates.filter(
      (mutant) => verdicts.length === 0 || verdicts.includes(mutant.verdict),
    );
    lastFiltered = { key, mutants, members: new Set(mutants), counts: tally(candidates) };
  }
  return lastFiltered;
}

function chosenVerdicts() {
  return state.verdicts.split(",").filter((verdict) => VERDICTS.includes(verdict));
}

function conditionsBesidesVerdicts() {
  const words = state.search.toLowerCase().split(/\s+/).filter(Boolean);
  const conditions = words.map(mentioning);
  if (state.operator) {
    conditions.push((mutant) => mutant.operator === state.operator);
  }
  if (state.oracle) {
    const kinds = state.oracle === "implicit" ? IMPLICIT_ORACLES : [state.oracle];
    conditions.push((mutant) => kinds.includes(mutant.oracle));
  }
  if (state.test) {
    const wanted = report.tests.indexOf(state.test);
    conditions.push((mutant) => involves(mutant, (test) => test === wanted));
  }
  if (state.suggested) {
    conditions.push((mutant) => mutant.suggestions.length > 0);
  }
  return conditions;
}

function mentioning(word) {
  const isInTestName = lowercaseTests.map((name) => name.includes(word));
  return (mutant) =>
    searchedText(mutant).includes(word) || involves(mutant, (test) => isInTestName[test]);
}

function searchedText(mutant) {
  const { id, file, start, action, owner } = mutant;
  mutant.searched ??= `${id} ${file.path}:${start.line} ${action} ${owner ?? ""}`.toLowerCase();
  return mutant.searched;
}

function involves(mutant, isWanted) {
  return mutant.tests.some(isWanted) || mutant.catches.some(({ test }) => isWanted(test));
}

export function clearFilters() {
  change(NO_FILTERS);
  byId("main").focus({ preventScroll: true });
}

export function setUpFilterBar() {
  const counts = tally(allMutants);
  for (const verdict of VERDICTS.filter((verdict) => counts[verdict] > 0)) {
    const attributes = { type: "button", click: () => toggleVerdict(verdict) };
    verdictButtons.set(verdict, element(`button.chip.${verdict}`, attributes));
  }
  fill(byId("verdict-filter"), [...verdictButtons.values()]);

  const operators = new Set(allMutants.map((mutant) => mutant.operator));
  setUpChoice("operator", [...operators].sort());
  const oracles = new Set(allMutants.map((mutant) => mutant.oracle));
  const hasImplicit = IMPLICIT_ORACLES.some((kind) => oracles.has(kind));
  const kinds = ORACLES.filter((kind) => oracles.has(kind));
  setUpChoice("oracle", hasImplicit ? [...kinds, "implicit"] : kinds);

  byId("search").addEventListener("input", (event) => change({ search: event.target.value }));
  byId("clear-filters").addEventListener("click", clearFilters);
  byId("filters").addEventListener("submit", (event) => {
    event.preventDefault();
    byId("main").focus({ preventScroll: true });
  });
}

function setUpChoice(name, values) {
  const select = byId(`${name}-filter`);
  select.append(...values.map((value) => element("option", { value }, value)));
  select.addEventListener("change", () => change({ [name]: select.value }));
}

function toggleVerdict(verdict) {
  const chosen = chosenVerdicts();
  const others = chosen.filter((other) => other !== verdict);
  change({ verdicts: (chosen.includes(verdict) ? others : [...others, verdict]).join(",") });
}

export function updateFilterBar() {
  const { mutants, counts } = filtered();
  for (const [verdict, button] of verdictButtons) {
    fill(button, shape(verdict), `${verdict} `, element("b", {}, numeral(counts[verdict])));
    button.setAttribute("aria-pressed", chosenVerdicts().includes(verdict));
  }
  byId("search").value = state.search;
  byId("operator-filter").value = state.operator;
  byId("oracle-filter").value = state.oracle;
  fill(
    byId("narrowing"),
    state.test !== "" && removable("test", state.test),
    state.suggested !== "" && removable("suggested", "has a suggestion"),
  );
  const isFiltered = Object.keys(NO_FILTERS).some((name) => state[name] !== "");
  const total = count(allMutants.length, "mutant");
  fill(byId("match-count"), isFiltered ? `${numeral(mutants.length)} of ${total}` : total);
  byId("clear-filters").hidden = !isFiltered;
}

/** A filter that only a link can set. */
function removable(name, label) {
  const attributes = {
    type: "button",
    "aria-label": `Remove the filter ${label}`,
    click: () => change({ [name]: "" }),
  };
  return element("button.chip", attributes, element("span.name", {}, label), " ×");
}
