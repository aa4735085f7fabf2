// What the page shows. It is kept in the address, so that links and the back button work.

export const NO_FILTERS = {
  /** Names with commas between them. */
  verdicts: "",
  search: "",
  operator: "",
  oracle: "",
  test: "",
  suggested: "",
};

const START = { view: "overview", file: "", mutant: "", ...NO_FILTERS };

export let state = stateInAddress();
let render = () => {};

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

/** The changes that show `mutant` in its source. */
export function toMutant(mutant) {
  return { view: "source", file: "", mutant: mutant.id };
}

/** Changes the state. Only a change of view is a step in the browser's history. */
export function change(changes) {
  const isNewView = "view" in changes && changes.view !== state.view;
  const address = addressOf(changes);
  state = { ...state, ...changes };
  try {
    if (isNewView) {
      history.pushState(null, "", address);
    } else {
      history.replaceState(null, "", address);
    }
  } catch {
    // Sandboxed frames refuse this, and some browsers do while a key is held down.
  }
  render();
}

/** Calls `listener` now, and after every change. */
export function watchState(listener) {
  render = listener;
  addEventListener("hashchange", () => {
    state = stateInAddress();
    render();
  });
  render();
}
