// Headless Chromium: the one on the PATH, or the one that CHROMIUM names.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const SCREEN = { width: 1360, height: 800 };

export function launch() {
  const onPath = () => execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const executablePath = process.env.CHROMIUM ?? onPath();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** For each browser, the tab that the tests without options share. A new one costs a process. */
const sharedTabs = new Map();

/** Opens `file` for `use`. Any error in the page fails, and so does a request for anything else. */
export async function withPage(browser, file, use, { hash = "", ...options } = {}) {
  const isShared = Object.keys(options).length === 0;
  const page =
    (isShared && sharedTabs.get(browser)) ||
    (await browser.newPage({ viewport: SCREEN, ...options }));
  const address = pathToFileURL(file).href;
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => {
    if (request.url() !== address) {
      problems.push(`a request for ${request.url()}`);
    }
  });
  try {
    await page.goto(`${address}#${hash}`);
    assert.deepEqual(problems, []);
    await use(page);
    assert.deepEqual(problems, []);
  } finally {
    if (isShared) {
      await clean(page);
      sharedTabs.set(browser, page);
    } else {
      await page.close();
    }
  }
}

/** Leaves nothing of one test for the next. */
async function clean(page) {
  page.removeAllListeners("pageerror").removeAllListeners("console").removeAllListeners("request");
  await page.evaluate(() => addEventListener("pagehide", () => sessionStorage.clear()));
  await page.goto("about:blank");
  await page.setViewportSize(SCREEN);
}

/** The text of each match, with its white space made plain. */
export async function texts(page, selector) {
  const all = await page.locator(selector).allInnerTexts();
  return all.map((text) => text.replace(/\s+/g, " ").trim());
}

/** The verdict and the change of the mutant in the details. */
export async function chosen(page) {
  return (await texts(page, ".details .badge, .details h2")).join(": ");
}

/** Presses each of `keys`, and gives the function of the mutant that is then chosen, if any is. */
export async function functionAfter(page, keys = "") {
  await page.keyboard.type(keys);
  return (await texts(page, ".details h2 + .note")).join().replace(/^\S+ in /, "");
}

/** The ids of the mutants in the list. */
export function listed(page) {
  const idOf = (links) => links.map(({ hash }) => new URLSearchParams(hash).get("mutant"));
  return page.locator("tbody td:nth-child(2) a").evaluateAll(idOf);
}

/** The ids of the mutants that the list has after a search. */
export async function found(page, text) {
  await page.fill("#search", text);
  return listed(page);
}

/** The cases of a JUnit file, as the browser's strict XML parser reads them. */
export async function junitCases(browser, xml) {
  const page = await browser.newPage();
  const cases = await page.evaluate((text) => {
    const parsed = new DOMParser().parseFromString(text, "application/xml");
    const error = parsed.querySelector("parsererror");
    if (error) {
      throw new Error(error.textContent);
    }
    return [...parsed.querySelectorAll("testsuites > testsuite > testcase")].map((node) => ({
      name: node.getAttribute("name"),
      file: node.getAttribute("file"),
      outcome: node.firstElementChild?.tagName ?? "passed",
      text: node.textContent,
    }));
  }, xml);
  await page.close();
  return cases;
}
