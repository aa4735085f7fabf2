// A file's text as lines, and one line as coloured code with its mutants marked.

import { element } from "./dom.js";
import { breakable, isJoint } from "./joints.js";
import { URGENCY } from "./report.js";
import { TOKEN_CLASSES, tokenKinds } from "./syntax.js";

/** Each line has its `text`, without the line break, and the `kinds` of its tokens. */
export function linesOf(file) {
  if (!file.lines) {
    const kinds = tokenKinds(file.text);
    let start = 0;
    file.lines = file.text.split("\n").map((whole) => {
      const text = whole.replace(/\r$/, "");
      const line = { text, kinds: kinds.subarray(start, start + text.length) };
      start += whole.length + 1;
      return line;
    });
    if (file.text.endsWith("\n")) {
      file.lines.pop();
    }
  }
  return file.lines;
}

/** The text that a mutant replaces, with what precedes and follows it on its lines. */
export function surroundings({ file, start, end }) {
  const lines = linesOf(file).slice(start.line - 1, end.line);
  const text = lines.map((line) => line.text).join("\n");
  const after = lines.at(-1)?.text.slice(end.column - 1) ?? "";
  return {
    before: text.slice(0, start.column - 1),
    original: text.slice(start.column - 1, text.length - after.length),
    after,
  };
}

export function mostUrgent(mutants) {
  return mutants.reduce(moreUrgent, undefined);
}

function moreUrgent(a, b) {
  return a && URGENCY.indexOf(a.verdict) <= URGENCY.indexOf(b.verdict) ? a : b;
}

export function covers(mutant, lineNumber) {
  return mutant !== undefined && mutant.start.line <= lineNumber && lineNumber <= mutant.end.line;
}

/**
 * The nodes of line `number`. `mutants` start on it, and get an underline. What `chosen` replaces
 * is marked as deleted, and its replacement follows.
 */
export function codeOf(line, number, mutants, chosen) {
  const marks = marksOn(line, mutants);
  if (!covers(chosen, number)) {
    return runs(line, marks, 0, line.text.length);
  }
  const isLast = chosen.end.line === number;
  const indent = line.text.length - line.text.trimStart().length;
  const from = chosen.start.line === number ? chosen.start.column - 1 : indent;
  const to = isLast ? chosen.end.column - 1 : line.text.length;
  return [
    runs(line, marks, 0, from),
    element(
      chosen.start.line === chosen.end.line ? "del.short" : "del",
      {},
      breakable(line.text.slice(from, to)),
    ),
    isLast && chosen.replacement !== "" && element("ins", {}, breakable(chosen.replacement)),
    runs(line, marks, to, line.text.length),
  ];
}

/** For each unit of the line, the mutant that marks it. A short mutant shows over a long one. */
function marksOn(line, mutants) {
  const marks = new Array(line.text.length);
  const lengthOf = (mutant) => mutant.end.column - mutant.start.column;
  // To underline whole bodies would hide all the rest.
  const marked = mutants.filter(
    (mutant) => mutant.operator !== "body" && mutant.end.line === mutant.start.line,
  );
  for (const mutant of marked.sort((a, b) => lengthOf(b) - lengthOf(a))) {
    const present = marks[mutant.start.column - 1];
    const isRival = present && lengthOf(present) === lengthOf(mutant);
    const winner = isRival ? moreUrgent(present, mutant) : mutant;
    marks.fill(winner, mutant.start.column - 1, mutant.end.column - 1);
  }
  return marks;
}

/** A node for each stretch that has one kind of token and one mark. */
function runs({ text, kinds }, marks, from, to) {
  const nodes = [];
  const limit = Math.min(to, text.length);
  let start = from;
  while (start < limit) {
    let end = start + 1;
    while (end < limit && kinds[end] === kinds[start] && marks[end] === marks[start]) {
      end += 1;
    }
    const stretch = breakable(text.slice(start, end));
    const joint = isJoint(text, start) && element("wbr");
    nodes.push(joint, run(stretch, TOKEN_CLASSES[kinds[start]], marks[start]));
    start = end;
  }
  return nodes;
}

function run(text, tokenClass, mutant) {
  if (mutant) {
    return element(`span.mark.${tokenClass}.${mutant.verdict}`, { "data-mutant": mutant.id }, text);
  }
  return tokenClass === "plain" ? text : element(`span.${tokenClass}`, {}, text);
}
