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

/**
 * A stopped audit of two packages, under `--known`. Each of its three files has 70 mutants, and
 * mutant N is on line N % 70 + 1. `case_3` is idle, and `moody` is flaky.
 */
export function eventful() {
  const report = madeUp({ files: 3, lines: 70 });
  const { mutants } = report;
  for (const mutant of mutants.slice(140)) {
    mutant.package = "till";
  }
  for (const number of [6, 13]) {
    Object.assign(mutants[number], { cause: "open", reason: null });
  }
  for (const number of [8, 142]) {
    mutants[number].is_new = true;
  }
  report.known = { newly_caught: [mutants[0].id] };
  mutants[1].former_id = "f0f0f0f0f0f0";
  mutants[1].sample_tests = ["shop::lib moody", "shop::doc src/part_0002.rs - sum_140 (line 1)"];
  mutants[1].test_count = 2;
  // `case_0` catches two mutants, one of them by a crash, and lets a third pass.
  mutants[7].caught_by = [{ test: "shop::lib tests::case_0", oracle: "crash" }];
  mutants[8].sample_tests = ["shop::lib tests::case_0"];
  const names = [
    ...mutants.map((_, n) => `shop::lib tests::case_${n}`),
    ...mutants[1].sample_tests,
  ];
  const idle = ["shop::lib tests::case_3"];
  report.tests = { count: names.length, names, idle, unstable: ["shop::lib moody"], ignored: 2 };
  return report;
}
