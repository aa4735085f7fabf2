//! Types, paths and patterns as they read in a mutant's name.
//!
//! The spacing is cargo-mutants', oddities included, so that its users' filters still match.

use proc_macro2::{Delimiter, TokenTree};
use quote::ToTokens;

pub(crate) fn pretty(node: &dyn ToTokens) -> String {
    let mut text = String::new();
    let mut previous: Option<TokenTree> = None;
    for token in node.to_token_stream() {
        if previous.is_some_and(|previous| wants_space(&text, &previous, &token)) {
            text.push(' ');
        }
        match &token {
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis => ("(", ")"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::None => ("", ""),
                };
                text.extend([open, &pretty(&group.stream()), close]);
            }
            _ => text.push_str(&token.to_string()),
        }
        previous = Some(token);
    }
    text
}

fn wants_space(so_far: &str, previous: &TokenTree, next: &TokenTree) -> bool {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| so_far.ends_with(ending));
    let after_word = matches!(previous, TokenTree::Ident(_) | TokenTree::Literal(_));
    if !after_word && ends_in(&["->", ",", ";"]) {
        return true;
    }
    match next {
        TokenTree::Group(_) => false,
        TokenTree::Punct(punct) if punct.as_char() == '|' => !ends_in(&["|"]),
        TokenTree::Punct(punct) => after_word && !",;<>:.!".contains(punct.as_char()),
        TokenTree::Ident(_) | TokenTree::Literal(_) => after_word || ends_in(&["=", "=>", "|"]),
    }
}
