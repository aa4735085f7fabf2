// One file's source, with a button for each mutant on its line.
//
// A block of lines is plain text until it nears the screen. So a long file opens at once, and the
// browser's own search still finds all of it.

import { element, fill, numeral } from "./dom.js";
import { codeOf, covers, linesOf, mostUrgent } from "./lines.js";
import { isOpen, mutantsById } from "./report.js";
import { choose } from "./steps.js";
import { shape, tag } from "./widgets.js";

const BLOCK_LINES = 50;
const MAX_BUTTONS_ON_A_LINE = 40;
const MAX_LABEL_LENGTH = 18;

export class Listing {
  #lines;
  #mutantsByLine;
  #chosen;
  #blocks = [];
  /** The element of each line that has been drawn, by its number. */
  #rows = new Map();
  #observer = new IntersectionObserver((entries) => this.#drawNearby(entries), {
    rootMargin: "100% 0px",
  });

  /** Shows `mutants`, which are some of those of `file`. */
  constructor(file, mutants) {
    this.#lines = linesOf(file);
    this.#mutantsByLine = Map.groupBy(mutants, (mutant) => mutant.start.line);
    for (let start = 0; start < this.#lines.length; start += BLOCK_LINES) {
      const lines = this.#lines.slice(start, start + BLOCK_LINES);
      const text = lines.map((line) => line.text).join("\n");
      const attributes = { "data-first": start + 1, style: `--lines: ${lines.length}` };
      const block = element("div.undrawn", attributes, text);
      this.#blocks.push(block);
      this.#observer.observe(block);
    }
    this.node = element("div.listing", { click: chooseClicked }, this.#blocks);
    this.#drawAround(1);
  }

  close() {
    this.#observer.disconnect();
  }

  /** Puts `mutant` into the source, in place of the last one. Returns its button, if any. */
  choose(mutant) {
    const last = this.#chosen;
    this.#chosen = mutant;
    for (const [number, row] of this.#rows) {
      if (covers(last, number) || covers(mutant, number)) {
        row.replaceWith(this.#row(number));
      }
    }
    if (mutant) {
      this.#drawAround(mutant.start.line);
    }
    return this.node.querySelector("[aria-current]");
  }

  #drawNearby(entries) {
    for (const entry of entries.filter((entry) => entry.isIntersecting)) {
      this.#draw(entry.target);
    }
  }

  /** The neighbours are drawn too, so that the line does not move once it is on the screen. */
  #drawAround(lineNumber) {
    const index = Math.floor((lineNumber - 1) / BLOCK_LINES);
    for (const block of this.#blocks.slice(Math.max(index - 1, 0), index + 2)) {
      this.#draw(block);
    }
  }

  #draw(block) {
    if (!block.classList.contains("undrawn")) {
      return;
    }
    block.classList.remove("undrawn");
    this.#observer.unobserve(block);
    const first = Number(block.dataset.first);
    const lines = this.#lines.slice(first - 1, first - 1 + BLOCK_LINES);
    const rows = lines.map((_, offset) => this.#row(first + offset));
    fill(block, rows);
  }

  #row(number) {
    const chosen = this.#chosen;
    const mutants = this.#mutantsByLine.get(number) ?? [];
    const buttons = mutants.slice(0, MAX_BUTTONS_ON_A_LINE);
    if (chosen?.start.line === number && !buttons.includes(chosen)) {
      buttons.push(chosen);
    }
    const hidden = mutants.length - buttons.length;
    const row = element(
      "div.line",
      { "data-line": number },
      element("code", {}, codeOf(this.#lines[number - 1], number, mutants, chosen)),
      buttons.map((mutant) => mutantButton(mutant, mutant === chosen)),
      hidden > 0 && element("span.note", {}, `and ${numeral(hidden)} more`),
    );
    const worst = mostUrgent(mutants);
    if (worst) {
      row.classList.add(worst.verdict, isOpen(worst) ? "open" : "settled");
    }
    row.classList.toggle("chosen", covers(chosen, number));
    this.#rows.set(number, row);
    return row;
  }
}

function chooseClicked(event) {
  const id = event.target.closest("[data-mutant]")?.dataset.mutant;
  if (id) {
    choose(mutantsById.get(id));
  }
}

function mutantButton(mutant, isChosen) {
  const title = `${mutant.isNew ? "new, " : ""}${mutant.verdict}: ${mutant.action}`;
  const attributes = {
    title,
    "aria-label": title,
    "data-mutant": mutant.id,
    "aria-current": isChosen ? "true" : null,
    // Thousands of tab stops would be a trap. Keys, and the buttons in the details, reach each.
    tabindex: isChosen ? 0 : -1,
  };
  const style = `${mutant.verdict}.${isOpen(mutant) ? "open" : "settled"}`;
  const label = [shape(mutant.verdict), labelOf(mutant), mutant.isNew && tag("new", "new")];
  return element(`button.pill.${style}`, attributes, label);
}

/** What the mutant puts in its place, in a word or two. */
function labelOf({ action, operator, replacement }) {
  let label = replacement;
  if (action.startsWith("delete ")) {
    label = operator === "unary" ? action : "delete";
  } else if (operator === "body") {
    label = `return ${replacement}`;
  } else if (operator === "condition" || operator === "match") {
    label = action.endsWith("true") ? "true" : "false";
  }
  const characters = [...label.replace(/\s+/g, " ").trim()];
  const ellipsis = characters.length > MAX_LABEL_LENGTH ? "…" : "";
  return characters.slice(0, MAX_LABEL_LENGTH).join("") + ellipsis;
}
