// The view of the source: the files, the listing of one, and the details of one mutant.

import { Details } from "./details.js";
import { announce, element, fill } from "./dom.js";
import { fileChoices, fileLink, fileMenu } from "./files.js";
import { filtered } from "./filters.js";
import { Listing } from "./listing.js";
import { placeOf, scoreOf, tally } from "./report.js";
import { currentFile, currentMutant } from "./steps.js";
import { note, verdictBar } from "./widgets.js";

export class SourceView {
  #files = element("nav.files", { "aria-label": "Files" });
  #code = element("section.code", { "aria-label": "Source" });
  #details = new Details();
  #listing = null;
  /** What the listing was made for. */
  #file = null;
  #filters = null;
  #mutant = null;

  node = element("div.workbench", {}, this.#code, this.#details.node, this.#files);

  update() {
    const file = currentFile();
    const mutant = currentMutant();
    const isNewFile = file !== this.#file;
    const hadFocus = this.node.contains(document.activeElement);
    if (isNewFile || filtered() !== this.#filters) {
      this.#open(file);
    }
    const button = this.#listing.choose(mutant);
    this.#details.show(mutant);
    if (mutant && mutant !== this.#mutant) {
      announce(`${mutant.verdict}: ${mutant.action}, ${placeOf(mutant)}`);
      reveal(button);
    } else if (isNewFile) {
      scrollTo(0, 0);
    }
    if (hadFocus && !this.node.contains(document.activeElement)) {
      button?.focus({ preventScroll: true });
    }
    this.#mutant = mutant;
  }

  close() {
    this.#listing?.close();
  }

  #open(file) {
    this.close();
    this.#file = file;
    this.#filters = filtered();
    const passing = Map.groupBy(this.#filters.mutants, (mutant) => mutant.file);
    const mutants = passing.get(file) ?? [];
    const choices = fileChoices(passing, file);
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
  const title = element("h2.name", {}, file.path);
  const score = element("span.note", {}, scoreOf(counts));
  return element("div.file-heading", {}, title, verdictBar(counts), score, fileMenu(choices));
}
