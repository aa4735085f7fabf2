// Small parts that several views share.

import { announce, element, fill, numeral } from "./dom.js";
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

/** A bar with a part for each scored verdict in a tally. */
export function verdictBar(counts) {
  const present = SCORED_VERDICTS.filter((verdict) => counts[verdict] > 0);
  const labels = present.map((verdict) => `${numeral(counts[verdict])} ${verdict}`);
  const label = labels.join(", ") || "nothing to score";
  const parts = present.map((verdict) =>
    element(`span.${verdict}`, { style: `flex-grow: ${counts[verdict]}` }),
  );
  return element("span.bar", { role: "img", "aria-label": label, title: label }, parts);
}

/** The address of the list of mutants, with only these filters. */
export function listAddress(filters) {
  return addressOf({ ...NO_FILTERS, view: "mutants", mutant: "", ...filters });
}

export function testLink(name) {
  return element("a.name", { href: listAddress({ test: name }) }, name);
}

/** Words in which backticks quote code. */
export function prose(text) {
  const parts = text.split("`");
  if (parts.length % 2 === 0) {
    return text;
  }
  return parts.map((part, index) => (index % 2 === 1 ? element("code", {}, part) : part));
}

/** Code with a button that copies it. */
export function copyable(code, what) {
  const block = element("pre", {}, code);
  const button = element("button", { "aria-label": `Copy ${what}`, click: copy }, "Copy");

  async function copy() {
    try {
      await navigator.clipboard.writeText(code);
      fill(button, "Copied");
      announce("Copied");
      setTimeout(() => fill(button, "Copy"), COPIED_MILLISECONDS);
    } catch {
      // A page from a plain HTTP server has no clipboard, but its reader does.
      getSelection().selectAllChildren(block);
    }
  }

  return element("div.copyable", {}, button, block);
}

export function card(title, ...children) {
  return element("section.card", {}, element("h2", {}, title), children);
}

export function note(...children) {
  return element("p.note", {}, children);
}
