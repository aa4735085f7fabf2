// The user's text stays text in every format, whatever is in it.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import MarkdownIt from "markdown-it";
import { junitCases, launch, withPage } from "./browser.js";
import { madeUp } from "./made-up.js";
import { library, mantic, published } from "./mantic.js";
import { assertValid } from "./schemas.js";

const MARKUP = "</script><b>'\"%0A]]>&amp;😀`|*,:##[error]";
const FILE = `src/${MARKUP}.rs`;
const CONDITION = `text == r#"${MARKUP}\x1b"#`;
const LINE = `    if ${CONDITION} { a + 1 } else { a }`;

// The first line has a mutant after the byte-order mark. The doctest's name has the file's in it.
const SOURCE = `\ufeffpub fn next(a: u8) -> u8 { a * 2 } // <!--<script> /* data */ \0
/// \`\`\`
/// shop::odd::pick("", 1);
/// \`\`\`
pub fn pick(text: &str, a: u8) -> u8 {
${LINE}
}
`.replaceAll("\n", "\r\n");

const browser = await launch();
after(() => browser.close());

/** How control characters are shown in a line of a log, and in the page. */
const escaped = (text) => text.replaceAll("\x1b", "\\u{1b}");
const pictured = (text) => text.replaceAll("\x1b", "␛");

/** The commands that GitHub's runner would obey, with its unescaping. */
function workflowCommands(log) {
  const decode = (text) => text.replace(/%(0D|0A|3A|2C|25)/g, decodeURIComponent);
  const commands = [];
  for (const line of log.split(/[\r\n]/)) {
    const [, name, list, message] = line.match(/^\s*::([\w-]+) ?(.*?)::(.*)/) ?? [];
    if (name) {
      const pairs = list.split(",").map((pair) => pair.split(/=(.*)/, 2).map(decode));
      commands.push({ name, message: decode(message), ...Object.fromEntries(pairs) });
    } else {
      assert.ok(!line.includes("##["), line);
    }
  }
  return commands;
}

