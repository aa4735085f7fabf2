// Choosing a file: a list beside the source, and a menu that stands in for it on a narrow screen.

import { count, element, numeral } from "./dom.js";
import { breakable } from "./joints.js";
import { isOpen, mutantsById, tally } from "./report.js";
import { addressOf, change, toMutant } from "./state.js";
import { firstOfInterest } from "./steps.js";
import { verdictBar } from "./widgets.js";

/** They are drawn anew for each letter of a search, which thousands would make slow. */
const FILES_ON_EACH_SIDE = 50;

/**
 * The files to offer around `current`, given the mutants of each file that pass the filters. Each
 * choice has the `mutant` that it opens. One without a `file` leads on to those that are left out.
 */
export function fileChoices(passing, current) {
  const all = [...passing];
  const here = all.findIndex(([file]) => file === current);
  const start = Math.max(here - FILES_ON_EACH_SIDE, 0);
  const end = start + 2 * FILES_ON_EACH_SIDE + 1;
  const choices = all.slice(start, end).map(([file, mutants]) => ({
    file,
    mutants,
    label: file.path,
    mutant: firstOfInterest(mutants),
  }));
  const leadingTo = (index, label) => ({ label, mutant: firstOfInterest(all[index][1]) });
  if (start > 0) {
    choices.unshift(leadingTo(start - 1, count(start, "earlier file")));
  }
  if (end < all.length) {
    choices.push(leadingTo(end, count(all.length - end, "later file")));
  }
  return choices;
}

export function fileLink({ file, mutants, label, mutant }, current) {
  const href = addressOf(toMutant(mutant));
  if (!file) {
    return element("a", { href }, `${label}…`);
  }
  const open = mutants.filter(isOpen).length;
  const folderLength = label.lastIndexOf("/") + 1;
  const folder = element("span.note", {}, breakable(label.slice(0, folderLength)));
  return element(
    "a",
    { href, "aria-current": file === current ? "true" : null },
    element("span", {}, folder, element("wbr"), breakable(label.slice(folderLength))),
    open > 0 && element("b", { title: "Survivors and timeouts" }, numeral(open)),
    verdictBar(tally(mutants)),
  );
}

export function fileMenu(choices) {
  const open = (event) => change(toMutant(mutantsById.get(event.target.value)));
  return element(
    "select",
    { "aria-label": "Go to file", change: open },
    element("option", { selected: "", hidden: "" }, "Go to file"),
    choices.map(({ label, mutant }) => element("option", { value: mutant.id }, label)),
  );
}
