// What each format makes of each verdict, and GitHub's limits.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { junitCases, launch } from "./browser.js";
import { madeUp } from "./made-up.js";
import { published } from "./mantic.js";
import { assertValid, isSarif, isStryker } from "./schemas.js";

const MEBIBYTE = 1 << 20;

const browser = await launch();
after(() => browser.close());
const everyVerdict = published({ ...madeUp({ files: 1, lines: 7 }), workspace_path: "rust/shop" });

test("the files fit their schemas, with every verdict and with no mutant", () => {
  assertValid(everyVerdict);
  assertValid(published(madeUp({ files: 0, lines: 0 })));
});

test("the files fit their schemas under --known", () => {
  const files = { "known.json": JSON.stringify(madeUp({ files: 1, lines: 2 })) };
  const run = published(madeUp({ files: 1, lines: 7 }), { files, args: ["--known=known.json"] });
  assertValid(run);
  const states = run.json("report.sarif").runs[0].results.map((result) => result.baselineState);
  assert.deepEqual(states, ["new", "new", "new", "unchanged"]);
});

test("the schemas do refuse a wrong file", () => {
  const stryker = everyVerdict.json("stryker.json");
  stryker.files["src/part_0000.rs"].mutants[0].status = "caught";
  assert.ok(!isStryker(stryker));
  const sarif = everyVerdict.json("report.sarif");
  sarif.runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri = "a b%.rs";
  assert.ok(!isSarif(sarif));
});

test("Stryker gets a status for each verdict, and the tests by their ids", () => {
  const { files, testFiles } = everyVerdict.json("stryker.json");
  const { mutants } = files["src/part_0000.rs"];
  assert.deepEqual(
    mutants.map(({ status }) => status),
    ["Killed", "Survived", "Survived", "NoCoverage", "Timeout", "CompileError", "Ignored"],
  );
  assert.match(mutants[2].statusReason, /^uninfected: /);
  const nameOf = (id) => testFiles["shop::lib"].tests.find((test) => test.id === id).name;
  assert.deepEqual(mutants[0].killedBy.map(nameOf), ["tests::case_0"]);
  assert.deepEqual(mutants[1].coveredBy.map(nameOf), ["tests::case_1"]);
});

test("SARIF has the survivors and timeouts, at paths from the repository's root", () => {
  const [{ results, tool }] = everyVerdict.json("report.sarif").runs;
  const rules = ["timeout", "unnoticed", "uninfected", "unreached"];
  assert.deepEqual(
    results.map(({ ruleId }) => ruleId),
    rules,
  );
  assert.deepEqual(
    tool.driver.rules.map(({ id }) => id),
    rules,
  );
  const { artifactLocation, region } = results[0].locations[0].physicalLocation;
  assert.equal(artifactLocation.uri, "rust/shop/src/part_0000.rs");
  assert.deepEqual(region, { startLine: 5, startColumn: 41, endLine: 5, endColumn: 42 });
});

test("JUnit has a case for each mutant", async () => {
  const xml = everyVerdict.read("junit.xml");
  assert.deepEqual(
    (await junitCases(browser, xml)).map(({ outcome }) => outcome),
    ["passed", "failure", "failure", "failure", "error", "skipped", "skipped"],
  );
  const suite = 'name="rust/shop/src/part_0000.rs" tests="7" skipped="2" errors="1" failures="3"';
  assert.ok(xml.includes(suite), xml);
});

test("under a minimum, a timeout only lowers the score", () => {
  const report = madeUp({ files: 1, lines: 4, verdicts: ["caught", "timeout"] });
  assert.equal(published(report).status, 3);
  assert.equal(published({ ...report, min_score: 50 }).status, 0);
  assert.equal(published({ ...report, min_score: 50 }, { args: ["--min-score=51"] }).status, 2);
});

test("GitHub's limits are kept, and what is left out is counted", () => {
  const report = madeUp({ files: 50, lines: 501, verdicts: ["unreached", "unnoticed"] });
  const run = published(report);

  const [{ results, invocations }] = run.json("report.sarif").runs;
  assert.equal(results.length, 5_000);
  assert.equal(results.filter(({ ruleId }) => ruleId === "unnoticed").length, 5_000);
  assert.match(invocations[0].toolExecutionNotifications[0].message.text, /^20050 more/);

  const commands = run.stdout.split("\n").filter((line) => line.startsWith("::"));
  assert.equal(commands.filter((line) => /^::warning .*1 unnoticed/.test(line)).length, 10);
  assert.match(commands[10], /^::notice .* 25040 more mutants/);
  assert.equal(commands.length, 11);

  assert.match(run.read("summary.md"), /for 12425 more/);
  assert.ok(Buffer.byteLength(run.read("summary.md")) < MEBIBYTE);
});

test("a job summary that is nearly full gets only what fits", () => {
  const files = { "out/summary.md": "x".repeat(MEBIBYTE - 1000) };
  const summary = published(madeUp({ files: 1, lines: 70 }), { files }).read("summary.md");
  assert.ok(Buffer.byteLength(summary) <= MEBIBYTE);
  assert.ok(summary.includes("20.0% of mutants caught"));
});
