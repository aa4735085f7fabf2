// Moving from mutant to mutant, and from file to file, among those that the filters let through.

import { count } from "./dom.js";
import { activeFilters, clearFilters, filtered } from "./filters.js";
import { tell } from "./notice.js";
import { allMutants, filesByPath, isOpen, mutantsById, report } from "./report.js";
import { change, namesNoPlace, state, toMutant } from "./state.js";

export const FORWARD = 1;
export const BACK = -1;

/** What a reader can walk through, and what one of its stops is called. */
export const MUTANT_WALK = { noun: "mutant", includes: () => true };
export const SURVIVOR_WALK = { noun: "survivor", includes: isOpen };

export function currentMutant() {
  return mutantsById.get(state.mutant);
}

/** The file that the state names, if the report has it. */
function namedFile() {
  return currentMutant()?.file ?? filesByPath.get(state.file);
}

/** The file to show. There is none if the address names only what the report lacks. */
export function currentFile() {
  return namesNoPlace() ? (filtered().mutants[0]?.file ?? report.files[0]) : namedFile();
}

/** The mutant at which to open a file, given those of its mutants that pass the filters. */
export function firstOfInterest(mutants) {
  return mutants.find(isOpen) ?? mutants[0];
}

/** The changes that show `view`. With no file open, the source opens at the filters' first match. */
export function toView(view) {
  const [first] = filtered().mutants;
  const opensMatch = view === "source" && namesNoPlace() && first && activeFilters().length > 0;
  return opensMatch ? toMutant(first) : { view };
}

/** Shows `mutant`, or with none only the file. The back button undoes a whole walk at once. */
export function choose(mutant) {
  change(mutant ? toMutant(mutant) : { file: currentFile()?.path ?? "", mutant: "" }, "walk");
}

/** The `stops` of a walk that pass the filters, and the chosen one's `number`, or else 0. */
export function progressOf(walk) {
  const stops = filtered().mutants.filter(walk.includes);
  return { stops, number: stops.indexOf(currentMutant()) + 1 };
}

/** Such as "3 survivors", or "3 survivors and 1 timeout". */
function countStops(walk, stops) {
  const isTimeout = (mutant) => walk === SURVIVOR_WALK && mutant.verdict === "timeout";
  const timeouts = stops.filter(isTimeout).length;
  const parts = [
    stops.length > timeouts && count(stops.length - timeouts, walk.noun),
    timeouts > 0 && count(timeouts, "timeout"),
  ];
  return parts.filter(Boolean).join(" and ");
}

export function step(walk, direction) {
  const { stops } = progressOf(walk);
  const next = neighbour(stops, direction);
  if (next) {
    choose(next);
  } else if (stops.length > 0) {
    tellEnd(countStops(walk, stops), direction, stops.at(direction === FORWARD ? 0 : -1));
  } else {
    tellEmpty(walk);
  }
}

export function stepToFile(direction) {
  const byFile = Map.groupBy(filtered().mutants, (mutant) => mutant.file);
  const stops = [...byFile.values()].map(firstOfInterest);
  const here = state.view === "source" ? currentFile() : namedFile();
  const others = stops.filter((mutant) => mutant.file !== here);
  const next = neighbour(others, direction, here);
  if (next) {
    choose(next);
  } else if (stops.length > 0) {
    tellEnd(count(stops.length, "file"), direction, stops.at(direction === FORWARD ? 0 : -1));
  } else {
    tellEmpty(MUTANT_WALK);
  }
}

/** The nearest of `mutants` in that direction, from the chosen mutant or the top of `file`. */
function neighbour(mutants, direction, file = namedFile()) {
  if (!file) {
    return mutants.at(direction === FORWARD ? 0 : -1);
  }
  const here = currentMutant()?.index ?? file.mutants[0].index - 0.5;
  return direction === FORWARD
    ? mutants.find((mutant) => mutant.index > here)
    : mutants.findLast((mutant) => mutant.index < here);
}

function tellEnd(stops, direction, otherEnd) {
  const [end, other] = direction === FORWARD ? ["end", "first"] : ["start", "last"];
  const offer = { label: `Go to the ${other}`, click: () => choose(otherEnd) };
  tell(`You are at the ${end} of ${stops}.`, otherEnd === currentMutant() ? null : offer);
}

function tellEmpty(walk) {
  const hidden = allMutants.filter(walk.includes);
  if (hidden.length === 0) {
    tell(`This report has no ${walk.noun}.`);
    return;
  }
  function clearAndStep() {
    clearFilters();
    choose(neighbour(hidden, FORWARD) ?? hidden[0]);
  }
  const offer = { label: "Clear the filters", click: clearAndStep };
  tell(`The filters hide the ${countStops(walk, hidden)} of this report.`, offer);
}
