// Reports that would take too long to earn by a real audit.

export const VERDICTS = [
  "caught",
  "unnoticed",
  "uninfected",
  "unreached",
  "timeout",
  "unviable",
  "skipped",
];

const ORACLES = ["assertion", "postcondition", "model", "inner", "panic", "crash", "hang"];
const TEST_COUNT = 500;

/** One mutant on each line of each file. They take `verdicts` in turn. */
export function madeUp({ files, lines, verdicts = VERDICTS }) {
  const tests = { count: TEST_COUNT, unstable: [] };
  const report = { format: 1, mutants: [], tests, sources: {} };
  for (let index = 0; index < files; index += 1) {
    const file = `src/part_${String(index).padStart(4, "0")}.rs`;
    report.sources[file] = "";
    for (let line = 1; line <= lines; line += 1) {
      const number = report.mutants.length;
      const before = `pub fn sum_${number}(a: u32, b: u32) -> u32 { a `;
      report.sources[file] += `${before}+ b }\n`;
      const place = { file, line, column: before.length + 1 };
      report.mutants.push(mutant(number, place, verdicts[number % verdicts.length]));
    }
  }
  return report;
}

function mutant(number, { file, line, column }, verdict) {
  const test = `shop::lib tests::case_${number % TEST_COUNT}`;
  const oracle = ORACLES[Math.floor(number / VERDICTS.length) % ORACLES.length];
  const isPassed = ["unnoticed", "uninfected", "timeout"].includes(verdict);
  return {
    id: number.toString(16).padStart(12, "0"),
    name: `${file}:${line}:${column}: replace + with - in sum_${number}`,
    package: "shop",
    file,
    line,
    column,
    function: `sum_${number}`,
    end_line: line,
    end_column: column + 1,
    replacement: "-",
    operator: "arithmetic",
    verdict,
    reason: verdict === "skipped" ? "harmless" : null,
    infection: "observed",
    caught_by: verdict === "caught" ? [{ test, oracle }] : [],
    test_count: Number(isPassed || verdict === "caught"),
    sample_tests: isPassed ? [test] : [],
  };
}
