// The verdicts at a glance: in all, by file, by kind of oracle and by operator.

import { count, element, numeral } from "./dom.js";
import { passing } from "./filters.js";
import { breakable } from "./joints.js";
import { IMPLICIT_ORACLES, OPEN_VERDICTS, WRITTEN_ORACLES } from "./report.js";
import { allMutants, report, scoreOf, tally } from "./report.js";
import { NO_FILTERS, addressOf, toMutant } from "./state.js";
import { firstOfInterest } from "./steps.js";
import { countColumn, table } from "./table.js";
import { badge, card, listAddress, note, prose, tag, testLink, verdictBar } from "./widgets.js";

/** Few enough to leave the kinds of oracle in sight. */
const FIRST_FILES = 12;

const TASKS = {
  unnoticed: ["Strengthen a test", "Tests run the fault, and pass."],
  uninfected: ["Add an input", "Tests run the code, but the fault never changes a value."],
  unreached: ["Add a test", "No test runs the code."],
  timeout: ["Have a look", "A test neither failed nor ended."],
};

export function overview() {
  const counts = tally(allMutants);
  if (allMutants.length === 0) {
    return element("div.sheet", {}, headline(counts), notJudged(), whyNoMutants());
  }
  return element(
    "div.sheet",
    {},
    headline(counts),
    notJudged(),
    tasks(counts),
    flakyTests(),
    report.packages.length > 1 && card("Packages", groupTable("packages", "Package", "package")),
    card("Files", fileTable()),
    element(
      "div.pair",
      {},
      card("Caught by", oracles(counts)),
      card("Operators", groupTable("operators", "Operator", "operator")),
    ),
    note(`Mantic ${report.version}`),
  );
}

function headline(counts) {
  const sizes = [count(report.files.length, "file"), count(report.testCount, "test")];
  const linked = (number, noun, filters) =>
    number > 0 && [
      " · ",
      element("a", { href: listAddress(filters) }, `${numeral(number)} ${noun}`),
    ];
  const unscored = ["unviable", "skipped"].map((it) => linked(counts[it], it, { verdicts: it }));
  const unscoredNote =
    counts.unfinished > 0 ? ` (${numeral(counts.unfinished)} of them still open)` : " (not scored)";
  const caught = `${numeral(counts.caught)} of ${count(counts.scored, "mutant")} caught`;
  return element(
    "section.headline",
    {},
    element("p.score", {}, scoreOf(counts)),
    element(
      "div",
      {},
      element("h2", {}, counts.scored > 0 ? caught : "There is no mutant to score"),
      verdictBar(counts),
      note(sizes.join(" · "), unscored, unscored.some(Boolean) && unscoredNote),
      report.gates.map((line) => element("p", {}, element("b", {}, line))),
    ),
  );
}

function whyNoMutants() {
  const reason = report.isForDiff
    ? "Only the lines of a diff were audited, and they have no mutant."
    : "The audit found no code to mutate. Check the packages, files and names that its flags " +
      "and `.cargo/mantic.toml` select; `cargo mantic --list` shows what they leave.";
  return report.notJudged.length === 0 && element("p", {}, prose(reason));
}

function tasks(counts) {
  const verdicts = OPEN_VERDICTS.filter((verdict) => verdict !== "timeout" || counts.timeout > 0);
  return element(
    "div.tasks",
    {},
    counts.new > 0 && newTask(counts.new),
    verdicts.map((verdict) => verdictTask(verdict, counts)),
    counts.unfinished > 0 && unfinishedTask(counts.unfinished),
  );
}

function task(style, number, label, title, ...meaning) {
  return element(
    `section.card.task.${style}`,
    {},
    element("p.figure", {}, element("b", {}, numeral(number)), " ", label),
    element("h2", {}, title),
    meaning.length > 0 && note(meaning),
  );
}

/** The address that starts a walk through the mutants that pass `filters`, at `first`. */
function walkAddress(filters, first) {
  return addressOf({ ...NO_FILTERS, ...filters, ...toMutant(first) });
}

function verdictTask(verdict, counts) {
  if (counts[verdict] === 0) {
    const title = counts.unfinished > 0 ? "None so far" : "Nothing to do";
    return task("done", 0, badge(verdict), title);
  }
  const [title, meaning] = TASKS[verdict];
  const first = allMutants.find((mutant) => mutant.verdict === verdict);
  const link = element("a", { href: walkAddress({ verdicts: verdict }, first) }, title);
  const hint = verdict !== "timeout" && suggestionsHint(verdict);
  return task(verdict, counts[verdict], badge(verdict), link, meaning, " ", hint);
}

function newTask(number) {
  const first = allMutants.find((mutant) => mutant.isNew);
  const link = element("a", { href: walkAddress({ new: "yes" }, first) }, "Start with these");
  const meaning = "The known report has none of these as a survivor or a timeout.";
  return task("new", number, tag("new", "new"), link, meaning);
}

