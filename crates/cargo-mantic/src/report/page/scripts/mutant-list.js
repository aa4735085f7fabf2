// The list of mutants.

import { count, element, numeral } from "./dom.js";
import { clearFilters, filtered } from "./filters.js";
import { breakable } from "./joints.js";
import { URGENCY, allMutants, placeOf, report } from "./report.js";
import { addressOf, state, toMutant } from "./state.js";
import { table } from "./table.js";
import { card, mutantBadge, note, prose, tag, testLink } from "./widgets.js";

const MUTANT_COLUMNS = [
  {
    title: "Verdict",
    style: "verdict",
    // The new survivors come before all others.
    key: (mutant) => URGENCY.indexOf(mutant.verdict) - (mutant.isNew ? URGENCY.length : 0),
    cell: mutantBadge,
  },
  {
    title: "Mutant",
    key: (mutant) => mutant.index,
    cell: (mutant) => [
      element("a.name", { href: addressOf(toMutant(mutant)) }, titleOf(mutant)),
      note(breakable(mutant.owner ? `${placeOf(mutant)} in ${mutant.owner}` : placeOf(mutant))),
    ],
  },
  {
    title: "Outcome",
    key: (mutant) => mutant.oracle ?? mutant.remedy ?? "",
    cell: outcome,
  },
];

export function mutantList() {
  const { mutants } = filtered();
  if (mutants.length === 0) {
    return noMatch();
  }
  const total = count(allMutants.length, "mutant");
  const title =
    mutants.length < allMutants.length ? `${numeral(mutants.length)} of ${total}` : total;
  const list = table("mutants", MUTANT_COLUMNS, findings(mutants), { sortedBy: "Verdict" });
  return element("div.sheet", {}, card(title, noteOnTest(), list));
}

export function noMatch() {
  const clear = element("button", { click: clearFilters }, "Clear the filters");
  return element("div.sheet", {}, card("No mutant passes the filters", noteOnTest(), clear));
}

/** Why the filter of a test leaves no mutants, or fewer than the test runs. */
function noteOnTest() {
  if (report.idleTests.includes(state.test)) {
    return note("This test runs no code that has a mutant.");
  }
  const partial = "Without `--matrix`, the report knows only some of the mutants that a test runs.";
  return report.tests.includes(state.test) && !report.hasMatrix && note(prose(partial));
}

/** One row for each mutant, except that code which no test runs has one for all of its mutants. */
function findings(mutants) {
  const rows = new Map();
  for (const mutant of mutants) {
    const key = mutant.unreached ? `${mutant.unreached.first} ${mutant.isNew}` : mutant.id;
    const row = rows.get(key) ?? { ...mutant, size: 0 };
    row.size += 1;
    if (row.suggestions.length === 0) {
      row.suggestions = mutant.suggestions;
    }
    rows.set(key, row);
  }
  return [...rows.values()];
}

function titleOf({ action, unreached, size }) {
  return size > 1 ? prose(`${unreached.title}, with ${size} mutants`) : breakable(action);
}

function outcome(mutant) {
  if (mutant.suggestions.length > 0) {
    return suggestionInBrief(mutant.suggestions[0]);
  }
  const decisive = mutant.catches.find(({ oracle }) => oracle === mutant.oracle);
  if (decisive) {
    return [testLink(report.tests[decisive.test]), tag(decisive.oracle)];
  }
  return prose(mutant.remedy ?? mutant.reason ?? mutant.explanation);
}

/** A whole test is too long for a list, so it is only named. */
function suggestionInBrief({ kind, test, code }) {
  const [label, text] =
    kind === "test" ? ["Suggested test:", test.split(" ").at(-1)] : ["Suggested:", code];
  return element("div.suggestion", {}, label, element("pre", {}, breakable(text)));
}
