// report.html, as a reader drives it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import axe from "axe-core";
import { chosen, found, launch, texts, withPage } from "./browser.js";
import { madeUp } from "./made-up.js";
import { MANTIC, library, mantic, published } from "./mantic.js";

const FILES = {
  "src/lib.rs": `pub mod limits;

pub fn sum(a: u32, b: u32) -> u32 {
    a + b
}

pub fn double(a: u32) -> u32 {
    a * 2
}

#[test]
fn adds() {
    assert_eq!(sum(5, 17), 22);
}

#[test]
fn doubles() {
    let twice = double(9);
    assert!(twice > 5);
}
`,
  "src/limits.rs": `pub fn is_adult(age: u32) -> bool {
    age > 17
}

pub fn is_empty(size: u32) -> bool {
    size == 0
}

#[test]
fn adults() {
    assert!(is_adult(30));
}
`,
};
const OPERATORS = "--operators=arithmetic,comparison";

const browser = await launch();
after(() => browser.close());

describe("the page of a real audit", () => {
  const project = library(FILES);
  const run = mantic(project, "suggest", OPERATORS);
  const check = (name, use, options) => test(name, () => withPage(browser, run.page, use, options));

  check("gives the verdicts in all, by file and by kind of oracle", async (page) => {
    assert.equal(await page.title(), "shop: 62.5% · Mantic");
    assert.deepEqual(await texts(page, ".figure"), ["1 unnoticed", "1 uninfected", "1 unreached"]);
    assert.deepEqual(await texts(page, ".sheet > .card tbody tr"), [
      "src/limits.rs 50.0% 2 0 1 1 2",
      "src/lib.rs 75.0% 1 1 0 0 3",
    ]);
    assert.deepEqual(await texts(page, ".written li"), ["assertion 4"]);
    assert.deepEqual(await texts(page, ".implicit li"), ["panic 1"]);
  });

  check("shows a mutant in place, with its tests, and goes back", async (page) => {
    await page.getByRole("link", { name: "Add an input" }).click();
    assert.deepEqual(await page.locator(".listing del").textContent(), ">");
    assert.deepEqual(await texts(page, ".diff pre"), ["age > 17", "age >= 17"]);
    assert.deepEqual(await texts(page, ".remedy"), ["Add an input where age equals 17."]);
    assert.deepEqual(await texts(page, ".details li"), ["shop::lib limits::adults"]);
    await page.reload();
    assert.equal(await chosen(page), "uninfected: replace > with >=");
    await page.goBack();
    assert.equal(await page.textContent(".score"), "62.5%");
  });

  check(
    "shows a suggestion, also on a phone, and copies it",
    async (page) => {
      const { mutants, suggestions } = run.json("suggestions.json");
      const { id } = mutants.find(({ name }) => name.includes("replace * with +"));
      const { code } = suggestions.find(({ catches }) => catches.includes(id));
      await page.locator('a[href*="unnoticed"]', { hasText: "Suggestions catch 1" }).click();
      await page.setViewportSize({ width: 360, height: 740 });
      assert.ok(await page.isVisible("td .suggestion"));
      await page.getByRole("link", { name: "replace * with +" }).click();
      await page.getByRole("button", { name: "Copy the suggestion" }).click();
      await page.getByText("Copied").first().waitFor();
      assert.equal(await page.evaluate(() => navigator.clipboard.readText()), code);
    },
    { permissions: ["clipboard-read", "clipboard-write"] },
  );

  check("filters by verdict, words, operator, oracle and test", async (page) => {
    const titles = () => texts(page, "tbody td:nth-child(2) a");
    const clear = () => page.click("#clear-filters");
    await page.keyboard.press("3");
    await page.click(".chip.unnoticed");
    await page.click(".chip.unreached");
    assert.deepEqual(await titles(), ["replace * with +", "replace == with !="]);
    await page.selectOption("#operator-filter", "comparison");
    assert.deepEqual(await titles(), ["replace == with !="]);
    await clear();
    await page.selectOption("#oracle-filter", "implicit");
    assert.deepEqual(await titles(), ["replace + with -"]);
    await clear();
    await page.fill("#search", "ADULTS >=");
    assert.deepEqual(await titles(), ["replace > with >="]);
    await page.fill("#search", "absent");
    assert.deepEqual(await texts(page, "main h2"), ["No mutant passes the filters"]);
    await page.getByRole("link", { name: "Tests" }).click();
    await page.getByRole("button", { name: "Without an oracle" }).click();
    assert.deepEqual(await texts(page, "tbody tr"), [
      "shop::lib adds 0 0 2 1",
      "shop::lib doubles 1 0 1 0",
      "shop::lib limits::adults 0 1 2 0",
    ]);
    await page.getByRole("link", { name: "shop::lib doubles" }).click();
    await page.waitForSelector("#narrowing button");
    assert.deepEqual(await titles(), ["replace * with +", "replace * with /"]);
  });

  check("works by keyboard alone", async (page) => {
    const stops = [
      ["n", "unnoticed: replace * with +"],
      ["n", "uninfected: replace > with >="],
      ["k", "caught: replace > with <"],
      ["p", "unnoticed: replace * with +"],
      ["]", "uninfected: replace > with >="],
      ["j", "unreached: replace == with !="],
      ["[", "unnoticed: replace * with +"],
      ["Escape", ""],
    ];
    for (const [key, expected] of stops) {
      await page.keyboard.press(key);
      assert.equal(await chosen(page), expected);
    }
    await page.keyboard.type("/is_empty\n");
    assert.equal(await chosen(page), "unreached: replace == with !=");
    await page.keyboard.press("Tab");
    assert.equal(await page.getAttribute(":focus", "aria-label"), "unreached: replace == with !=");
    await page.keyboard.press("?");
    assert.ok(await page.isVisible("#keys"));
  });

  check(
    "follows the system's theme until the reader chooses",
    async (page) => {
      const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      const dark = await background();
      await page.getByRole("button", { name: "Light" }).click();
      await page.reload();
      assert.deepEqual([dark, await background()], ["rgb(18, 20, 23)", "rgb(246, 246, 243)"]);
    },
    { colorScheme: "dark" },
  );

  check(
    "gives the summary without scripts",
    async (page) => assert.match(await page.innerText("main"), /Score: 62.5% \(5 of 8\)/),
    { javaScriptEnabled: false },
  );

  check(
    "takes an address with nonsense in it",
    async (page) => {
      assert.deepEqual(await texts(page, "main h2"), ["Nothing to show"]);
      await page.getByRole("link", { name: "See the mutants" }).click();
      assert.deepEqual(await texts(page, "main h2, #missing p"), ["8 mutants"]);
    },
    { hash: "view=source&file=gone.rs&mutant=%zz&verdicts=x&oracle=constructor&mutantsRows=-x" },
  );

  check("finds a mutant by each line that the terminal prints about it", async (page) => {
    const { mutants } = run.json("report.json");
    const lines = published(run.json("report.json")).stdout.split("\n");
    const printed = lines.filter((line) => /^un\w+ +[0-9a-f]{12} /.test(line));
    assert.equal(printed.length, 3);
    await page.keyboard.press("3");
    for (const text of [...printed, ...mutants.map(({ name }) => name)]) {
      const { id } = mutants.find(({ name }) => text.includes(name));
      assert.deepEqual(await found(page, text), [id], text);
    }
  });

  test("offers commands that work, wherever the results have been moved", () => {
    const moved = join(project, "it's moved \\ $HOME ü");
    cpSync(run.out, moved, { recursive: true });
    const read = (path) => readFileSync(join(project, path), "utf8");
    const shell = (command) => {
      const script = `cargo() { shift; "$MANTIC" "$@"; }; ${command}`;
      const env = { ...process.env, MANTIC };
      execFileSync("sh", ["-c", script], { cwd: project, env, stdio: "pipe" });
    };

    async function use(page) {
      async function copied(name) {
        await page.getByRole("button", { name }).click();
        await page.getByRole("button", { name }).getByText("Copied").waitFor();
        return page.evaluate(() => navigator.clipboard.readText());
      }
      await page.keyboard.press("n");
      const trial = await copied("Copy the command to try it");
      shell(trial);
      assert.equal(read("src/lib.rs"), FILES["src/lib.rs"].replace("a * 2", "a + 2"));
      shell(trial.replace("patch -p1", "patch -R -p1"));
      assert.equal(read("src/lib.rs"), FILES["src/lib.rs"]);

      await page.getByRole("button", { name: "Copy the command to accept it" }).click();
      assert.deepEqual(await texts(page, ".hint:not(:empty)"), ["Write the reason first."]);
      for (const reason of ["it's $(only) a hint", "-1 is as good"]) {
        await page.getByLabel("Why it is harmless").fill(reason);
        shell(await copied("Copy the command to accept it"));
        await page.getByRole("button", { name: "Next survivor" }).click();
      }
      const { mutants } = mantic(project, OPERATORS).json("report.json");
      const reasons = mutants.filter((it) => it.verdict === "skipped").map((it) => it.reason);
      assert.match(reasons.join("\n"), /^.*it's \$\(only\) a hint\n.*-1 is as good$/);
      rmSync(join(project, ".cargo/mantic.toml"));
    }
    const permissions = ["clipboard-read", "clipboard-write"];
    return withPage(browser, join(moved, "report.html"), use, { permissions });
  });

  test("keeps the suggestions until the source changes", () => {
    const hasThem = () => mantic(project, OPERATORS).read("report.html").includes('"kind":"outer"');
    assert.ok(hasThem());
    appendFileSync(join(project, "src/lib.rs"), "// Changed.\n");
    assert.ok(!hasThem());
  });
});

describe("the page with every verdict", () => {
  const run = published(madeUp({ files: 2, lines: 14 }));
  const screens = [
    { colorScheme: "light", viewport: { width: 1360, height: 800 } },
    { colorScheme: "dark", viewport: { width: 360, height: 740 } },
  ];
  for (const screen of screens) {
    test(`fits ${screen.viewport.width} pixels, and passes axe when ${screen.colorScheme}`, () => {
      async function inspect(page) {
        await page.evaluate(axe.source);
        for (const key of "1n34") {
          await page.keyboard.press(key);
          const { violations } = await page.evaluate(() => axe.run({ preload: false }));
          const describeOne = ({ id, nodes: [node] }) =>
            `${id}: ${node.html} ${node.failureSummary}`;
          assert.deepEqual(violations.map(describeOne), []);
          const width = await page.evaluate(() => document.documentElement.scrollWidth);
          assert.ok(width <= screen.viewport.width, `${width} pixels after key ${key}`);
        }
      }
      return withPage(browser, run.page, inspect, screen);
    });
  }
});

test("with 20,000 mutants in one file, only what is near the screen is drawn", () =>
  withPage(browser, published(madeUp({ files: 1, lines: 20_000 })).page, async (page) => {
    const size = () => page.evaluate(() => document.querySelectorAll("*").length);
    await page.keyboard.press("k");
    const place = await page.locator(".line.chosen[data-line='20000']").boundingBox();
    assert.ok(place.y > 0 && place.y < 800, `the line is at ${place.y}`);
    assert.ok((await size()) < 10_000);

    await page.evaluate(() => document.querySelector("[data-first='10001']").scrollIntoView());
    await page.click("[data-line='10010'] .pill");
    assert.match(await page.textContent(".details"), /in sum_10009/);

    await page.keyboard.press("3");
    await page.getByRole("button", { name: "Show more (19,900 left)" }).click();
    assert.equal(await page.locator("tbody tr").count(), 200);
  }));

test("with hundreds of files, the list and the menu lead to every one", () =>
  withPage(browser, published(madeUp({ files: 300, lines: 1 })).page, async (page) => {
    await page.keyboard.press("2");
    await page.getByRole("link", { name: "199 later files" }).click();
    await page.getByRole("heading", { name: "src/part_0101.rs" }).waitFor();
    await page.setViewportSize({ width: 400, height: 800 });
    await page.getByLabel("Go to file").selectOption("51 earlier files");
    assert.equal(await page.textContent(".file-heading h2"), "src/part_0050.rs");
  }));

test("code that no test runs is one row, whatever its number of mutants", () => {
  const report = madeUp({ files: 1, lines: 3, verdicts: ["unreached"] });
  report.mutants[1].function = report.mutants[0].function;
  return withPage(browser, published(report).page, async (page) => {
    await page.keyboard.press("3");
    assert.deepEqual(await texts(page, "tbody td:nth-child(2) a"), [
      "all of sum_0, with 2 mutants",
      "replace + with -",
    ]);
  });
});
