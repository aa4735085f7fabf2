// The view of the source: the files, the listing of one, and the details of one mutant.

import { Details } from "./details.js";
import { announce, element, fill } from "./dom.js";
import { fileChoices, fileLink, fileMenu } from "./files.js";
import { filtered } from "./filters.js";
import { breakable } from "./joints.js";
import { Listing } from "./listing.js";
import { placeOf, scoreOf, tally } from "./report.js";
import { currentFile, currentMutant } from "./steps.js";
import { card, listAddress, note, verdictBar } from "./widgets.js";

/** Stands in for the source if the address names only what the report lacks. */
export function noSource() {
  const list = element("a", { href: listAddress({}) }, "See the mutants that this report has.");
  return element("div.sheet", {}, card("Nothing to show", element("p", {}, list)));
}

export class SourceView {
  #files = element("nav.files", { "aria-label": "Files" });
  #code = element("section.code", { "aria-label": "Source" });
  #details = new Details();
  #listing = null;
  /** What the listing was made for. */
  #file = null;
  #filters = null;
  /** The mutant that was last brought into sight, and the button of the chosen one. */
  #revealed = null;
  #button = null;

  node = element("div.workbench", {}, this.#code, this.#details.node, this.#files);

  update() {
    const file = currentFile();
    const mutant = currentMutant();
    const hadFocus = this.node.contains(document.activeElement);
    if (file !== this.#file || filtered() !== this.#filters) {
      this.#open(file);
    }
    this.#button = this.#listing.choose(mutant);
    this.#details.show(mutant);
    if (hadFocus && !this.node.contains(document.activeElement)) {
      this.#button?.focus({ preventScroll: true });
    }
  }

  /** Brings a mutant into sight that is newly chosen, or whose listing is new. */
  revealMutant() {
    const mutant = currentMutant();
    if (mutant && mutant !== this.#revealed) {
      announce(`${mutant.verdict}: ${mutant.action}, ${placeOf(mutant)}`);
      reveal(this.#button);
    }
    this.#revealed = mutant;
  }

  close() {
    this.#listing?.close();
  }

  #open(file) {
    this.close();
    this.#file = file;
    this.#revealed = null;
    this.#filters = filtered();
    const byFile = Map.groupBy(this.#filters.mutants, (mutant) => mutant.file);
    const mutants = byFile.get(file) ?? [];
    const choices = fileChoices(byFile, file);
    this.#listing = new Listing(file, mutants);
    fill(
      this.#code,
      fileHeading(file, choices),
      mutants.length === 0 && note("No mutant of this file passes the filters."),
      file.text === "" ? note("The report lacks this file's text.") : this.#listing.node,
    );
    const links = choices.map((choice) => fileLink(choice, file));
    fill(this.#files, links);
    const current = this.#files.querySelector("[aria-current]");
    if (current) {
      this.#files.scrollTop = current.offsetTop - this.#files.clientHeight / 2;
    }
  }
}

/** A button that is in sight stays where it is, and any other comes to the middle. */
function reveal(button) {
  const before = scrollY;
  button?.scrollIntoView({ block: "nearest" });
  if (scrollY !== before) {
    button.scrollIntoView({ block: "center" });
  }
}

function fileHeading(file, choices) {
  const counts = tally(file.mutants);
  const title = element("h2.name", {}, breakable(file.path));
  const score = element("span.note", {}, scoreOf(counts));
  return element("div.file-heading", {}, title, verdictBar(counts), score, fileMenu(choices));
}
