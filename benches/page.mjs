// Times report.html beside Stryker's viewer, on the same 20,000 made-up mutants.
//
//   cargo build -p cargo-mantic && npm ci --prefix crates/cargo-mantic/tests/readers
//   node benches/page.mjs

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "../crates/cargo-mantic/tests/readers/browser.js";
import { madeUp } from "../crates/cargo-mantic/tests/readers/made-up.js";
import { published } from "../crates/cargo-mantic/tests/readers/mantic.js";

const ROUNDS = 3;
const SHAPES = [
  { files: 100, lines: 200 },
  { files: 10, lines: 2000 },
];
const VIEWER = new URL(
  "../crates/cargo-mantic/tests/readers/node_modules/mutation-testing-elements/dist/mutation-test-elements.js",
  import.meta.url,
);

/** The one-file page that Stryker's own reporters write. */
function strykerPage(run) {
  const file = join(run.out, "stryker.html");
  const report = run.read("stryker.json").replaceAll("<", "\\u003c");
  const html = `<!doctype html><meta charset="utf-8">
    <script>${readFileSync(VIEWER, "utf8")}</script>
    <mutation-test-report-app></mutation-test-report-app>
    <script>document.querySelector("mutation-test-report-app").report = ${report};</script>`;
  writeFileSync(file, html);
  return file;
}

/** The seconds of processor time that each of the browser's processes has used, by its id. */
async function processorTimes(browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  return new Map(processInfo.map(({ id, cpuTime }) => [id, cpuTime]));
}

/** The milliseconds of processor time from `action` until `selector` has been painted. */
async function timed(page, action, selector) {
  const browser = page.context().browser();
  const before = await processorTimes(browser);
  await action();
  await page.waitForSelector(selector, { state: "attached", timeout: 0 });
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  let seconds = 0;
  for (const [id, time] of await processorTimes(browser)) {
    seconds += time - (before.get(id) ?? 0);
  }
  return 1000 * seconds;
}

async function measure(browser, { file, sourceHash, mutantSelector }) {
  const page = await browser.newPage();
  const load = () => page.goto(pathToFileURL(file).href, { timeout: 0 });
  const open = () => page.evaluate((hash) => void (location.hash = hash), sourceHash);
  const times = [await timed(page, load, "tbody tr"), await timed(page, open, mutantSelector)];
  await page.close();
  return times;
}

function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
}

const browser = await launch();
console.log("| Mutants | To | Mantic | Stryker | Ratio |\n|---|---|--:|--:|--:|");
for (const shape of SHAPES) {
  const run = published(madeUp(shape));
  const ours = {
    file: run.page,
    sourceHash: "view=source&file=src/part_0001.rs",
    mutantSelector: ".pill",
  };
  const theirs = {
    file: strykerPage(run),
    sourceHash: "mutant/part_0001.rs",
    mutantSelector: "svg.mutant-dot",
  };
  const rounds = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    rounds.push([await measure(browser, ours), await measure(browser, theirs)]);
  }
  ["load the page", "open a file"].forEach((task, step) => {
    const [mantic, stryker] = [0, 1].map((tool) =>
      median(rounds.map((times) => times[tool][step])),
    );
    const cells = [
      `${mantic.toFixed(0)} ms`,
      `${stryker.toFixed(0)} ms`,
      (mantic / stryker).toFixed(2),
    ];
    console.log(`| ${shape.files} files of ${shape.lines} | ${task} | ${cells.join(" | ")} |`);
  });
}
await browser.close();