/** The code spans of a job summary. Any markup but Mantic's own fails. */
function codeIn(markdown) {
  const markdownIt = new MarkdownIt({ html: true });
  assert.ok(!/<\/?script|<em>|<b>'/.test(markdownIt.render(markdown)));
  const spans = markdownIt.parse(markdown, {}).flatMap((token) => token.children ?? []);
  return spans.filter(({ type }) => type === "code_inline").map(({ content }) => content);
}

function sliceOf(source, line, column, endColumn) {
  return source.split("\n")[line - 1].slice(column - 1, endColumn - 1);
}

describe("a real audit of awkward source", () => {
  const root = `#[path = r#"${MARKUP}.rs"#]\npub mod odd;\n`;
  const project = library({ "src/lib.rs": root, [FILE]: SOURCE });
  const run = mantic(project, "--operators=arithmetic,condition");
  const { mutants } = run.json("report.json");
  const forced = mutants.find(({ replacement }) => replacement === "true");
  const description = `replace condition ${CONDITION} with true in pick`;
  const [doctest] = forced.sample_tests;
  const originals = ["*", "*", CONDITION, CONDITION, "+", "+"];

  test("report.json", () => {
    assert.equal(run.json("report.json").sources[FILE], SOURCE);
    assert.equal(forced.name, `${FILE}:6:8: ${description}`);
    assert.ok(doctest.includes(MARKUP), doctest);
  });

  test("stryker.json", () => {
    assertValid(run);
    const { files, testFiles } = run.json("stryker.json");
    const { source, mutants } = files[FILE];
    const replaced = ({ location: { start, end } }) =>
      sliceOf(source, start.line, start.column, end.column);
    assert.deepEqual(mutants.map(replaced), originals);
    assert.equal(`shop::doc ${testFiles["shop::doc"].tests[0].name}`, doctest);
  });

  test("report.sarif", () => {
    const [{ results }] = run.json("report.sarif").runs;
    const replaced = results.map(({ locations: [{ physicalLocation }] }) => {
      assert.equal(decodeURIComponent(physicalLocation.artifactLocation.uri), FILE);
      const { startLine, startColumn, endColumn } = physicalLocation.region;
      return sliceOf(SOURCE.slice(1), startLine, startColumn, endColumn);
    });
    assert.deepEqual(replaced.sort(), originals.toSorted());
    const message = results[0].message.text.replace(/([{}])\1/g, "$1");
    assert.ok(message.includes(escaped(description)), message);
    assert.ok(message.includes(doctest), message);
  });

  test("junit.xml", async () => {
    const cases = await junitCases(browser, run.read("junit.xml"));
    const found = cases.find(({ name }) => name === `${escaped(description)} [${forced.id}]`);
    assert.equal(found.file, FILE);
    assert.ok(found.text.includes(doctest));
  });

  test("annotations", () => {
    const commands = workflowCommands(run.stdout);
    assert.deepEqual(
      commands.map(({ name, file }) => [name, file]),
      Array(4).fill(["warning", FILE]),
    );
    assert.ok(commands[0].message.includes(escaped(CONDITION)));
    assert.ok(commands[0].message.includes(doctest));
  });

  test("the job summary", () => {
    const code = codeIn(run.read("summary.md"));
    for (const text of [FILE, `${FILE}:6`, escaped(description), escaped(CONDITION)]) {
      assert.ok(
        code.some((span) => span.includes(text)),
        `no ${text} in ${code.join("\n")}`,
      );
    }
  });

  test("report.html", async () => {
    await withPage(browser, run.page, async (page) => {
      await page.getByRole("link", { name: FILE }).click();
      assert.equal(await page.textContent(".file-heading h2"), FILE);
      for (const original of originals) {
        assert.equal(await page.textContent(".listing del"), pictured(original));
        await page.keyboard.press("j");
      }
      await page.keyboard.press("Escape");
      assert.equal(await page.textContent("[data-line='6'] code"), pictured(LINE));
      assert.match(await page.textContent("[data-line='1'] code"), /^pub .* \/\* data \*\/ ␀$/);

      await page.click(`.pill[data-mutant='${forced.id}']`);
      await page.getByRole("link", { name: doctest }).click();
      await page.waitForSelector("table");
      await page.reload();
      assert.equal(await page.textContent("#match-count"), "2 of 6 mutants");
    });
  });
});

describe("names that no compiler gives", () => {
  const name = `a\r\n::error::b\t\0\x07\x7f\ufeff\uffff{0}[c](1)${MARKUP}`;
  const shown = `a\\r\\n::error::b\\t\\u{0}\\u{7}\\u{7f}\ufeff\\u{ffff}{0}[c](1)${MARKUP}`;
  const report = madeUp({ files: 1, lines: 3 });
  report.sources = { [name]: report.sources["src/part_0000.rs"] };
  for (const mutant of report.mutants) {
    const texts = { file: name, name, package: name, function: name, reason: name, needs: name };
    Object.assign(mutant, texts, { sample_tests: [name] });
  }
  report.mutants[0].caught_by = [{ test: name, oracle: "panic", message: name }];
  const run = published(report);

  test("the JSON formats", () => {
    assertValid(run);
    assert.deepEqual(Object.keys(run.json("stryker.json").files), [name]);
    const [{ message }] = run.json("report.sarif").runs[0].results;
    assert.ok(message.text.includes("{{0}}\\[c\\](1)"), message.text);
  });

  test("junit.xml", async () => {
    const cases = await junitCases(browser, run.read("junit.xml"));
    assert.deepEqual(
      cases.map(({ file }) => file),
      [shown, shown, shown],
    );
  });

  test("annotations and the job summary", () => {
    const commands = workflowCommands(run.stdout);
    assert.deepEqual(
      commands.map(({ name, file }) => [name, file]),
      Array(2).fill(["warning", name]),
    );
    assert.ok(codeIn(run.read("summary.md")).includes(shown));
  });

  test("report.html", async () => {
    await withPage(browser, run.page, async (page) => {
      for (const key of "1j34") {
        await page.keyboard.press(key);
        const text = await page.textContent("main");
        assert.ok(text.includes(`a␍\n::error::b\t␀␇\ufffd\ufeff\uffff{0}[c](1)${MARKUP}`), text);
      }
    });
  });
});
