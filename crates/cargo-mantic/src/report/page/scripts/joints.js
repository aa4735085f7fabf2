// Where a line may end within code, a path or a test's name, so that it need not in mid-word.

import { element } from "./dom.js";

/** After `::`, a slash, a comma or an opening bracket, and before a call of a method. */
const JOINT = /(?<=::|[/,(<[])(?<!::<)(?=[\w&"'{(])|(?<=[\w)?])(?=\.[a-z_]\w*[(.])/y;
/** A browser would break a command's flag after a dash. */
const FLAG = /(?<=^| )(--?[a-zA-Z][a-z\d-]{0,20})/;
/** A word this long may also break after an underscore. */
const LONG_WORD = /\S{25}/;

/** Whether a line may end just before `index`. */
export function isJoint(text, index) {
  JOINT.lastIndex = index;
  return JOINT.test(text);
}

/** The nodes of `text`, with its joints marked. */
export function breakable(text) {
  const pieces = text.split(FLAG);
  return pieces.map((piece, index) =>
    index % 2 === 1 ? element("span.flag", {}, piece) : withJoints(piece),
  );
}

function withJoints(text) {
  const parts = text
    .split(JOINT)
    .flatMap((part) => (LONG_WORD.test(part) ? part.split(/(?<=_)/) : part));
  return parts.map((part, index) => (index === 0 ? part : [element("wbr"), part]));
}
