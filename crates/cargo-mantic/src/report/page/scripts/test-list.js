// The list of tests: what each catches, and the survivors that it runs.

import { count, element, numeral } from "./dom.js";
import { ROLES } from "./filters.js";
import { allMutants, report } from "./report.js";
import { NO_TEST_FILTERS, change, state } from "./state.js";
import { countColumn, table } from "./table.js";
import { card, listAddress, note, prose, tag, testLink } from "./widgets.js";

const PASSED_VERDICTS = ["unnoticed", "uninfected", "timeout"];

let allRecords = null;

export function testList() {
  allRecords ??= testRecords();
  const words = state.testSearch.toLowerCase().split(/\s+/);
  const records = allRecords.filter(
    ({ name, catches }) =>
      words.every((word) => name.toLowerCase().includes(word)) &&
      (state.noCatches === "" || catches === 0),
  );
  if (records.length === 0 && allRecords.length > 0) {
    const clear = element("button", { click: () => change(NO_TEST_FILTERS) }, "Clear the filters");
    return element("div.sheet", {}, card("No test passes the filters", clear));
  }
  const total = count(Math.max(report.testCount, allRecords.length), "test");
  const isAll = records.length >= Math.max(report.testCount, allRecords.length);
  const title = isAll ? total : `${numeral(records.length)} of ${total}`;
  const list = table("tests", testColumns(), records, { sortedBy: "unnoticed" });
  return element("div.sheet", {}, card(title, testNotes(), records.length > 0 && list));
}

function testColumns() {
  const counted = (title, key, filters) =>
    countColumn(
      title,
      (row) => row[key],
      (row) => listAddress({ test: row.name, ...filters }),
    );
  const verdicts = PASSED_VERDICTS.filter(
    (verdict) => verdict !== "timeout" || allRecords.some((row) => row.timeout > 0),
  );
  return [
    { title: "Test", key: (row) => row.name, cell: testCell },
    ...verdicts.map((verdict) => counted(verdict, verdict, { verdicts: verdict })),
    counted("Catches", "catches", { role: "catches" }),
    counted("Without an oracle", "implicit", { role: "implicit" }),
    report.hasMatrix && counted("As the only one", "sole", { role: "sole" }),
  ].filter(Boolean);
}

function testCell({ name, isFlaky, isIdle }) {
  return [testLink(name), isFlaky && tag("flaky"), isIdle && tag("runs no mutant")];
}

function testNotes() {
  const unnamed = report.testCount - allRecords.length;
  const { ignoredTests, untestedPackages } = report;
  const sentences = [
    allRecords.length > 0 &&
      "A test that runs many unnoticed mutants is a good place for an assertion.",
    allRecords.length > 0 &&
      !report.hasMatrix &&
      "Without `--matrix`, only the first test to catch a mutant is known, and a few of those " +
        "that run a survivor. So a test with no catch here may still be useful.",
    unnamed > 0 &&
      `This report does not name the other ${count(unnamed, "test")}. A new audit names all.`,
    ignoredTests > 0 &&
      `The audit left out ${count(ignoredTests, "ignored test")}; add \`-- --include-ignored\`.`,
    untestedPackages.length > 0 &&
      `The audit left out the tests of ${untestedPackages.join(", ")}; ` +
        "set `test_workspace = true` in `.cargo/mantic.toml`.",
  ];
  return sentences.filter(Boolean).map((sentence) => note(prose(sentence)));
}

/** For each test, a count for each of `ROLES` and of `PASSED_VERDICTS`. */
function testRecords() {
  const zeros = Object.fromEntries([...ROLES.keys(), ...PASSED_VERDICTS].map((key) => [key, 0]));
  const flaky = new Set(report.unstableTests);
  const idle = new Set(report.idleTests);
  const records = report.tests.map((name) => ({
    name,
    isFlaky: flaky.has(name),
    isIdle: idle.has(name),
    ...zeros,
  }));
  for (const mutant of allMutants) {
    for (const caught of mutant.catches) {
      for (const [role, { holds }] of ROLES) {
        records[caught.test][role] += Number(holds(caught, mutant));
      }
    }
    if (PASSED_VERDICTS.includes(mutant.verdict)) {
      for (const test of mutant.tests) {
        records[test][mutant.verdict] += 1;
      }
    }
  }
  return records;
}
