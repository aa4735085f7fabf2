// The verdicts at a glance: in all, by file, by kind of oracle and by operator.

import { count, element, numeral } from "./dom.js";
import { IMPLICIT_ORACLES, OPEN_VERDICTS, WRITTEN_ORACLES } from "./report.js";
import { allMutants, report, scoreOf, tally } from "./report.js";
import { NO_FILTERS, addressOf, toMutant } from "./state.js";
import { firstOfInterest } from "./steps.js";
import { countColumn, table } from "./table.js";
import { badge, card, listAddress, note, prose, verdictBar } from "./widgets.js";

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
    return element("div.sheet", {}, headline(counts), notJudged());
  }
  return element(
    "div.sheet",
    {},
    headline(counts),
    notJudged(),
    tasks(counts),
    unstableTests(),
    card("Files", fileTable()),
    element("div.pair", {}, card("Caught by", oracles(counts)), card("Operators", operatorTable())),
    note(`Mantic ${report.version}`),
  );
}

function headline(counts) {
  const sizes = [count(report.files.length, "file"), count(report.testCount, "test")];
  const unscored = ["unviable", "skipped"].filter((verdict) => counts[verdict] > 0);
  const unscoredLinks = unscored.map((verdict) => {
    const href = listAddress({ verdicts: verdict });
    return [" · ", element("a", { href }, `${numeral(counts[verdict])} ${verdict}`)];
  });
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
      note(sizes.join(" · "), unscoredLinks, unscored.length > 0 && unscoredNote),
      report.standing && element("p", {}, element("b", {}, report.standing)),
    ),
  );
}

function tasks(counts) {
  const verdicts = OPEN_VERDICTS.filter((verdict) => verdict !== "timeout" || counts.timeout > 0);
  return element(
    "div.tasks",
    {},
    verdicts.map((verdict) => task(verdict, counts[verdict])),
  );
}

function task(verdict, number) {
  const [title, meaning] = TASKS[verdict];
  const figure = element("p.figure", {}, element("b", {}, numeral(number)), " ", badge(verdict));
  if (number === 0) {
    return element("section.card.task", {}, figure, element("h2", {}, "Nothing to do"));
  }
  const first = allMutants.find((mutant) => mutant.verdict === verdict);
  const href = addressOf({ ...NO_FILTERS, verdicts: verdict, ...toMutant(first) });
  return element(
    `section.card.task.${verdict}`,
    {},
    figure,
    element("h2", {}, element("a", { href }, title)),
    note(meaning, " ", verdict !== "timeout" && suggestionsHint(verdict)),
  );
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
  const items = report.notJudged.map((line) => element("li.name", {}, line));
  const explanation = note("Mantic could not test this code, so the audit fails.");
  return items.length > 0 && card("Not judged", explanation, element("ul.tests", {}, items));
}

function unstableTests() {
  const items = report.unstableTests.map((name) => element("li.name", {}, name));
  const explanation = note("These also fail without a mutant, so they catch nothing.");
  return items.length > 0 && card("Unstable tests", explanation, element("ul.tests", {}, items));
}

/** The columns for rows that have `counts`. `address(row, verdicts)` shows those mutants. */
function scoreColumns(address, detailedVerdicts) {
  const counted = (title, key, verdicts, style) =>
    countColumn(
      title,
      (row) => row.counts[key],
      (row) => address(row, verdicts),
      style,
    );
  return [
    {
      title: "Score",
      key: ({ counts }) => (counts.scored > 0 ? counts.caught / counts.scored : Infinity),
      cell: ({ counts }) => element("span.scored", {}, verdictBar(counts), scoreOf(counts)),
    },
    counted("Not caught", "open", OPEN_VERDICTS, "number"),
    ...detailedVerdicts.map((verdict) => counted(verdict, verdict, [verdict], "number.minor")),
  ];
}

function fileTable() {
  const rows = report.files.map((file) => ({ file, counts: tally(file.mutants) }));
  const open = (mutant, verdicts) => addressOf({ ...NO_FILTERS, verdicts, ...toMutant(mutant) });
  const address = ({ file }, verdicts) => {
    const first = file.mutants.find((mutant) => verdicts.includes(mutant.verdict));
    return open(first, verdicts.join(","));
  };
  const name = {
    title: "File",
    key: ({ file }) => file.path,
    cell: ({ file }) =>
      element("a.name", { href: open(firstOfInterest(file.mutants), "") }, file.path),
  };
  const occurs = (verdict) => rows.some(({ counts }) => counts[verdict] > 0);
  const verdicts = [...OPEN_VERDICTS, "caught"].filter(occurs);
  const columns = [name, ...scoreColumns(address, verdicts)];
  return table(columns, rows, { sortedBy: "Not caught", firstRows: FIRST_FILES });
}

function operatorTable() {
  const groups = Map.groupBy(allMutants, (mutant) => mutant.operator);
  const rows = [...groups].map(([operator, mutants]) => ({ operator, counts: tally(mutants) }));
  const address = ({ operator }, verdicts) =>
    listAddress({ operator, verdicts: verdicts.join(",") });
  const name = {
    title: "Operator",
    key: (row) => row.operator,
    cell: (row) => element("a", { href: address(row, []) }, row.operator),
  };
  return table([name, ...scoreColumns(address, [])], rows, { sortedBy: "Not caught" });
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
