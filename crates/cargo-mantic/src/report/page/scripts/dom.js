// Making elements. Text enters the page only as text nodes and attributes, never as markup.

/** Control characters but tab and line feed, and those that reorder the text around them. */
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const FIRST_CONTROL_PICTURE = 0x2400;

function printable(text) {
  return text.replace(UNPRINTABLE, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(FIRST_CONTROL_PICTURE + code) : "\ufffd";
  });
}

/**
 * An element from a tag with classes, such as "td.number". A function among the attributes
 * listens to the event of that name. Children may be nested in arrays; false and null are dropped.
 */
export function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length > 0) {
    node.className = classes.join(" ");
  }
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      node.addEventListener(name, value);
    } else if (value !== null) {
      node.setAttribute(name, value);
    }
  }
  return fill(node, children);
}

/** Replaces the children of `node`. */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) {
      node.append(child);
    } else if (child !== null && child !== undefined && child !== false) {
      node.append(printable(String(child)));
    }
  }
  return node;
}

export function byId(id) {
  return document.getElementById(id);
}

/** Says something to those who use a screen reader. */
export function announce(text) {
  fill(byId("announcer"), text);
}

export function numeral(number) {
  return number.toLocaleString("en");
}

/** Such as "1 test" or "3 tests". */
export function count(number, noun) {
  return `${numeral(number)} ${noun}${number === 1 ? "" : "s"}`;
}
