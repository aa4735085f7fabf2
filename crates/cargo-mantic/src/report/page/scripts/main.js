// Starts the page, and shows the view that the state names.

import { byId, fill } from "./dom.js";
import { setUpFilterBars, unfoldFilters, updateFilterBars } from "./filter-bar.js";
import { filtered } from "./filters.js";
import { setUpKeys } from "./keys.js";
import { missingFrom } from "./missing.js";
import { mutantList, noMatch } from "./mutant-list.js";
import { dismissNotice } from "./notice.js";
import { overview } from "./overview.js";
import { keepingPlace, setUpPlaces } from "./places.js";
import { allMutants, report, scoreOf, tally } from "./report.js";
import { SourceView, noSource } from "./source.js";
import { addressOf, state, watchState } from "./state.js";
import { currentFile, currentMutant, toView } from "./steps.js";
import { testList } from "./test-list.js";
import { setUpTheme } from "./theme.js";

const MAX_NAMED_PACKAGES = 2;
const VIEWS = ["overview", "source", "mutants", "tests"];

let shownView = null;
let sourceView = null;

function showView() {
  const view = VIEWS.includes(state.view) && allMutants.length > 0 ? state.view : "overview";
  if (view !== shownView) {
    unfoldFilters(false);
  }
  const { name, draw } = contentOf(view);
  keepingPlace(name, () => {
    for (const link of byId("views").children) {
      link.href = addressOf(toView(link.dataset.view));
      link.setAttribute("aria-current", link.dataset.view === view ? "page" : "false");
    }
    dismissNotice();
    updateFilterBars(view);
    fill(byId("missing"), missingFrom(state.view));
    measureHeader();
    draw();
  });
  sourceView?.revealMutant();
  shownView = view;
}

/** How to `draw` a view, and the `name` under which the reader's place in it is kept. */
function contentOf(view) {
  const plain = (name, make) => ({ name, draw: () => drawPlain(make) });
  switch (view) {
    case "overview":
      return plain(view, overview);
    case "mutants":
      return plain(`${view} ${filtered().key}`, mutantList);
    case "tests":
      return plain(`${view} ${state.noCatches} ${state.testSearch}`, testList);
    default:
      if (!currentFile()) {
        return plain("no source", noSource);
      }
      if (filtered().mutants.length === 0 && !currentMutant()) {
        return plain("no match", noMatch);
      }
      return { name: `${view} ${currentFile().path}`, draw: drawSource };
  }
}

/** Shows a view that is made anew on each change. */
function drawPlain(make) {
  sourceView?.close();
  sourceView = null;
  fill(byId("main"), make());
}

/** Shows the source, which keeps what has not changed. */
function drawSource() {
  if (!sourceView) {
    sourceView = new SourceView();
    fill(byId("main"), sourceView.node);
  }
  sourceView.update();
}

/** The styles need the height of the header, which wraps, to keep the panes below it. */
function measureHeader() {
  const header = byId("top");
  // On a narrow screen, the title scrolls out of sight.
  const height = header.offsetHeight + parseFloat(getComputedStyle(header).top);
  document.documentElement.style.setProperty("--header-height", `${height}px`);
}

function projectName() {
  const named = report.packages.slice(0, MAX_NAMED_PACKAGES).join(", ");
  const others = report.packages.length - MAX_NAMED_PACKAGES;
  return others > 0 ? `${named} and ${others} more` : named;
}

document.title = `${projectName() || "Report"}: ${scoreOf(tally(allMutants))} · Mantic`;
fill(byId("project"), projectName());
byId("top").hidden = false;
byId("views").hidden = allMutants.length === 0;
new ResizeObserver(measureHeader).observe(byId("top"));
setUpTheme();
setUpKeys();
setUpFilterBars();
setUpPlaces();
watchState(showView);
