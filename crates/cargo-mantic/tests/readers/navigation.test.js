// report.html has no dead ends: each step can be undone, and one that cannot be taken says why.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, describe, test } from "node:test";
import { found, launch, listed, functionAfter, texts, withPage } from "./browser.js";
import { eventful, madeUp } from "./made-up.js";
import { published } from "./mantic.js";

const browser = await launch();
after(() => browser.close());

const report = eventful();
const ids = (...numbers) => numbers.map((number) => report.mutants[number].id);
const heading = async (page) => (await texts(page, "main h2")).join();
const notice = async (page) => (await texts(page, "#notice span")).join();
const scroll = (page) => page.evaluate(() => scrollY);
const go = (page, hash) => page.evaluate((hash) => void (location.hash = hash), hash);

describe("a stopped audit with timeouts, flaky tests, new survivors and two packages", () => {
  const run = published(report);
  const check = (name, use, options) => test(name, () => withPage(browser, run.page, use, options));

  check("has each of those in its overview, with a way to their mutants", async (page) => {
    assert.deepEqual(await texts(page, ".figure"), [
      "2 new",
      "30 unnoticed",
      "30 uninfected",
      "30 unreached",
      "30 timeout",
      "2 still open",
    ]);
    assert.match(await page.innerText(".headline"), /1 newly caught, 2 new survivors, 118 known/);
    assert.match(await page.getAttribute(".headline .bar", "title"), /30 timeout, 2 unfinished$/);
    assert.deepEqual(await texts(page, ".card li.name"), [
      "2 mutants, since the audit was stopped",
    ]);
    assert.deepEqual(await texts(page, "[id^=packages-row]:is(tr)"), [
      "shop 19.6% 80 1 2",
      "till 20.0% 40 1 0",
    ]);
    const lists = [
      ["Run the audit again", ids(6, 13)],
      ["shop::lib moody", ids(1)],
    ];
    for (const [name, expected] of lists) {
      await page.getByRole("link", { name }).click();
      assert.deepEqual(await listed(page), expected);
      await page.goBack();
    }
    await page.click("#packages-row-1 [data-title='not caught']");
    assert.equal(await heading(page), "40 of 210 mutants");
    await page.click("#new-filter");
    assert.deepEqual(await texts(page, "td.verdict"), ["uninfected new"]);
    await page.goBack();
    await page.goBack();

    await page.getByRole("link", { name: "Start with these" }).click();
    assert.deepEqual(await texts(page, ".pill"), ["- new"]);
    assert.equal(await functionAfter(page, "n"), "sum_142");
    assert.deepEqual(await texts(page, ".progress"), ["2 of 2 survivors", "2 of 2 mutants"]);
  });

  check("undoes one filter or one search with Back, and keeps a list's place", async (page) => {
    await page.keyboard.press("3");
    await page.click(".chip.timeout");
    await page.selectOption("#path-filter", "src/part_0001.rs");
    await page.keyboard.type("/sum_7");
    for (const count of ["1 of 210", "10 of 210", "30 of 210"]) {
      assert.equal(await heading(page), `${count} mutants`);
      await page.goBack();
    }
    assert.equal(await heading(page), "210 mutants");

    await page.getByRole("button", { name: "Mutant", exact: true }).click();
    await page.keyboard.press("Enter");
    await page.click(".more");
    const link = page.locator("#mutants-row-150-link-0");
    await link.scrollIntoViewIfNeeded();
    const place = await scroll(page);
    await link.click();
    assert.equal(await functionAfter(page, "jj"), "sum_61");
    await page.goBack();
    assert.equal(await functionAfter(page), "sum_59");
    await page.goBack();
    assert.equal(await page.getAttribute(":focus", "id"), "mutants-row-150-link-0");
    for (const comeBack of [() => page.keyboard.type("13"), () => page.reload()]) {
      await comeBack();
      assert.equal((await listed(page))[150], ...ids(59));
      assert.equal(await scroll(page), place);
    }
  });

  check("lists every test, and each count leads to that many mutants", async (page) => {
    await page.keyboard.press("4");
    assert.equal(await heading(page), "212 tests");
    assert.match(await page.innerText("main"), /left out 2 ignored tests/);
    await page.keyboard.type("/case_0\n");
    assert.deepEqual(await texts(page, "tbody tr"), ["shop::lib tests::case_0 1 0 0 2 1"]);
    const counts = { unnoticed: ids(8), catches: ids(0, 7), "without an oracle": ids(7) };
    for (const [title, expected] of Object.entries(counts)) {
      await page.click(`[data-title='${title}']`);
      assert.deepEqual(await listed(page), expected);
      await page.goBack();
    }
    await page.click("#no-catches");
    assert.equal(await heading(page), "No test passes the filters");
    await page.fill("#test-search", "moody");
    assert.deepEqual(await texts(page, "td.text"), ["shop::lib moody flaky"]);
    await page.fill("#test-search", "case_3");
    await page.locator("td", { hasText: "runs no mutant" }).getByRole("link").click();
    assert.match(await page.innerText("main"), /This test runs no code that has a mutant/);
  });

  check("searches by place, name, id and test", async (page) => {
    await page.keyboard.press("3");
    const searches = [
      ["src/part_0000.rs:2", ids(1)],
      ["  --> src/part_0000.rs:2:41", ids(1)],
      ["src/part_0000.rs:2:43", []],
      ["/home/me/shop/src/part_0000.rs:2:", ids(1)],
      ["new unnoticed src/part_0000.rs:9: replace + with - in sum_8, and 2 more", ids(8)],
      ["unnoticed  src/part_0000.rs:9: replace + wi…", ids(8)],
      ["part_0001.rs:1", ids(70)],
      ["replace + with - in sum_1", ids(1)],
      [`replace + with - [${ids(5)}]`, ids(5)],
      ["f0f0f0f0f0f0", ids(1)],
      ["moody", ids(1)],
      ["shop::doc src/part_0002.rs - sum_140 (line 1)", ids(1)],
    ];
    for (const [text, expected] of searches) {
      assert.deepEqual(await found(page, text), expected, text);
    }
    // A doctest of that file runs mutant 1, which is in another.
    await page.fill("#search", "src/part_0002.rs");
    assert.equal(await heading(page), "70 of 210 mutants");
  });

  check("leaves no mutant open that a search or a filter hides", async (page) => {
    assert.equal(await functionAfter(page, "n/sum_14"), "sum_14");
    assert.equal(await functionAfter(page, "5"), "sum_145");
    assert.equal(await functionAfter(page, "x"), "");
    assert.equal(await heading(page), "No mutant passes the filters");
    await page.getByRole("button", { name: "Clear the filters" }).click();
    await page.selectOption("#package-filter", "shop");
    assert.equal(await functionAfter(page), "sum_0");
    assert.equal(await functionAfter(page, "3/sum_70\n2"), "sum_70");
  });

  check("says what a link names that the report lacks", async (page) => {
    const gone = "This report has no mutant abc. Its code has changed, or this audit left it out.";
    const links = [
      ["view=source&mutant=abc", [gone], "Nothing to show"],
      ["view=source&mutant=abc&file=src/part_0001.rs", [gone], "src/part_0001.rs"],
      ["view=source&file=a.rs", ["This report has no mutant in a.rs."], "Nothing to show"],
      ["view=mutants&test=old", ["This report has no test old."], "No mutant passes the filters"],
      ["view=source&mutant=f0f0f0f0f0f0", [], "src/part_0000.rs,replace + with -"],
    ];
    for (const [hash, sentences, title] of links) {
      await go(page, hash);
      assert.deepEqual([await texts(page, "#missing p"), await heading(page)], [sentences, title]);
    }
  });

  check("counts the stops of a walk, ends it, and says why it cannot go on", async (page) => {
    await page.keyboard.type("nnn");
    assert.deepEqual(await texts(page, ".progress"), ["3 of 120 not caught", "4 of 210 mutants"]);
    assert.equal(await functionAfter(page, "ppp"), "sum_1");
    assert.equal(await notice(page), "You are at the start of 90 survivors and 30 timeouts.");
    await page.getByRole("button", { name: "Go to the last" }).click();
    assert.equal(await notice(page), "");
    assert.equal(await functionAfter(page, "n]"), "sum_207");
    assert.equal(await notice(page), "You are at the end of 3 files.");

    await page.focus("#oracle-filter");
    await page.selectOption("#oracle-filter", "assertion");
    await page.keyboard.press("p");
    assert.equal(await page.inputValue("#oracle-filter"), "assertion");
    assert.match(await notice(page), /^The filters hide the 90 survivors and 30 timeouts/);
    await page.getByRole("button", { name: "Clear the filters" }).click();
    assert.equal(await functionAfter(page), "sum_1");
  });

  test("says how to use its commands from a server, and copies without a clipboard", async (t) => {
    const server = createServer((_, response) => response.end(readFileSync(run.page)));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const page = await browser.newPage();
    t.after(() => page.close().then(() => server.close()));
    // Over plain HTTP, only a page from the same machine has a clipboard.
    await page.addInitScript(() => delete Navigator.prototype.clipboard);
    await page.goto(`http://127.0.0.1:${server.address().port}/report.html`);
    await page.keyboard.press("n");
    assert.match(await page.innerText(".details"), /name its directory with -o DIR/);
    const copy = page.getByRole("button", { name: "Copy the command to try it" });
    await copy.click();
    await copy.getByText("Copied").waitFor();

    await page.evaluate(() => void (document.execCommand = () => false));
    await copy.click();
    await page.getByText("The text is selected: press Ctrl+C").waitFor();
    const selected = await page.evaluate(() => getSelection().toString());
    assert.equal(selected, `cargo mantic show ${ids(1)} --diff | patch -p1`);
  });
});

