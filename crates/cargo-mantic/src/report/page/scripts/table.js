// A table that sorts, and shows a long list a part at a time. The state holds both.

import { byId, element, numeral } from "./dom.js";
import { change, state } from "./state.js";

const MORE_ROWS = 100;

/**
 * `name` is the table's name in the state. A column has a `title`, a `cell(row)` and a `key(row)`
 * to sort by. Its `style` is the class of its cells, and "number" sorts the largest first.
 */
export function table(name, columns, rows, { sortedBy, firstRows = MORE_ROWS }) {
  const order = orderOf(columns, state[`${name}Sort`], sortedBy);
  const sign = order.descends ? -1 : 1;
  const sorted = rows.toSorted((a, b) => sign * compare(order.column.key(a), order.column.key(b)));
  const shown = sorted.slice(0, Math.max(Number(state[`${name}Rows`]) || 0, firstRows));

  function heading(column, index) {
    const isSorted = column === order.column;
    const descends = isSorted ? !order.descends : column.style === "number";
    const click = () => change({ [`${name}Sort`]: `${descends ? "-" : ""}${column.title}` });
    const direction = order.descends ? "descending" : "ascending";
    return element(
      `th.${column.style ?? "text"}`,
      { scope: "col", "aria-sort": isSorted ? direction : null },
      element("button", { id: `${name}-column-${index}`, click }, column.title),
    );
  }

  function line(row, number) {
    const cells = columns.map(({ style, cell }) => element(`td.${style ?? "text"}`, {}, cell(row)));
    const node = element("tr", { id: `${name}-row-${number}` }, cells);
    // By its id, a link gets the focus again when the reader comes back.
    node.querySelectorAll("a").forEach((link, index) => (link.id = `${node.id}-link-${index}`));
    return node;
  }

  function showMore() {
    change({ [`${name}Rows`]: String(shown.length + MORE_ROWS) }, `more ${name}`);
    byId(`${name}-row-${shown.length}-link-0`)?.focus();
  }

  const left = sorted.length - shown.length;
  return element(
    "div.table",
    {},
    element(
      "table",
      {},
      element("thead", {}, element("tr", {}, columns.map(heading))),
      element("tbody", {}, shown.map(line)),
    ),
    left > 0 && element("button.more", { click: showMore }, `Show more (${numeral(left)} left)`),
  );
}

/** `chosen` is the title of a column, after a minus sign if the largest comes first. */
function orderOf(columns, chosen, usual) {
  const titled = (title) => columns.find((column) => column.title === title);
  const column = titled(chosen.replace(/^-/, ""));
  if (column) {
    return { column, descends: chosen.startsWith("-") };
  }
  return { column: titled(usual), descends: titled(usual).style === "number" };
}

/** A column of counts. Any but 0 is a link to `address(row)`. */
export function countColumn(title, key, address) {
  function cell(row) {
    if (key(row) === 0) {
      return element("span.zero", {}, "0");
    }
    // A narrow screen shows the title beside each count.
    const attributes = { href: address(row), "data-title": title.toLowerCase() };
    return element("a", attributes, numeral(key(row)));
  }
  return { title, key, cell, style: "number" };
}

function compare(a, b) {
  if (a === b) {
    return 0;
  }
  return a < b ? -1 : 1;
}
