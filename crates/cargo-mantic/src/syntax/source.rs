//! The text of a file, and where its syntax lies in it.

use std::ops::Range;

use proc_macro2::{Span, TokenStream, TokenTree};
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
pub(crate) struct Source<'a> {
    pub text: &'a str,
    /// Where the tokens start, after any byte-order mark and `#!` line.
    code_start: usize,
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(text: &'a str) -> Source<'a> {
        let visible = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let first = text.len() - visible.len();
        let shebang_length = match visible.strip_prefix("#!") {
            Some(rest) if !rest.trim_start().starts_with('[') => {
                visible.find('\n').unwrap_or(visible.len())
            }
            _ => 0,
        };
        let later_lines = text.match_indices('\n').map(|(at, _)| at + 1);
        Source {
            text,
            code_start: first + shebang_length,
            line_starts: [first].into_iter().chain(later_lines).collect(),
        }
    }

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

    /// When syn prints a node it may add tokens, parentheses among them, that have no place.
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

    pub(crate) fn position(&self, offset: usize) -> Position {
        let line = self.line(offset);
        let column = self.text[self.line_starts[line - 1]..offset]
            .chars()
            .count()
            + 1;
        Position { line, column }
    }

    /// The text of `range`, with each line break and the space round it as one space.
    pub(crate) fn squashed(&self, range: Range<usize>) -> String {
        let lines: Vec<&str> = self.text[range].lines().map(str::trim).collect();
        lines.join(" ")
    }

    /// The same, but with a chain of method calls joined as it would be typed on one line.
    pub(crate) fn joined(&self, range: Range<usize>) -> String {
        let mut text = String::new();
        for line in self.text[range].lines().map(str::trim) {
            let is_attached =
                text.is_empty() || text.ends_with('(') || line.starts_with(['.', ')']);
            text.extend([if is_attached { "" } else { " " }, line]);
        }
        text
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
}