function unfinishedTask(number) {
  const link = element("a", { href: listAddress({ unfinished: "yes" }) }, "Run the audit again");
  const meaning = "It was stopped before it had these verdicts, so they count as not caught.";
  return task("skipped", number, element("span.badge", {}, "still open"), link, meaning);
}

function suggestionsHint(verdict) {
  const isMended = (mutant) => mutant.verdict === verdict && mutant.suggestions.length > 0;
  const mended = allMutants.filter(isMended).length;
  if (mended === 0) {
    return prose("`cargo mantic suggest` looks for tests.");
  }
  const href = listAddress({ verdicts: verdict, suggested: "yes" });
  return element("a", { href }, `Suggestions catch ${numeral(mended)}.`);
}

function notJudged() {
  const items = report.notJudged.map((line) => element("li.name", {}, breakable(line)));
  const explanation = note("Mantic has not tested this code, so the audit fails.");
  return items.length > 0 && card("Not judged", explanation, element("ul.tests", {}, items));
}

function flakyTests() {
  const items = report.unstableTests.map((name) => element("li", {}, testLink(name)));
  const explanation = note("These also fail without a mutant, so they catch nothing.");
  return items.length > 0 && card("Flaky tests", explanation, element("ul.tests", {}, items));
}

/** The columns for `rows` that have `counts`. `address(row, filters)` shows those mutants. */
function scoreColumns(rows, address, detailedVerdicts) {
  const counted = (title, key, filters) =>
    countColumn(
      title,
      (row) => row.counts[key],
      (row) => address(row, filters),
    );
  const occurs = (key) => rows.some(({ counts }) => counts[key] > 0);
  return [
    {
      title: "Score",
      key: ({ counts }) => (counts.scored > 0 ? counts.caught / counts.scored : Infinity),
      cell: ({ counts }) => element("span.scored", {}, verdictBar(counts), scoreOf(counts)),
      style: "rating",
    },
    counted("Not caught", "open", { verdicts: OPEN_VERDICTS.join(",") }),
    occurs("new") && counted("New", "new", { new: "yes" }),
    occurs("unfinished") && counted("Still open", "unfinished", { unfinished: "yes" }),
    ...detailedVerdicts.filter(occurs).map((it) => counted(it, it, { verdicts: it })),
  ].filter(Boolean);
}

function fileTable() {
  const rows = report.files.map((file) => ({ file, counts: tally(file.mutants) }));
  const address = ({ file }, filters) => {
    const first = file.mutants.find(passing(filters));
    return walkAddress({ path: file.path, ...filters }, first);
  };
  const name = {
    title: "File",
    key: ({ file }) => file.path,
    cell: ({ file }) => {
      const href = walkAddress({}, firstOfInterest(file.mutants));
      return element("a.name", { href }, breakable(file.path));
    },
  };
  const columns = [name, ...scoreColumns(rows, address, [...OPEN_VERDICTS, "caught"])];
  return table("files", columns, rows, { sortedBy: "Not caught", firstRows: FIRST_FILES });
}

/** A row for each value of the mutants' `property`, which is also the name of a filter. */
function groupTable(name, title, property) {
  const groups = Map.groupBy(allMutants, (mutant) => mutant[property]);
  const rows = [...groups].map(([value, mutants]) => ({ value, counts: tally(mutants) }));
  const address = ({ value }, filters) => listAddress({ [property]: value, ...filters });
  const first = {
    title,
    key: (row) => row.value,
    cell: (row) => element("a", { href: address(row, {}) }, breakable(row.value)),
  };
  return table(name, [first, ...scoreColumns(rows, address, [])], rows, { sortedBy: "Not caught" });
}

function oracles({ caught }) {
  if (caught === 0) {
    return note("No mutant is caught.");
  }
  const groups = Map.groupBy(allMutants, (mutant) => mutant.oracle);

  function row(kind) {
    const number = groups.get(kind).length;
    const label = kind === "inner" ? "inner alone" : kind;
    return element(
      "li",
      {},
      element("a", { href: listAddress({ oracle: kind }) }, label),
      element("span.share", {}, element("span", { style: `width: ${(100 * number) / caught}%` })),
      element("span", {}, numeral(number)),
    );
  }

  function family(style, title, meaning, kinds) {
    const rows = kinds.filter((kind) => groups.has(kind)).map(row);
    return element(
      `div.oracles.${style}`,
      {},
      element("h3", {}, title),
      note(meaning),
      rows.length > 0 ? element("ul", {}, rows) : element("p", {}, "None."),
    );
  }

  const firstOnly = "Only each mutant's first catch is known. `--matrix` finds them all.";
  return [
    family("written", "An oracle", "A check said that the result was wrong.", WRITTEN_ORACLES),
    family(
      "implicit",
      "No oracle",
      "Implicit catches: the code broke down by itself.",
      IMPLICIT_ORACLES,
    ),
    !report.hasMatrix && note(prose(firstOnly)),
  ];
}
