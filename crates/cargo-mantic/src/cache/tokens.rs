//! Recognises items and names among tokens, without parsing them.

use proc_macro2::{Delimiter, Group, TokenTree};

/// The attributes that are known not to read an item's documentation.
const BUILT_IN: &[&str] = &[
    "allow",
    "cfg",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "inline",
    "must_use",
    "track_caller",
    "warn",
];

/// Some attributes and what they stand on, up to its first braces or its semicolon.
pub(super) struct Attributed<'t> {
    pub attributes: Vec<&'t Group>,
    pub item: &'t [TokenTree],
}

impl<'t> Attributed<'t> {
    pub(super) fn at(mut tokens: &'t [TokenTree]) -> Option<Attributed<'t>> {
        let mut attributes = Vec::new();
        while let [TokenTree::Punct(hash), TokenTree::Group(group), rest @ ..] = tokens
            && hash.as_char() == '#'
            && group.delimiter() == Delimiter::Bracket
        {
            attributes.push(group);
            tokens = rest;
        }
        if attributes.is_empty() {
            return None;
        }
        let is_last = |token: &TokenTree| {
            is_braces(Some(token)) || is_punct(Some(token), ';') || is_punct(Some(token), '#')
        };
        let length = tokens
            .iter()
            .position(is_last)
            .map_or(tokens.len(), |last| last + 1);
        Some(Attributed {
            attributes,
            item: &tokens[..length],
        })
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.attributes.iter().map(|attribute| {
            let is_path = |token: &TokenTree| {
                matches!(token, TokenTree::Ident(_)) || is_punct(Some(token), ':')
            };
            let path = attribute.stream().into_iter().take_while(is_path);
            path.last().map(|name| name.to_string()).unwrap_or_default()
        })
    }

    pub(super) fn has_only_built_in_attributes(&self) -> bool {
        self.names().all(|name| BUILT_IN.contains(&name.as_str()))
    }

    pub(super) fn is_only_for_tests(&self) -> bool {
        let is_cfg_test = |attribute: &&Group| attribute.stream().to_string() == "cfg (test)";
        is_word(self.item.first(), "mod")
            && is_braces(self.item.last())
            && self.attributes.iter().any(is_cfg_test)
    }

    pub(super) fn function_name(&self) -> Option<String> {
        self.item.windows(2).find_map(|pair| match pair {
            [keyword, TokenTree::Ident(name)] if is_word(Some(keyword), "fn") => {
                Some(name.to_string())
            }
            _ => None,
        })
    }

    /// The name of the item, if it is a test that has no items in it which could affect others.
    pub(super) fn private_test(&self) -> Option<String> {
        let body = self.item.last().filter(|last| is_braces(Some(last)))?;
        let is_test = self.names().any(|name| name == "test") && !is_word(self.item.first(), "pub");
        (is_test && !has_impl(body)).then(|| self.function_name())?
    }
}

/// Whether a name between these tokens could be that of a private function without parameters.
pub(super) fn may_name_a_test(before: &[TokenTree], after: Option<&TokenTree>) -> bool {
    let mut before = before.iter().rev();
    let previous = before.next();
    if is_punct(previous, '.') || is_word(previous, "fn") {
        return false;
    }
    match after {
        Some(TokenTree::Group(arguments)) if arguments.delimiter() == Delimiter::Parenthesis => {
            arguments.stream().is_empty()
        }
        _ if is_punct(previous, ':') && is_punct(before.next(), ':') => {
            let module = before.next();
            is_word(module, "super") || is_word(module, "self")
        }
        _ => true,
    }
}

fn has_impl(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(group) => group.stream().into_iter().any(|inner| has_impl(&inner)),
        _ => is_word(Some(token), "impl"),
    }
}

/// Whether these are the brackets of a documentation comment.
pub(super) fn is_comment(group: &Group) -> bool {
    if group.delimiter() != Delimiter::Bracket {
        return false;
    }
    let tokens: Vec<TokenTree> = group.stream().into_iter().take(4).collect();
    matches!(&tokens[..], [name, _, TokenTree::Literal(_)] if is_word(Some(name), "doc"))
}

fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(found)) if found == word)
}

pub(super) fn is_punct(token: Option<&TokenTree>, sign: char) -> bool {
    matches!(token, Some(TokenTree::Punct(found)) if found.as_char() == sign)
}

fn is_braces(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace)
}
