// The panel about one mutant: what it changes, why it has its verdict, and what to do.

import { count, element, fill, numeral } from "./dom.js";
import { surroundings } from "./lines.js";
import { IMPLICIT_ORACLES, isOpen, placeOf, report } from "./report.js";
import { change } from "./state.js";
import { BACK, FORWARD, currentFile, stepToMutant, stepToSurvivor } from "./steps.js";
import { badge, copyable, note, prose, testLink } from "./widgets.js";

const MAX_DIFF_LINES = 6;
const MAX_UNFOLDED_TESTS = 5;

export function closeDetails() {
  change({ file: currentFile().path, mutant: "" });
}

export class Details {
  #body = element("div.details-body");
  #close = element("button.close", { "aria-label": "Close", click: closeDetails }, "×");

  constructor() {
    const step = (label, title, click) => element("button", { title, click }, label);
    const steps = element(
      "div.steps",
      {},
      step("Previous", "Previous mutant (k)", () => stepToMutant(BACK)),
      step("Next", "Next mutant (j)", () => stepToMutant(FORWARD)),
      step("Next survivor", "Next survivor or timeout (n)", () => stepToSurvivor(FORWARD)),
      this.#close,
    );
    this.node = element(
      "section.details",
      { "aria-label": "The chosen mutant" },
      steps,
      this.#body,
    );
  }

  show(mutant) {
    this.#close.hidden = !mutant;
    fill(this.#body, mutant ? story(mutant) : note("Choose a mutant to see it in the source."));
    this.node.scrollTop = 0;
  }
}

function story(mutant) {
  const owner = mutant.owner ? ` in ${mutant.owner}` : "";
  return [
    element("p", {}, badge(mutant.verdict), " ", element("span.note", {}, mutant.operator)),
    element("h2.name", {}, mutant.action),
    note(`${placeOf(mutant)}${owner}`),
    diff(mutant),
    mutant.remedy && element(`p.remedy.${mutant.verdict}`, {}, prose(mutant.remedy)),
    folded(mutant.suggestions.map(suggested), 1, "div"),
    element("p", {}, mutant.explanation),
    mutant.verdict === "caught" ? catchers(mutant) : runners(mutant),
    mutant.reason && note("Reason: ", prose(mutant.reason)),
    commands(mutant),
  ];
}

function diff(mutant) {
  const { before, original, after } = surroundings(mutant);
  const indent = before.slice(0, before.length - before.trimStart().length);
  const lines = original.replaceAll(`\n${indent}`, "\n").split("\n");
  if (lines.length > MAX_DIFF_LINES) {
    lines.splice(MAX_DIFF_LINES - 2, lines.length - MAX_DIFF_LINES + 1, "…");
  }
  const side = (style, tag, text) =>
    element(`pre.${style}`, {}, before.trimStart(), text !== "" && element(tag, {}, text), after);
  return element(
    "div.diff",
    {},
    side("removed", "del", lines.join("\n")),
    side("added", "ins", mutant.replacement),
  );
}

const HEADINGS_OF_SUGGESTIONS = {
  outer: "Suggested assertion",
  inner: "Suggested inner oracle",
  test: "Suggested test",
};

function suggested({ kind, test, file, code, catches }) {
  const others = catches.length - 1;
  const command = `cargo mantic suggest ${kind === "inner" ? "--inner " : ""}--write`;
  return element(
    "div.suggestion",
    {},
    element("h3", {}, HEADINGS_OF_SUGGESTIONS[kind]),
    copyable(code, "the suggestion"),
    note(
      kind === "test"
        ? `For ${file}. `
        : ["For ", element("span.name", {}, test), ` in ${file}. `],
      others > 0 && `It also catches ${count(others, "other mutant")}. `,
      prose(`\`${command}\` adds it.`),
    ),
  );
}

function catchers(mutant) {
  const catches = mutant.catches.map(({ test, oracle, message }) => {
    const kind = IMPLICIT_ORACLES.includes(oracle) ? `${oracle}, implicit` : oracle;
    return testItem(test, kind, message);
  });
  const catching = new Set(mutant.catches.map(({ test }) => test));
  const passing = mutant.tests.filter((test) => !catching.has(test));
  return [
    folded(catches, MAX_UNFOLDED_TESTS, "ul.tests"),
    passing.length > 0 && [
      element("p", {}, `It gets past ${count(passing.length, "other test")}:`),
      runnerList(mutant, passing),
    ],
  ];
}

function runners(mutant) {
  const unnamed = mutant.verdict === "timeout" ? 0 : mutant.testCount - mutant.tests.length;
  const rest = `and ${numeral(unnamed)} more, which \`--matrix\` would name`;
  return [runnerList(mutant, mutant.tests), isOpen(mutant) && unnamed > 0 && note(prose(rest))];
}

function runnerList(mutant, tests) {
  const infected = new Set(mutant.infected);
  const infectedFirst = tests.toSorted((a, b) => infected.has(b) - infected.has(a));
  const items = infectedFirst.map((test) => testItem(test, infected.has(test) && "infected"));
  return folded(items, MAX_UNFOLDED_TESTS, "ul.tests");
}

function testItem(test, tag, message) {
  return element(
    "li",
    {},
    testLink(report.tests[test]),
    tag && [" ", element("span.tag", {}, tag)],
    message && element("pre.note", {}, message),
  );
}

/** The first `shown` of `items` in a `holder`, and the rest in another that is folded away. */
function folded(items, shown, holder) {
  const rest = items.slice(shown);
  const summary = element("summary", {}, `${numeral(rest.length)} more`);
  return [
    items.length > 0 && element(holder, {}, items.slice(0, shown)),
    rest.length > 0 && element("details", {}, summary, element(holder, {}, rest)),
  ];
}

function commands(mutant) {
  const accept = `accept = [{ id = "${mutant.id}", reason = "..." }]`;
  return [
    element("h3", {}, "Try it in the real source"),
    copyable(`cargo mantic show ${mutant.id} --diff | patch -p1`, "the command"),
    isOpen(mutant) && [
      element("h3", {}, "If it is harmless, say so in .cargo/mantic.toml"),
      copyable(accept, "the setting"),
    ],
  ];
}
