//! How a crate uses its own macros, which no single file shows.

use std::collections::BTreeSet;
use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};

use super::names::{Kind, kind};
use super::rules::Rule;
use crate::syntax::{SourceText, has_word};

/// The macros of one file.
#[derive(Debug, Default)]
pub(crate) struct Macros {
    pub definitions: Vec<MacroDefinition>,
    /// The calls of unknown macros whose arguments have been searched for mutants.
    pub calls: Vec<MacroCall>,
    /// The names of all macros that production code calls, outside the definitions.
    pub called: BTreeSet<String>,
}

#[derive(Debug)]
pub(crate) struct MacroDefinition {
    pub name: String,
    pub range: Range<usize>,
    pub is_exported: bool,
    /// Whether it may do anything with an argument but run it.
    inspects_arguments: bool,
    /// The names of the macros that it calls.
    calls: BTreeSet<String>,
}

#[derive(Debug)]
pub(crate) struct MacroCall {
    pub name: String,
    pub range: Range<usize>,
    /// Whether the arguments are items, which the macro may put under a `cfg` or make tests of.
    pub makes_items: bool,
}

impl MacroDefinition {
    pub(in crate::mutate) fn new(
        name: String,
        tokens: &TokenStream,
        rules: &[Rule],
        is_exported: bool,
        source: &SourceText<'_>,
    ) -> MacroDefinition {
        let (range, calls) = (source.whole_range(tokens), called_in(tokens.clone()));
        let matches_tokens = |rule: &Rule| {
            rule.fragments
                .values()
                .any(|it| it == "tt" || it == "literal")
        };
        let drops_arguments = |rule: &Rule| {
            !rule.fragments.is_empty() && !source.text[rule.range.clone()].contains('$')
        };
        let is_not_run = |name: &String| {
            matches!(kind(name), Kind::Literal | Kind::Quotation)
                || kind(name) == Kind::Diagnostic && name != "panic" && name != "unreachable"
        };
        MacroDefinition {
            inspects_arguments: rules.len() > 1 && rules.iter().any(matches_tokens)
                || rules.iter().any(drops_arguments)
                || calls.iter().any(is_not_run)
                || ["cfg", "test"]
                    .iter()
                    .any(|word| has_word(&source.text[range.clone()], word)),
            name,
            range,
            is_exported,
            calls,
        }
    }
}

/// The names that stand before a `!` in `tokens`.
pub(in crate::mutate) fn called_in(tokens: TokenStream) -> BTreeSet<String> {
    let (mut names, mut pending) = (BTreeSet::new(), vec![tokens]);
    while let Some(stream) = pending.pop() {
        let mut previous: Option<TokenTree> = None;
        for token in stream {
            match (&previous, &token) {
                (_, TokenTree::Group(group)) => pending.push(group.stream()),
                (Some(TokenTree::Ident(name)), TokenTree::Punct(it)) if it.as_char() == '!' => {
                    names.insert(name.to_string());
                }
                _ => {}
            }
            previous = Some(token);
        }
    }
    names
}

/// For each of a crate's `files`, the bytes that turn out not to be production code: the arguments
/// of a macro that inspects them, the items for another crate's macro, and the definition of one that only tests call, or nothing does.
pub(crate) fn not_code(files: &[&Macros]) -> Vec<Vec<Range<usize>>> {
    let definitions = || files.iter().flat_map(|file| &file.definitions);
    let mut used: BTreeSet<&String> = files.iter().flat_map(|file| &file.called).collect();
    let mut inspecting: BTreeSet<&String> = BTreeSet::new();
    loop {
        let before = (used.len(), inspecting.len());
        for definition in definitions() {
            if definition.is_exported || used.contains(&definition.name) {
                used.insert(&definition.name);
                used.extend(&definition.calls);
            }
            if definition.inspects_arguments
                || definition.calls.iter().any(|it| inspecting.contains(it))
            {
                inspecting.insert(&definition.name);
            }
        }
        if before == (used.len(), inspecting.len()) {
            break;
        }
    }
    let ranges = |file: &&Macros| -> Vec<Range<usize>> {
        let unused = file
            .definitions
            .iter()
            .filter(|it| !used.contains(&it.name));
        let inspected = file.calls.iter().filter(|call| {
            let is_own = || definitions().any(|it| it.name == call.name);
            inspecting.contains(&call.name) || call.makes_items && !is_own()
        });
        let ranges = unused
            .map(|it| &it.range)
            .chain(inspected.map(|it| &it.range));
        ranges.cloned().collect()
    };
    files.iter().map(ranges).collect()
}
