//! Reading Rust source, for the stages that rewrite it. No I/O.

pub(crate) mod attributes;
mod definitions;
mod functions;
mod parse;
mod pretty;
mod source;
mod words;

pub(crate) use definitions::{Definition, DefinitionKind, definitions};
pub(crate) use functions::functions_with_attributes;
pub(crate) use parse::{Parsed, UnparsedItem, on_large_stack, parse, parse_items, tokenize};
pub(crate) use pretty::pretty;
pub(crate) use source::{Position, SourceText, contains, on_one_line, with_unix_line_ends};
pub(crate) use words::{has_word, places_of_word, without_spaces, words};