test("a report that does not name its tests says how many it lacks", () =>
  withPage(
    browser,
    published(madeUp({ files: 1, lines: 2, verdicts: ["caught"] })).page,
    async (page) => {
      await page.keyboard.type("4n");
      assert.equal(await heading(page), "2 of 500 tests");
      assert.match(await page.innerText("main"), /does not name the other 498 tests/);
      assert.equal(await notice(page), "This report has no survivor.");
    },
  ));

test("a report without mutants says why, and answers each key", () => {
  const run = published({ ...madeUp({ files: 0, lines: 0 }), is_for_diff: true });
  return withPage(browser, run.page, async (page) => {
    for (const key of "j]2/") {
      await page.keyboard.press("Escape");
      await page.keyboard.press(key);
      assert.equal(await notice(page), "This report has no mutant.");
    }
    assert.equal(await heading(page), "There is no mutant to score");
    assert.match(await page.innerText("main"), /Only the lines of a diff were audited/);
  });
});

/** Runs in the page: the controls that are too small for a finger, and the words that are broken. */
function faultsOnAPhone() {
  const faults = [];
  for (const node of document.querySelectorAll("button, select, input, #views a, td > a, li > a")) {
    const { width, height } = node.getBoundingClientRect();
    const least = node.matches(".pill") ? 32 : 44;
    if (node.checkVisibility() && Math.min(width, height) < least) {
      faults.push(`${node.outerHTML} is ${width} by ${height}`);
    }
  }
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (walker.nextNode()) {
    for (const { 0: word, index } of walker.currentNode.data.matchAll(/(?<!\S)-+\w+|\w{2,}/g)) {
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + word.length);
      const rectangles = [...range.getClientRects()];
      if (rectangles.some(({ top }) => top >= rectangles[0].bottom)) {
        faults.push(`${word} is broken`);
      }
    }
  }
  return document.documentElement.scrollWidth > 320 ? [...faults, "too wide"] : faults;
}

