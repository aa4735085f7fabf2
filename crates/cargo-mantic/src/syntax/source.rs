//! The text of a file, and where its syntax lies in it.
//!
//! Offsets count the bytes of the file as it is saved. No other code needs to know that the file
//! may start with a byte-order mark, or how its lines end.

use std::ops::Range;

use proc_macro2::{Group, Literal, Span, TokenStream, TokenTree};
use quote::ToTokens;
use serde::{Deserialize, Serialize};
use syn::{AttrStyle, Attribute, Block};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The longest piece of code that a message quotes, in characters.
const EXCERPT_LENGTH: usize = 60;

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug)]
pub(crate) struct SourceText<'a> {
    pub text: &'a str,
    /// Where the tokens start, after any byte-order mark and `#!` line.
    code_start: usize,
    line_starts: Vec<usize>,
}

impl<'a> SourceText<'a> {
    pub(crate) fn new(text: &'a str) -> SourceText<'a> {
        let visible = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let first = text.len() - visible.len();
        let shebang_length = match visible.strip_prefix("#!") {
            Some(rest) if !rest.trim_start().starts_with('[') => {
                visible.find('\n').unwrap_or(visible.len())
            }
            _ => 0,
        };
        let later_lines = text.match_indices('\n').map(|(at, _)| at + 1);
        SourceText {
            text,
            code_start: first + shebang_length,
            line_starts: [first].into_iter().chain(later_lines).collect(),
        }
    }

    /// `piece` with the line ends that this file uses.
    pub(crate) fn with_own_line_ends(&self, piece: &str) -> String {
        let end = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        with_unix_line_ends(piece).replace('\n', end)
    }

    /// The length in bytes of the byte-order mark, or 0 if there is none.
    pub(crate) fn mark_length(&self) -> usize {
        self.line_starts[0]
    }

    /// The text that an editor shows: all but the byte-order mark.
    pub(crate) fn visible(&self) -> &'a str {
        &self.text[self.mark_length()..]
    }

