// The list of mutants, and that of tests.

import { element } from "./dom.js";
import { clearFilters, filtered } from "./filters.js";
import { IMPLICIT_ORACLES, OPEN_VERDICTS, VERDICTS } from "./report.js";
import { allMutants, isOpen, placeOf, report } from "./report.js";
import { addressOf, toMutant } from "./state.js";
import { countColumn, table } from "./table.js";
import { badge, card, listAddress, note, prose, testLink } from "./widgets.js";

const MUTANT_COLUMNS = [
  {
    title: "Verdict",
    key: (mutant) => VERDICTS.indexOf(mutant.verdict),
    cell: (mutant) => badge(mutant.verdict),
  },
  {
    title: "Mutant",
    key: (mutant) => mutant.index,
    cell: (mutant) => [
      element("a.name", { href: addressOf(toMutant(mutant)) }, mutant.action),
      note(placeOf(mutant), mutant.owner && ` in ${mutant.owner}`),
    ],
  },
  {
    title: "Outcome",
    style: "minor",
    key: (mutant) => mutant.oracle ?? mutant.remedy ?? "",
    cell: outcome,
  },
];

export function mutantList() {
  const { mutants } = filtered();
  if (mutants.length === 0) {
    const clear = element("button", { click: clearFilters }, "Clear the filters");
    return element("div.sheet", {}, card("No mutant passes the filters", clear));
  }
  return element("div.sheet", {}, card("Mutants", table(MUTANT_COLUMNS, mutants)));
}

function outcome(mutant) {
  if (mutant.suggestions.length > 0) {
    return ["Suggested: ", element("code", {}, mutant.suggestions[0].code)];
  }
  const decisive = mutant.catches.find(({ oracle }) => oracle === mutant.oracle);
  if (decisive) {
    return [testLink(report.tests[decisive.test]), " ", element("span.tag", {}, decisive.oracle)];
  }
  return prose(mutant.remedy ?? mutant.reason ?? mutant.explanation);
}

export function testList() {
  const rows = report.tests.map((name) => ({ name, catches: 0, implicit: 0, sole: 0, missed: 0 }));
  for (const mutant of allMutants) {
    for (const { test, oracle } of mutant.catches) {
      rows[test].catches += 1;
      rows[test].implicit += Number(IMPLICIT_ORACLES.includes(oracle));
      rows[test].sole += Number(mutant.catches.length === 1);
    }
    for (const test of isOpen(mutant) ? mutant.tests : []) {
      rows[test].missed += 1;
    }
  }
  const withVerdicts = (verdicts) => (row) => listAddress({ test: row.name, verdicts });
  const figure = (title, key) => ({ title, key, cell: key, style: "number.minor" });
  const columns = [
    { title: "Test", key: (row) => row.name, cell: (row) => testLink(row.name) },
    countColumn("Lets through", (row) => row.missed, withVerdicts(OPEN_VERDICTS.join(","))),
    { ...figure("Catches", (row) => row.catches), style: "number" },
    figure("Implicitly", (row) => row.implicit),
  ];
  if (report.hasMatrix) {
    columns.push(figure("As the only one", (row) => row.sole));
  }
  const caveat =
    " Without `--matrix`, only the first test to catch a mutant is known, and five of those that run a survivor.";
  const meaning = note(
    "A test that lets many survivors through is a good place for an assertion.",
    !report.hasMatrix && prose(caveat),
  );
  const tests = table(columns, rows, { sortedBy: "Lets through" });
  return element("div.sheet", {}, card("Tests", meaning, tests));
}
