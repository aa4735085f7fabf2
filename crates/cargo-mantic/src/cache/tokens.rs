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

/// The macros that are known to declare nothing, wherever they are called.
const PLAIN_MACROS: &str = "anyhow assert assert_eq assert_matches assert_ne bail cfg concat dbg debug \
    debug_assert debug_assert_eq debug_assert_ne ensure env eprint eprintln error format format_args \
    info json matches panic pin print println stringify todo trace try unimplemented unreachable vec \
    warn write writeln";

/// The words that start an item, which a macro call in the same body could make use of.
const ITEM_KEYWORDS: &str = "const enum fn macro_rules mod static struct trait type use";

/// The words that can stand before a `!` that negates.
const EXPRESSION_KEYWORDS: &str = "break else if in match mut return while";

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

/// The text in a function's body that may declare something for code outside it, such as an `impl`:
/// each call of an unknown macro, or all of the body if such a call could depend on the rest.
pub(super) fn possible_declarations(body: &TokenTree) -> String {
    let (mut calls, mut has_items) = (String::new(), false);
    let mut pending = vec![vec![body.clone()]];
    while let Some(tokens) = pending.pop() {
        for (index, token) in tokens.iter().enumerate() {
            let is_one_of = |words: &str| words.split(' ').any(|word| is_word(Some(token), word));
            has_items |= is_one_of(ITEM_KEYWORDS) || is_punct(Some(token), '#');
            match &tokens[index..] {
                [TokenTree::Group(group), ..] => pending.push(group.stream().into_iter().collect()),
                [
                    TokenTree::Ident(name),
                    bang,
                    TokenTree::Group(arguments),
                    ..,
                ] if is_punct(Some(bang), '!')
                    && !is_one_of(PLAIN_MACROS)
                    && !is_one_of(EXPRESSION_KEYWORDS) =>
                {
                    calls += &format!("{name}!{arguments}");
                }
                _ => {}
            }
        }
    }
    if has_items && !calls.is_empty() {
        body.to_string()
    } else {
        calls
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
