// Which mutants the filters let through, and the changes of state that set them.

import { IMPLICIT_ORACLES, VERDICTS, allMutants, filesByPath } from "./report.js";
import { involves, mutantsById, report, tally } from "./report.js";
import { search } from "./search.js";
import { NO_FILTERS, change, namesNoPlace, state, toMutant } from "./state.js";

/** What a test can do to a mutant, beyond running it. The list of tests counts each. */
export const ROLES = new Map([
  ["catches", { label: "caught by it", holds: () => true }],
  [
    "implicit",
    {
      label: "caught by it without an oracle",
      holds: ({ oracle }) => IMPLICIT_ORACLES.includes(oracle),
    },
  ],
  ["sole", { label: "caught by it alone", holds: (_, mutant) => mutant.catches.length === 1 }],
]);

/** For each filter, the condition that a value of it puts on a mutant. */
const CONDITIONS = {
  verdicts(_, filters) {
    const verdicts = chosenVerdicts(filters);
    return (mutant) => verdicts.length === 0 || verdicts.includes(mutant.verdict);
  },
  search: (text) => (mutant) => search(text).has(mutant),
  package: (name) => (mutant) => mutant.package === name,
  path: (path) => (mutant) => mutant.file.path === path,
  operator: (name) => (mutant) => mutant.operator === name,
  oracle(name) {
    const kinds = name === "implicit" ? IMPLICIT_ORACLES : [name];
    return (mutant) => kinds.includes(mutant.oracle);
  },
  test(name, filters) {
    const wanted = report.tests.indexOf(name);
    const role = ROLES.get(filters.role);
    return role
      ? (mutant) => mutant.catches.some((it) => it.test === wanted && role.holds(it, mutant))
      : (mutant) => involves(mutant, (test) => test === wanted);
  },
  new: () => (mutant) => mutant.isNew,
  suggested: () => (mutant) => mutant.suggestions.length > 0,
  unfinished: () => (mutant) => mutant.isUnfinished,
};

let lastFiltered = null;

/** The condition that all of `filters` put on a mutant. */
export function passing(filters) {
  const conditions = Object.entries(CONDITIONS)
    .filter(([name]) => filters[name])
    .map(([name, condition]) => condition(filters[name], filters));
  return (mutant) => conditions.every((holds) => holds(mutant));
}

/**
 * `mutants` pass every one of `filters`, and `counts` tally those that pass all but that of
 * verdicts. The same filters give the same object, with the same `key`.
 */
export function filtered(filters = state) {
  const key = JSON.stringify(Object.keys(NO_FILTERS).map((name) => filters[name]));
  if (lastFiltered?.key !== key) {
    const candidates = allMutants.filter(passing({ ...filters, verdicts: "" }));
    const mutants = candidates.filter(passing({ verdicts: filters.verdicts }));
    lastFiltered = { key, mutants, members: new Set(mutants), counts: tally(candidates) };
  }
  return lastFiltered;
}

export function chosenVerdicts(filters = state) {
  return filters.verdicts.split(",").filter((verdict) => VERDICTS.includes(verdict));
}

/** The names of the filters that are set. */
export function activeFilters() {
  return Object.keys(CONDITIONS).filter((name) => state[name] !== "");
}

/** Sets filters, and leaves no mutant or file open that they hide. */
export function changeFilters(changes, series = null) {
  const place = placeAmong(filtered({ ...state, ...changes }), Boolean(changes.search?.trim()));
  change({ ...changes, ...place, mutantsRows: "" }, series);
}

export function clearFilters() {
  changeFilters(NO_FILTERS);
}

/** The changes that lead to the first of `mutants`, after a search or if the present is hidden. */
function placeAmong({ mutants, members }, isSearch) {
  const present = mutantsById.get(state.mutant);
  const file = filesByPath.get(state.file);
  const passes = present ? members.has(present) : file?.mutants.some((it) => members.has(it));
  if (!isSearch && (passes || namesNoPlace())) {
    return {};
  }
  if (state.view !== "source") {
    return { file: "", mutant: "" };
  }
  return mutants.length > 0 ? toMutant(mutants[0]) : { mutant: "" };
}