    /// The text to parse.
    pub(crate) fn code(&self) -> &'a str {
        &self.text[self.code_start..]
    }

    pub(crate) fn span(&self, span: Span) -> Range<usize> {
        let range = span.byte_range();
        range.start + self.code_start..range.end + self.code_start
    }

    /// The bytes of `node`, with its outer attributes.
    pub(crate) fn whole_range(&self, node: &dyn ToTokens) -> Range<usize> {
        let tokens: Vec<TokenTree> = node.to_token_stream().into_iter().collect();
        self.range_of(&tokens)
    }

    /// The bytes of `node`, without its outer attributes.
    pub(crate) fn range(&self, node: &dyn ToTokens) -> Range<usize> {
        let tokens: Vec<TokenTree> = node.to_token_stream().into_iter().collect();
        let mut rest = tokens.as_slice();
        while let [TokenTree::Punct(hash), TokenTree::Group(_), after @ ..] = rest
            && hash.as_char() == '#'
        {
            rest = after;
        }
        self.range_of(rest)
    }

    /// What lies between the braces of `block`, after any inner attributes of its owner.
    pub(crate) fn inside(&self, attributes: &[Attribute], block: &Block) -> Range<usize> {
        self.block_start(attributes, block)..self.span(block.brace_token.span.close()).start
    }

    /// Where a statement can be put first in `block`, whose owner has `attributes`.
    pub(crate) fn block_start(&self, attributes: &[Attribute], block: &Block) -> usize {
        let is_inner = |attribute: &Attribute| matches!(attribute.style, AttrStyle::Inner(_));
        let braces = block.brace_token.span;
        match block.stmts.first() {
            _ if !attributes.iter().any(is_inner) => self.span(braces.open()).end,
            // A `//!` comment runs to the end of its line, so go on to the first statement.
            Some(first) => self.whole_range(first).start,
            None => self.span(braces.close()).start,
        }
    }

    fn range_of(&self, tokens: &[TokenTree]) -> Range<usize> {
        let first = tokens.iter().find_map(|token| self.token_range(token));
        let last = tokens
            .iter()
            .rev()
            .find_map(|token| self.token_range(token));
        match (first, last) {
            (Some(first), Some(last)) => first.start..last.end,
            _ => 0..0,
        }
    }

    /// When syn prints a node it may add tokens, parentheses among them, that have no span.
    fn token_range(&self, token: &TokenTree) -> Option<Range<usize>> {
        let range = match token {
            TokenTree::Group(group) if group.span().byte_range().is_empty() => {
                let inner: TokenStream = group.stream();
                self.whole_range(&inner)
            }
            _ => self.span(token.span()),
        };
        (!range.is_empty()).then_some(range)
    }

    pub(crate) fn line(&self, offset: usize) -> usize {
        self.line_starts
            .partition_point(|&start| start <= offset)
            .max(1)
    }

    /// The visible text from the start of a line up to `offset`.
    pub(crate) fn line_before(&self, offset: usize) -> &'a str {
        &self.text[self.line_starts[self.line(offset) - 1]..offset]
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        Position {
            line: self.line(offset),
            column: self.line_before(offset).chars().count() + 1,
        }
    }

    /// The text of `range`, with each line break and the space round it as one space.
    pub(crate) fn squashed(&self, range: Range<usize>) -> String {
        let lines: Vec<&str> = self.text[range].lines().map(str::trim).collect();
        lines.join(" ")
    }

    /// The text of `range` on one line, with a chain of method calls joined without spaces.
    pub(crate) fn joined(&self, range: Range<usize>) -> String {
        let mut text = String::new();
        for line in self.text[range].lines().map(str::trim) {
            let is_attached =
                text.is_empty() || text.ends_with('(') || line.starts_with(['.', ')']);
            text.extend([if is_attached { "" } else { " " }, line]);
        }
        text
    }

    /// The code in `range` without line breaks or comments, so that a copy of it moves no line.
    pub(crate) fn copy(&self, range: Range<usize>) -> Option<String> {
        on_one_line(&self.text[range])
    }

    /// The text of `range` on one line, cut short if it is long.
    pub(crate) fn excerpt(&self, range: Range<usize>) -> String {
        let end = self
            .text
            .floor_char_boundary(range.start + 16 * EXCERPT_LENGTH);
        let text = self.joined(range.start..range.end.min(end));
        match text.char_indices().nth(EXCERPT_LENGTH) {
            Some((cut, _)) => format!("{}...", text[..cut].trim_end()),
            None => text,
        }
    }

    /// An [excerpt](Self::excerpt) of `node`, without its outer attributes.
    pub(crate) fn quote(&self, node: &dyn ToTokens) -> String {
        self.excerpt(self.range(node))
    }
}

/// Whether all the bytes of `inner` are in `outer`.
pub(crate) fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// `text` with `\n` at the end of each line, which is how rustc reads it.
pub(crate) fn with_unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// `code` without line breaks, so that inserting a copy of it moves no line.
pub(crate) fn on_one_line(code: &str) -> Option<String> {
    if !code.contains('\n') {
        return Some(code.to_owned());
    }
    let tokens: TokenStream = with_unix_line_ends(code).parse().ok()?;
    let line = with_escaped_literals(tokens).to_string();
    (!line.contains('\n')).then_some(line)
}

fn with_escaped_literals(stream: TokenStream) -> TokenStream {
    let escaped = |token: TokenTree| -> TokenTree {
        match token {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), with_escaped_literals(group.stream())).into()
            }
            TokenTree::Literal(literal) if literal.to_string().contains('\n') => {
                match syn::Lit::new(literal.clone()) {
                    syn::Lit::Str(text) => Literal::string(&text.value()).into(),
                    syn::Lit::ByteStr(bytes) => Literal::byte_string(&bytes.value()).into(),
                    _ => literal.into(),
                }
            }
            other => other,
        }
    };
    stream.into_iter().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_takes_bytes_but_no_column() {
        let source = SourceText::new("\u{feff}é = 1;\r\nb");
        assert_eq!((source.mark_length(), source.visible()), (3, "é = 1;\r\nb"));
        assert_eq!(source.line_before(5), "é");
        assert_eq!(source.position(5), Position { line: 1, column: 2 });
        assert_eq!(source.position(12), Position { line: 2, column: 1 });
    }
}
