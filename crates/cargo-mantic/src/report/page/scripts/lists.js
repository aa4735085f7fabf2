// The list of mutants, and that of tests.

import { element, numeral } from "./dom.js";
import { clearFilters, filtered } from "./filters.js";
import { IMPLICIT_ORACLES, URGENCY, allMutants, placeOf, report } from "./report.js";
import { addressOf, toMutant } from "./state.js";
import { countColumn, table } from "./table.js";
import { badge, card, listAddress, note, prose, testLink } from "./widgets.js";

const MUTANT_COLUMNS = [
  {
    title: "Verdict",
    key: (mutant) => URGENCY.indexOf(mutant.verdict),
    cell: (mutant) => badge(mutant.verdict),
  },
  {
    title: "Mutant",
    key: (mutant) => mutant.index,
    cell: (mutant) => [
      element("a.name", { href: addressOf(toMutant(mutant)) }, titleOf(mutant)),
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
  const list = table(MUTANT_COLUMNS, findings(mutants), { sortedBy: "Verdict" });
  return element("div.sheet", {}, card("Mutants", list));
}

/** One row for each mutant, except that code which no test runs has one for all of its mutants. */
function findings(mutants) {
  const rows = new Map();
  for (const mutant of mutants) {
    const key = mutant.unreached?.first ?? mutant.id;
    const row = rows.get(key) ?? { ...mutant, size: 0 };
    rows.set(key, { ...row, size: row.size + 1 });
  }
  return [...rows.values()];
}

function titleOf({ action, unreached, size }) {
  return size > 1 ? prose(`${unreached.title}, with ${size} mutants`) : action;
}

function outcome(mutant) {
  if (mutant.suggestions.length > 0) {
    return element(
      "div.suggestion",
      {},
      "Suggested:",
      element("pre", {}, mutant.suggestions[0].code),
    );
  }
  const decisive = mutant.catches.find(({ oracle }) => oracle === mutant.oracle);
  if (decisive) {
    return [testLink(report.tests[decisive.test]), " ", element("span.tag", {}, decisive.oracle)];
  }
  return prose(mutant.remedy ?? mutant.reason ?? mutant.explanation);
}

export function testList() {
  const figure = (title, key, style) => ({ title, key, cell: (row) => numeral(key(row)), style });
  const survivors = (verdict, style) => {
    const address = (row) => listAddress({ test: row.name, verdicts: verdict });
    return countColumn(verdict, (row) => row[verdict], address, style);
  };
  const columns = [
    { title: "Test", key: (row) => row.name, cell: (row) => testLink(row.name) },
    survivors("unnoticed", "number"),
    survivors("uninfected", "number.minor"),
    figure("Catches", (row) => row.catches, "number"),
    figure("Without an oracle", (row) => row.implicit, "number.minor"),
  ];
  if (report.hasMatrix) {
    columns.push(figure("As the only one", (row) => row.sole, "number.minor"));
  }
  const caveat = prose(
    " Without `--matrix`, only the first test to catch a mutant is known, " +
      "and a few of those that run a survivor.",
  );
  const meaning = note(
    "A test that runs many unnoticed mutants is a good place for an assertion.",
    !report.hasMatrix && caveat,
  );
  const tests = table(columns, testRecords(), { sortedBy: "unnoticed" });
  return element("div.sheet", {}, card("Tests", meaning, tests));
}

/** For each test, how many mutants it catches, and how many survivors it runs. */
function testRecords() {
  const blank = { unnoticed: 0, uninfected: 0, catches: 0, implicit: 0, sole: 0 };
  const records = report.tests.map((name) => ({ name, ...blank }));
  for (const { verdict, catches, tests } of allMutants) {
    for (const { test, oracle } of catches) {
      records[test].catches += 1;
      records[test].implicit += Number(IMPLICIT_ORACLES.includes(oracle));
      records[test].sole += Number(catches.length === 1);
    }
    if (verdict === "unnoticed" || verdict === "uninfected") {
      for (const test of tests) {
        records[test][verdict] += 1;
      }
    }
  }
  return records;
}
