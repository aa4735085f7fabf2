// What an address names that this report lacks, as a link from an earlier audit may.

import { element } from "./dom.js";
import { MENUS } from "./filter-bar.js";
import { filesByPath, mutantsById, report } from "./report.js";
import { state } from "./state.js";
import { prose } from "./widgets.js";

const LACKS_FILTER_VALUE = {
  package: (name) => `This report has no mutant in the package \`${name}\`.`,
  path: (path) => `This report has no mutant in \`${path}\`.`,
  operator: (name) => `This report has no mutant of the operator \`${name}\`.`,
  oracle: (kind) => `This report has no catch by an oracle of the kind \`${kind}\`.`,
};

/** A paragraph for each such thing that would show in `view`. */
export function missingFrom(view) {
  const sentences = [
    ...(view === "source" ? missingPlace() : []),
    ...(view === "source" || view === "mutants" ? missingFilterValues() : []),
  ];
  return [...new Set(sentences)].map((sentence) => element("p", {}, prose(sentence)));
}

function missingPlace() {
  if (mutantsById.has(state.mutant)) {
    return [];
  }
  const mutant =
    `This report has no mutant \`${state.mutant}\`. ` +
    "Its code has changed, or this audit left it out.";
  return [
    state.mutant !== "" && mutant,
    state.file !== "" && !filesByPath.has(state.file) && LACKS_FILTER_VALUE.path(state.file),
  ].filter(Boolean);
}

function missingFilterValues() {
  const sentences = Object.entries(MENUS)
    .filter(([name, values]) => state[name] !== "" && !values.includes(state[name]))
    .map(([name]) => LACKS_FILTER_VALUE[name](state[name]));
  if (state.test !== "" && !report.tests.includes(state.test)) {
    sentences.push(`This report has no test \`${state.test}\`.`);
  }
  if (state.new !== "" && !report.files.some((file) => file.mutants.some((it) => it.isNew))) {
    sentences.push("This report marks no survivor as new.");
  }
  return sentences;
}
