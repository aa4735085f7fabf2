// The panel about one mutant: what it changes, why it has its verdict, and what to do.

import { commandsFor } from "./commands.js";
import { count, element, fill, numeral } from "./dom.js";
import { breakable } from "./joints.js";
import { surroundings } from "./lines.js";
import { IMPLICIT_ORACLES, isOpen, placeOf, report } from "./report.js";
import { BACK, FORWARD, MUTANT_WALK, SURVIVOR_WALK, choose, progressOf, step } from "./steps.js";
import { copyable, mutantBadge, note, prose, tag, testLink } from "./widgets.js";

const MAX_DIFF_LINES = 6;
const MAX_UNFOLDED_TESTS = 5;

export class Details {
  #body = element("div.details-body");
  #close = element("button.close", { "aria-label": "Close", click: () => choose(null) }, "×");
  #steppers = [stepper(SURVIVOR_WALK, "p", "n"), stepper(MUTANT_WALK, "k", "j")];
  #mutant = null;

  node = element(
    "section.details",
    { "aria-label": "The chosen mutant" },
    element(
      "div.steps",
      {},
      this.#steppers.map(({ node }) => node),
      this.#close,
    ),
    this.#body,
  );

  show(mutant) {
    for (const { update } of this.#steppers) {
      update();
    }
    // A change of filters is not to lose a reason that the reader has begun to write.
    if (mutant !== this.#mutant) {
      this.#mutant = mutant;
      this.#close.hidden = !mutant;
      fill(this.#body, mutant ? story(mutant) : note("Choose a mutant to see it in the source."));
      this.node.scrollTop = 0;
    }
  }
}

/** The `node` with the two buttons of a walk, and how to `update` the count between them. */
function stepper(walk, backKey, forwardKey) {
  const button = (sign, name, key, direction) => {
    const label = `${name} ${walk.noun}`;
    const click = () => step(walk, direction);
    return element("button", { "aria-label": label, title: `${label} (${key})`, click }, sign);
  };
  const progress = element("span.progress");

  function update() {
    const { stops, number } = progressOf(walk);
    const hasTimeouts = walk === SURVIVOR_WALK && stops.some((it) => it.verdict === "timeout");
    const noun = hasTimeouts ? "not caught" : `${walk.noun}${stops.length === 1 ? "" : "s"}`;
    const figure = `${number > 0 ? `${numeral(number)} of ` : ""}${numeral(stops.length)}`;
    fill(progress, element("b", {}, figure), " ", noun);
    node.classList.toggle("empty", stops.length === 0);
  }

  const node = element(
    "div.stepper",
    {},
    button("‹", "Previous", backKey, BACK),
    progress,
    button("›", "Next", forwardKey, FORWARD),
  );
  return { node, update };
}

function story(mutant) {
  const owner = mutant.owner ? ` in ${mutant.owner}` : "";
  return [
    element("p", {}, mutantBadge(mutant), " ", element("span.note", {}, mutant.operator)),
    element("h2.name", {}, breakable(mutant.action)),
    note(breakable(`${placeOf(mutant)}${owner}`)),
    diff(mutant),
    mutant.remedy && element(`p.remedy.${mutant.verdict}`, {}, prose(mutant.remedy)),
    folded(mutant.suggestions.map(suggested), 1, "div"),
    element("p", {}, mutant.explanation),
    mutant.verdict === "caught" ? catchers(mutant) : runners(mutant),
    mutant.reason && note("Reason: ", prose(mutant.reason)),
    commandsFor(mutant),
  ];
}

function diff(mutant) {
  const { before, original, after } = surroundings(mutant);
  const indent = before.slice(0, before.length - before.trimStart().length);
  const lines = original.replaceAll(`\n${indent}`, "\n").split("\n");
  if (lines.length > MAX_DIFF_LINES) {
    lines.splice(MAX_DIFF_LINES - 2, lines.length - MAX_DIFF_LINES + 1, "…");
  }
  const side = (style, edit, text) =>
    element(
      `pre.${style}`,
      {},
      breakable(before.trimStart()),
      text !== "" && element(edit, {}, breakable(text)),
      breakable(after),
    );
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
        ? breakable(`For ${file}. `)
        : ["For ", element("span.name", {}, breakable(test)), breakable(` in ${file}. `)],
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

function testItem(test, remark, message) {
  return element(
    "li",
    {},
    testLink(report.tests[test]),
    remark && tag(remark),
    report.unstableTests.includes(report.tests[test]) && tag("flaky"),
    message && element("pre.note", {}, breakable(message)),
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
