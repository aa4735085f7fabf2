// Moving from mutant to mutant, and from file to file, among those that the filters let through.

import { announce } from "./dom.js";
import { filtered } from "./filters.js";
import { filesByPath, isOpen, mutantsById, report } from "./report.js";
import { change, state, toMutant } from "./state.js";

export const FORWARD = 1;
export const BACK = -1;

export function currentMutant() {
  return mutantsById.get(state.mutant);
}

export function currentFile() {
  const named = currentMutant()?.file ?? filesByPath.get(state.file);
  return named ?? filtered().mutants[0]?.file ?? report.files[0];
}

/** The mutant at which to open a file, given those of its mutants that pass the filters. */
export function firstOfInterest(mutants) {
  return mutants.find(isOpen) ?? mutants[0];
}

export function stepToMutant(direction) {
  stepAmong(filtered().mutants, direction, "No mutant passes the filters");
}

export function stepToSurvivor(direction) {
  stepAmong(filtered().mutants.filter(isOpen), direction, "No survivor passes the filters");
}

export function stepToFile(direction) {
  const { mutants } = filtered();
  const here = currentFile();
  const others = mutants.filter((mutant) => mutant.file !== here);
  const file = neighbour(others, direction)?.file;
  if (file) {
    change(toMutant(firstOfInterest(others.filter((mutant) => mutant.file === file))));
  }
}

function stepAmong(mutants, direction, excuse) {
  const next = neighbour(mutants, direction);
  if (next) {
    change(toMutant(next));
  } else {
    announce(excuse);
  }
}

/** The nearest of `mutants` in that direction. After the last comes the first. */
function neighbour(mutants, direction) {
  if (mutants.length === 0) {
    return undefined;
  }
  // With no mutant chosen, the place is just before the file's first.
  const here = currentMutant()?.index ?? currentFile().mutants[0].index - 0.5;
  if (direction === FORWARD) {
    return mutants.find((mutant) => mutant.index > here) ?? mutants[0];
  }
  return mutants.findLast((mutant) => mutant.index < here) ?? mutants.at(-1);
}
