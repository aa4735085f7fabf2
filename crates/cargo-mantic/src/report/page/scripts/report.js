// The report's data, linked up, and the vocabulary that goes with it.

import { byId } from "./dom.js";

export const VERDICTS = [
  "caught",
  "unnoticed",
  "uninfected",
  "unreached",
  "timeout",
  "unviable",
  "skipped",
];

/** The verdicts that ask for something. */
export const OPEN_VERDICTS = ["unnoticed", "uninfected", "unreached", "timeout"];
export const SCORED_VERDICTS = ["caught", ...OPEN_VERDICTS];

/** The most urgent first. */
export const URGENCY = [...OPEN_VERDICTS, "caught", "skipped", "unviable"];

/** The kinds of oracle that somebody wrote, and those that any program has. */
export const WRITTEN_ORACLES = [
  "assertion",
  "precondition",
  "postcondition",
  "invariant",
  "model",
  "cross-check",
  "inner",
];
export const IMPLICIT_ORACLES = ["panic", "crash", "hang"];
export const ORACLES = [...WRITTEN_ORACLES, ...IMPLICIT_ORACLES];

export const report = JSON.parse(byId("data").textContent);

/** In the order of files and places. */
export const allMutants = report.files.flatMap((file) => file.mutants);
/** A stored link may have the id that an earlier release gave a mutant. */
export const mutantsById = new Map([
  ...allMutants.filter((mutant) => mutant.formerId).map((mutant) => [mutant.formerId, mutant]),
  ...allMutants.map((mutant) => [mutant.id, mutant]),
]);
export const filesByPath = new Map(report.files.map((file) => [file.path, file]));

for (const file of report.files) {
  for (const mutant of file.mutants) {
    mutant.file = file;
    mutant.package = report.packages[mutant.package];
  }
}

allMutants.forEach((mutant, index) => {
  mutant.index = index;
  mutant.suggestions = [];
  // As in the terminal, a mutant counts under the most deliberate oracle that caught it.
  mutant.oracle = ORACLES.find((kind) => mutant.catches.some(({ oracle }) => oracle === kind));
});

for (const suggestion of report.suggestions) {
  for (const id of suggestion.catches) {
    const mutant = mutantsById.get(id);
    if (mutant && isOpen(mutant)) {
      mutant.suggestions.push(suggestion);
    }
  }
}

export function isOpen(mutant) {
  return OPEN_VERDICTS.includes(mutant.verdict);
}

/** As the terminal prints it. */
export function placeOf(mutant) {
  return `${mutant.file.path}:${mutant.start.line}:${mutant.column}`;
}

/** Whether one of the tests that are known to run or to catch `mutant` is wanted. */
export function involves(mutant, isWanted) {
  return mutant.tests.some(isWanted) || mutant.catches.some(({ test }) => isWanted(test));
}

/** The number of mutants with each verdict, and the totals `open`, `new` and `scored`. */
export function tally(mutants) {
  const counts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0]));
  for (const mutant of mutants) {
    counts[mutant.verdict] += 1;
  }
  counts.open = OPEN_VERDICTS.reduce((sum, verdict) => sum + counts[verdict], 0);
  counts.new = mutants.filter((mutant) => mutant.isNew).length;
  // What a stopped audit has left untested is scored as not caught.
  counts.unfinished = mutants.filter((mutant) => mutant.isUnfinished).length;
  counts.scored = counts.caught + counts.open + counts.unfinished;
  return counts;
}

/** Rounded down, so that only a full score reads 100%. */
export function scoreOf({ caught, scored }) {
  if (scored === 0) {
    return "no score";
  }
  const permille = Math.floor((1000 * caught) / scored);
  return `${(permille / 10).toFixed(1)}%`;
}
