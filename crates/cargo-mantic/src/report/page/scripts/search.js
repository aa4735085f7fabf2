// Which mutants a search finds. Whatever the terminal prints about a mutant should find it.

import { allMutants, involves, mutantsById, placeOf, report } from "./report.js";

/** A shorter word is more likely to be a name than the start of an id. */
const MIN_ID_LENGTH = 4;
const PLACE = /^(.+?):(\d+)(?::(\d+))?$/;
/** What the terminal puts before or after a mutant, and the mark of a line that it has cut. */
const TERMINAL_FRAMING = /^--> |^new (?=un[a-z]+ed |timeout )|, and \d+ more$|^…|…$/g;

/** The ways to read a search, the most exact first. The first that finds a mutant is taken. */
const READINGS = [asIds, asName, asTestName, asStartOfName, asWords, asWordsWithTests];

const plainTests = report.tests.map(plain);
let lastSearch = null;

/** The set of mutants that `text` finds. */
export function search(text) {
  if (lastSearch?.text !== text) {
    lastSearch = { text, found: new Set(firstFinding(parseSearch(text))) };
  }
  return lastSearch.found;
}

function firstFinding(query) {
  const candidates = allMutants.filter((mutant) => query.places.every((at) => isAt(mutant, at)));
  for (const reading of READINGS) {
    const found = reading(query, candidates);
    if (found.length > 0) {
      return found;
    }
  }
  return [];
}

/** In lower case, with single spaces, and without the backticks that quote a name. */
function plain(text) {
  return text.toLowerCase().replaceAll("`", "").replace(/\s+/g, " ").trim();
}

/** The `whole` of a search, its `places` such as `src/lib.rs:7:5`, and its other `words`. */
function parseSearch(text) {
  const whole = plain(text).replace(TERMINAL_FRAMING, "");
  const query = { whole, places: [], words: [] };
  for (const word of whole.split(" ").filter(Boolean)) {
    // In a name, a colon follows the place.
    const bare = word.includes(".rs:") ? word.replace(/:$/, "") : word;
    const [, path, line, column] = bare.match(PLACE) ?? [];
    if (path?.includes(".")) {
      query.places.push({ path, line: Number(line), column: column && Number(column) });
    } else {
      query.words.push(bare);
    }
  }
  return query;
}

/** The path may lack the first directories, or have more, as one from an editor does. */
function isAt(mutant, { path, line, column }) {
  if (mutant.start.line !== line || (column !== undefined && mutant.column !== column)) {
    return false;
  }
  const endsWith = (long, short) => `/${long}`.endsWith(`/${short}`) || long.endsWith(` ${short}`);
  const own = plain(mutant.file.path);
  return endsWith(own, path) || endsWith(path, own);
}

function searchedText(mutant) {
  mutant.searched ??= plain(`${placeOf(mutant)}: ${mutant.description} ${mutant.verdict}`);
  return mutant.searched;
}

/** An id decides by itself, so a whole line or command may be pasted. */
function asIds({ whole }) {
  const ids = whole.match(/\b[0-9a-f]+\b/g) ?? [];
  return ids.flatMap((id) => mutantsById.get(id) ?? []);
}

/** `replace > with <` is not to find `replace > with <=`. */
function asName({ words }, candidates) {
  // The first words are part of the path, if that has spaces in it.
  const phrase = ` ${words.join(" ")}`;
  const isNamed = (name) => phrase.endsWith(` ${plain(name)}`);
  return candidates.filter(
    (mutant) =>
      words.every((word) => searchedText(mutant).includes(word)) &&
      (isNamed(mutant.action) || isNamed(mutant.description)),
  );
}

function asTestName({ whole }) {
  const wanted = plainTests.indexOf(whole);
  return wanted < 0 ? [] : allMutants.filter((it) => involves(it, (test) => test === wanted));
}

/** `replace + with` is not to find `replace - with +`. */
function asStartOfName({ words }, candidates) {
  const phrase = words.join(" ");
  const isStart = (mutant) => plain(mutant.description).startsWith(phrase);
  return words.length > 2 ? candidates.filter(isStart) : [];
}

function asWords({ words }, candidates) {
  return candidates.filter((mutant) => words.every((word) => mentions(mutant, word)));
}

function asWordsWithTests({ words }, candidates) {
  const conditions = words.map((word) => {
    // A doctest's name has its file in it, and a path means the mutants in that file.
    const isPath = word.includes("/") || word.endsWith(".rs");
    const isInName = plainTests.map((name) => !isPath && name.includes(word));
    return (mutant) => mentions(mutant, word) || involves(mutant, (test) => isInName[test]);
  });
  return candidates.filter((mutant) => conditions.every((holds) => holds(mutant)));
}

function mentions(mutant, word) {
  const startsId = word.length >= MIN_ID_LENGTH && mutant.id.startsWith(word);
  return startsId || searchedText(mutant).includes(word);
}
