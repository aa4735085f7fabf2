// What the page shows. It is kept in the address, so that links and the back button work.

export const NO_FILTERS = {
  /** Names with commas between them. */
  verdicts: "",
  search: "",
  package: "",
  path: "",
  operator: "",
  oracle: "",
  test: "",
  /** What `test` must do to a mutant: a key of `ROLES`. */
  role: "",
  new: "",
  suggested: "",
  unfinished: "",
};

export const NO_TEST_FILTERS = { testSearch: "", noCatches: "" };

/** Each table has the column that it is sorted by, and the number of rows that it shows. */
const TABLES = ["packages", "files", "operators", "mutants", "tests"];
const TABLE_KEYS = TABLES.flatMap((name) => [`${name}Sort`, `${name}Rows`]);

const START = {
  view: "overview",
  file: "",
  mutant: "",
  ...NO_FILTERS,
  ...NO_TEST_FILTERS,
  ...Object.fromEntries(TABLE_KEYS.map((key) => [key, ""])),
};

export let state = stateInAddress();
let render = () => {};
/** The series of the last change, if it had one. */
let lastSeries = null;

function stateInAddress() {
  const given = new URLSearchParams(location.hash.replace(/^#\/?/, ""));
  const entries = Object.entries(START).map(([key, value]) => [key, given.get(key) ?? value]);
  return Object.fromEntries(entries);
}

/** The address of the present state with `changes`. */
export function addressOf(changes) {
  const entries = Object.entries({ ...state, ...changes });
  return `#/${new URLSearchParams(entries.filter(([key, value]) => value !== START[key]))}`;
}

/** Whether the reader has yet to open a file or a mutant. */
export function namesNoPlace() {
  return state.mutant === "" && state.file === "";
}

/** The changes that show `mutant` in its source. A link keeps the file, which may outlast it. */
export function toMutant(mutant) {
  return { view: "source", file: mutant.file.path, mutant: mutant.id };
}

/**
 * Changes the state, as a step that the back button undoes. Changes of one `series` that follow
 * each other, such as the letters of a search, are one step.
 */
export function change(changes, series = null) {
  const address = addressOf(changes);
  if (address !== addressOf({})) {
    const continuesSeries = series !== null && series === lastSeries;
    state = { ...state, ...changes };
    lastSeries = series;
    try {
      if (continuesSeries) {
        history.replaceState(null, "", address);
      } else {
        history.pushState(null, "", address);
      }
    } catch {
      // Sandboxed frames refuse this, and some browsers do while a key is held down.
    }
  }
  render();
}

/** Makes the next change a step of its own. */
export function endSeries() {
  lastSeries = null;
}

/** Calls `listener` now, and after every change. */
export function watchState(listener) {
  render = listener;
  // A link within the page also sends this event.
  addEventListener("popstate", () => {
    state = stateInAddress();
    endSeries();
    render();
  });
  render();
}
