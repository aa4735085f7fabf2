//! A file's functions, constants and macros, with the names that each uses.
//!
//! This reads tokens, so it also sees test code and the rules of macros.

use std::collections::HashSet;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::source::SourceText;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DefinitionKind {
    Function,
    /// A `const fn` or a `macro_rules!`, which a constant can use.
    ConstCode,
    /// A `const` or a `static`.
    Constant,
    /// A `const { .. }`, under the name of the definition that it is in.
    ConstBlock,
}

#[derive(Debug)]
pub(crate) struct Definition {
    pub name: String,
    pub kind: DefinitionKind,
    /// A byte offset in its body.
    pub inside: usize,
    /// Its tokens as text, which has neither layout nor comments.
    pub code: String,
    pub uses: HashSet<String>,
}

/// Call it inside [`on_large_stack`](super::on_large_stack).
pub(crate) fn definitions(tokens: TokenStream, source: &SourceText<'_>) -> Vec<Definition> {
    let mut found = Vec::new();
    collect(tokens, source, "", &mut found);
    found
}

fn collect(tokens: TokenStream, source: &SourceText<'_>, owner: &str, found: &mut Vec<Definition>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let (mut inner_owner, mut end) = (String::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        if let Some((name, kind)) = head(&tokens, index, owner) {
            let is_last = |token: &TokenTree| match token {
                TokenTree::Group(group) => {
                    kind != DefinitionKind::Constant && group.delimiter() == Delimiter::Brace
                }
                other => is(other, ";"),
            };
            let length = tokens[index..].iter().position(is_last);
            end = length.map_or(tokens.len() - 1, |length| index + length);
            let mut uses = HashSet::new();
            let own: TokenStream = tokens[index..=end].iter().cloned().collect();
            let code = own.to_string();
            add_names(own, &mut uses);
            inner_owner.clone_from(&name);
            let inside = source.span(tokens[end].span()).start;
            found.push(Definition {
                name,
                kind,
                inside,
                code,
                uses,
            });
        } else if let TokenTree::Group(group) = token {
            let owner = if index <= end && end > 0 {
                &inner_owner
            } else {
                owner
            };
            collect(group.stream(), source, owner, found);
        }
    }
}

/// The name and the kind of the definition whose keyword is at `index`.
fn head(tokens: &[TokenTree], index: usize, owner: &str) -> Option<(String, DefinitionKind)> {
    let TokenTree::Ident(keyword) = &tokens[index] else {
        return None;
    };
    let mut after = tokens[index + 1..].iter();
    let name = after.find(|token| !["mut", "!", "$"].iter().any(|text| is(token, text)))?;
    let kind = match (&*keyword.to_string(), name) {
        ("const", TokenTree::Group(_)) => return Some((owner.into(), DefinitionKind::ConstBlock)),
        ("const" | "static", TokenTree::Ident(_)) if is(after.next()?, ":") => {
            DefinitionKind::Constant
        }
        ("macro_rules", TokenTree::Ident(_)) => DefinitionKind::ConstCode,
        ("fn", TokenTree::Ident(_)) => {
            let mut qualifiers = tokens[..index].iter().rev().take(2);
            match qualifiers.any(|token| is(token, "const")) {
                true => DefinitionKind::ConstCode,
                false => DefinitionKind::Function,
            }
        }
        _ => return None,
    };
    Some((name.to_string(), kind))
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(name) => name == text,
        TokenTree::Punct(punct) => text.chars().eq([punct.as_char()]),
        _ => false,
    }
}

fn add_names(tokens: TokenStream, names: &mut HashSet<String>) {
    for token in tokens {
        match token {
            TokenTree::Ident(name) => drop(names.insert(name.to_string())),
            TokenTree::Group(group) => add_names(group.stream(), names),
            _ => {}
        }
    }
}
