// Small parts that several views share.

import { announce, element, fill, numeral } from "./dom.js";
import { breakable } from "./joints.js";
import { SCORED_VERDICTS } from "./report.js";
import { NO_FILTERS, addressOf } from "./state.js";

const COPIED_MILLISECONDS = 1500;

/** A verdict's shape, so that colour is never the only sign of it. */
export function shape(verdict) {
  return element(`span.shape.${verdict}`, { "aria-hidden": true });
}

export function badge(verdict) {
  return element(`span.badge.${verdict}`, {}, shape(verdict), verdict);
}

export function mutantBadge({ verdict, isNew }) {
  return [badge(verdict), isNew && tag("new", "new")];
}

export function tag(text, style = "plain") {
  return [" ", element(`span.tag.${style}`, {}, text)];
}

/** A bar with a part for each scored verdict in a tally. */
export function verdictBar(counts) {
  const present = [...SCORED_VERDICTS, "unfinished"].filter((verdict) => counts[verdict] > 0);
  const labels = present.map((verdict) => `${numeral(counts[verdict])} ${verdict}`);
  const label = labels.join(", ") || "nothing to score";
  const parts = present.map((verdict) =>
    element(`span.${verdict}`, { style: `flex-grow: ${counts[verdict]}` }),
  );
  return element("span.bar", { role: "img", "aria-label": label, title: label }, parts);
}

/** The address of the list of mutants, with only these filters. */
export function listAddress(filters) {
  const start = { file: "", mutant: "", mutantsRows: "" };
  return addressOf({ ...NO_FILTERS, view: "mutants", ...start, ...filters });
}

export function testLink(name) {
  return element("a.name", { href: listAddress({ test: name }) }, breakable(name));
}

/** Words in which backticks quote code. */
export function prose(text) {
  const parts = text.split("`");
  if (parts.length % 2 === 0) {
    return breakable(text);
  }
  const code = (part) => element("code", {}, breakable(part));
  return parts.map((part, index) => (index % 2 === 1 ? code(part) : breakable(part)));
}

/** Code with a button that copies it, or else names the `obstacle` to using it. */
export function copyable(code, what, obstacle = null) {
  const block = element("pre", {}, code.split(/(?<=\n)/).map(codeLine));
  const button = element("button", { "aria-label": `Copy ${what}`, click: copy }, "Copy");
  const hint = element("p.hint", { role: "status" });

  async function copy() {
    if (obstacle) {
      fill(hint, obstacle);
    } else if (await toClipboard(code, block)) {
      fill(button, "Copied");
      announce("Copied");
      setTimeout(() => fill(button, "Copy"), COPIED_MILLISECONDS);
    } else {
      fill(
        hint,
        "This browser does not let the page copy. The text is selected: press Ctrl+C or ⌘C.",
      );
    }
    hint.scrollIntoView({ block: "nearest" });
  }

  return element("div.copyable", {}, button, block, hint);
}

function codeLine(text) {
  const indent = text.match(/^ */)[0].length;
  return element("span", { style: `--indent: ${indent}ch` }, breakable(text));
}

/** Whether `text` could be copied. If it could not, `node`, which shows it, is left selected. */
async function toClipboard(text, node) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page from a plain HTTP server has no such clipboard, but may still copy a selection.
    getSelection().selectAllChildren(node);
    return document.execCommand("copy");
  }
}

export function card(title, ...children) {
  return element("section.card", {}, element("h2", {}, title), children);
}

export function note(...children) {
  return element("p.note", {}, children);
}
