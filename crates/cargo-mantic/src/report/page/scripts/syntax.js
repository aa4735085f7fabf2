// Colours for Rust. Only tokens are told apart, so any text will do.

/** The classes of tokens, by the numbers that `tokenKinds` gives. */
export const TOKEN_CLASSES = ["plain", "comment", "literal", "keyword", "type", "call"];

const KEYWORDS = new Set(
  `as async await break const continue crate dyn else enum extern false fn for if impl in let loop
  match mod move mut pub ref return self Self static struct super trait true type unsafe use where
  while`.split(/\s+/),
);

const TOKEN = new RegExp(
  [
    /(?<comment>\/\/[^\n]*|\/\*)/,
    /[bc]?r(?<hashes>#*)"[^]*?(?:"\k<hashes>|$)/,
    /[bc]?"[^"\\]*(?:\\[^][^"\\]*)*"?/,
    /b?'(?:[^'\\]|\\.[^'\n]{0,9})'/u,
    /\d\w*(?:\.\d\w*)?/,
    /(?<word>[\p{L}_][\p{L}\p{N}_]*)/u,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gu",
);

/** For each UTF-16 unit of `text`, the number of its class. */
export function tokenKinds(text) {
  const kinds = new Uint8Array(text.length);
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    if (match[0] === "/*") {
      TOKEN.lastIndex = endOfComment(text, match.index);
    }
    const name = classOf(match.groups, text[TOKEN.lastIndex]);
    kinds.fill(TOKEN_CLASSES.indexOf(name), match.index, TOKEN.lastIndex);
  }
  return kinds;
}

function classOf({ comment, word }, nextCharacter) {
  if (comment) {
    return "comment";
  }
  if (!word) {
    return "literal";
  }
  if (KEYWORDS.has(word)) {
    return "keyword";
  }
  if (/^\p{Lu}/u.test(word)) {
    return "type";
  }
  return nextCharacter === "(" ? "call" : "plain";
}

/** Block comments nest. */
function endOfComment(text, start) {
  const delimiter = /\/\*|\*\//g;
  delimiter.lastIndex = start;
  let depth = 0;
  for (let match = delimiter.exec(text); match; match = delimiter.exec(text)) {
    depth += match[0] === "/*" ? 1 : -1;
    if (depth === 0) {
      return delimiter.lastIndex;
    }
  }
  return text.length;
}