test("on a phone, the tabs stay, controls fit a finger, and names break at their joints", () => {
  const report = madeUp({ files: 1, lines: 21 });
  const name =
    "shop::test/integration_tests checkout::discounts::applies_only_one_voucher_to_an_order";
  for (const mutant of report.mutants) {
    mutant.sample_tests = mutant.sample_tests.map(() => name);
    mutant.function = "<impl IntoIterator for ShoppingBasket>::into_iter::running_total";
  }
  const phone = { viewport: { width: 320, height: 640 }, hasTouch: true, isMobile: true };

  async function use(page) {
    for (const view of ["Overview", "Tests", "Mutants", "Source"]) {
      await page.locator("#views").getByText(view).tap();
      assert.deepEqual(await page.evaluate(faultsOnAPhone), [], view);
      await page.evaluate(() => scrollTo(0, 500));
      const { y } = await page.locator("#views").boundingBox();
      assert.ok(y >= 0 && y <= 44, `in ${view}, the tabs are at ${y}`);
    }
    await page.getByRole("button", { name: "Filter" }).tap();
    await page.locator(".chip.unnoticed").tap();
    await page.getByRole("button", { name: "Next survivor" }).tap();
    assert.deepEqual(await page.evaluate(faultsOnAPhone), []);
    assert.equal(await page.innerText("#unfold"), "Filter 1");
  }
  return withPage(browser, published(report).page, use, phone);
});
