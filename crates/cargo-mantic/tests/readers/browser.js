// Headless Chromium: the one on the PATH, or the one that CHROMIUM names.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
  const onPath = () => execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const executablePath = process.env.CHROMIUM ?? onPath();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Opens `file` for `use`. Any error in the page fails, and so does a request for anything else. */
export async function withPage(browser, file, use, { hash = "", ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 800 }, ...options });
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
    await page.close();
  }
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
