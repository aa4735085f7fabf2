// A table that sorts, and shows a long list a part at a time.

import { element, fill, numeral } from "./dom.js";

const MORE_ROWS = 100;

/**
 * A column has a `title`, a `cell(row)` and a `key(row)` to sort by. Its `style` is the classes of
 * its cells: "number" sorts the largest first, and "minor" is left out on a narrow screen.
 */
export function table(columns, rows, { sortedBy = null, firstRows = MORE_ROWS } = {}) {
  const body = element("tbody");
  const more = element("button.more", { click: showMore });
  const headings = new Map(columns.map((column) => [column, heading(column)]));
  let sorted = rows;

  function heading(column) {
    const button = element("button", { click: () => sortBy(column) }, column.title);
    return element(`th.${column.style ?? "text"}`, { scope: "col" }, button);
  }

  function sortBy(column) {
    const present = headings.get(column).getAttribute("aria-sort");
    const descends = present ? present === "ascending" : column.style?.includes("number");
    for (const other of headings.values()) {
      other.removeAttribute("aria-sort");
    }
    headings.get(column).setAttribute("aria-sort", descends ? "descending" : "ascending");
    const sign = descends ? -1 : 1;
    sorted = rows.toSorted((a, b) => sign * compare(column.key(a), column.key(b)));
    fill(body);
    addRows();
  }

  function addRows() {
    const shown = body.rows.length;
    for (const row of sorted.slice(shown, shown + (shown === 0 ? firstRows : MORE_ROWS))) {
      const cells = columns.map(({ style, cell }) =>
        element(`td.${style ?? "text"}`, {}, cell(row)),
      );
      body.append(element("tr", {}, cells));
    }
    const left = sorted.length - body.rows.length;
    more.hidden = left === 0;
    fill(more, `Show more (${numeral(left)} left)`);
  }

  function showMore() {
    const firstNew = body.rows.length;
    addRows();
    body.rows[firstNew].querySelector("a")?.focus();
  }

  if (sortedBy) {
    sortBy(columns.find((column) => column.title === sortedBy));
  } else {
    addRows();
  }
  const head = element("thead", {}, element("tr", {}, [...headings.values()]));
  return element("div.table", {}, element("table", {}, head, body), more);
}

/** A column of counts. Any but 0 is a link to `address(row)`. */
export function countColumn(title, key, address, style = "number") {
  function cell(row) {
    if (key(row) === 0) {
      return element("span.zero", {}, "0");
    }
    return element("a", { href: address(row) }, numeral(key(row)));
  }
  return { title, key, cell, style };
}

function compare(a, b) {
  if (a === b) {
    return 0;
  }
  return a < b ? -1 : 1;
}
