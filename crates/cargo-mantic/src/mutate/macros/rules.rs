//! Reads the rules of a `macro_rules!` as Rust.
//!
//! Each `$name` becomes a piece of syntax of its kind, and each repetition stands once. All tokens
//! keep their places in the file, so a probe in a rule is in every expansion of it.

use std::collections::HashMap;
use std::ops::Range;

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::parse::Parser;
use syn::{Block, Pat, Stmt};

use crate::syntax::{SourceText, contains, parse_items};

/// What stands for the `$` of a metavariable.
const DOLLAR: &str = "__dollar_";

pub(in crate::mutate) struct Rule {
    /// The bytes of the rule's right side.
    pub range: Range<usize>,
    /// The kinds of its metavariables, such as `expr`, by their names.
    pub fragments: HashMap<String, String>,
    pub statements: Vec<Stmt>,
    /// The tokens that are not in `statements`, since they cannot be parsed.
    pub unparsed: TokenStream,
    pub repetitions: Repetitions,
}

/// Where the `$(..)*` of one rule are.
#[derive(Debug, Default)]
pub(in crate::mutate) struct Repetitions(Vec<Repetition>);

#[derive(Debug)]
struct Repetition {
    whole: Range<usize>,
    inside: Range<usize>,
    /// Whether an operator stands between the copies, and may group them with the code round them.
    has_operator: bool,
}

struct Transcriber<'a> {
    source: &'a SourceText<'a>,
    fragments: HashMap<String, String>,
    repetitions: Repetitions,
}

/// `text` with the metavariables as the user wrote them.
pub(in crate::mutate) fn as_written(text: &str) -> String {
    text.replace(DOLLAR, "$")
}

pub(in crate::mutate) fn is_metavariable(name: &str) -> bool {
    name.starts_with(DOLLAR)
}

/// `definition` is what follows the macro's name.
pub(in crate::mutate) fn rules_of(definition: TokenStream, source: &SourceText<'_>) -> Vec<Rule> {
    let groups: Vec<Group> = (definition.into_iter())
        .filter_map(|token| match token {
            TokenTree::Group(group) => Some(group),
            _ => None,
        })
        .collect();
    let sides = groups.chunks_exact(2);
    sides
        .map(|sides| Rule::new(&sides[0], &sides[1], source))
        .collect()
}

impl Rule {
    fn new(matcher: &Group, right_side: &Group, source: &SourceText<'_>) -> Rule {
        let mut transcriber = Transcriber {
            source,
            fragments: HashMap::new(),
            repetitions: Repetitions::default(),
        };
        transcriber.note_fragments(matcher.stream());
        let tokens = transcriber.transcribe(right_side.stream());
        // What can be a pattern may be used as one, or where only a literal will do.
        let may_be_pattern = Pat::parse_multi_with_leading_vert
            .parse2(tokens.clone())
            .is_ok_and(|pattern| !matches!(pattern, Pat::Macro(_)));
        let (statements, unparsed) = match Block::parse_within.parse2(tokens.clone()) {
            _ if may_be_pattern => Default::default(),
            Ok(statements) => (statements, TokenStream::new()),
            Err(_) => match parse_items.parse2(tokens.clone()) {
                Ok((file, unparsed)) => (
                    file.items.into_iter().map(Stmt::Item).collect(),
                    unparsed.into_iter().map(|item| item.tokens).collect(),
                ),
                Err(_) => (Vec::new(), tokens),
            },
        };
        Rule {
            range: source.span(right_side.span()),
            fragments: transcriber.fragments,
            statements,
            unparsed,
            repetitions: transcriber.repetitions,
        }
    }
}

impl Repetitions {
    /// Whether a probe round `site` is repeated just as often as each of its `mutations`.
    pub(in crate::mutate) fn allow<'r>(
        &self,
        site: &Range<usize>,
        mutations: impl Iterator<Item = &'r Range<usize>> + Clone,
    ) -> bool {
        self.0.iter().all(|repetition| {
            let whole = &repetition.whole;
            let is_apart = |it: &Range<usize>| it.end <= whole.start || whole.end <= it.start;
            let keeps_it_whole = |it: &Range<usize>| is_apart(it) || contains(it, whole);
            is_apart(site)
                || contains(&repetition.inside, site) && !repetition.has_operator
                || contains(site, whole)
                    && !repetition.has_operator
                    && mutations.clone().all(keeps_it_whole)
        })
    }
}

impl Transcriber<'_> {
    fn note_fragments(&mut self, matcher: TokenStream) {
        let tokens: Vec<TokenTree> = matcher.into_iter().collect();
        for start in 0..tokens.len() {
            match &tokens[start..] {
                [TokenTree::Group(group), ..] => self.note_fragments(group.stream()),
                [
                    dollar,
                    TokenTree::Ident(name),
                    _,
                    TokenTree::Ident(kind),
                    ..,
                ] if is_one_of(dollar, "$") => {
                    self.fragments.insert(name.to_string(), kind.to_string());
                }
                _ => {}
            }
        }
    }

    fn transcribe(&mut self, stream: TokenStream) -> TokenStream {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let (mut rest, mut code) = (&tokens[..], TokenStream::new());
        loop {
            rest = match rest {
                [] => return code,
                [dollar, TokenTree::Ident(name), after @ ..] if is_one_of(dollar, "$") => {
                    let span = dollar.span().join(name.span()).unwrap_or(name.span());
                    code.extend(self.stand_in(name, span));
                    after
                }
                [dollar, TokenTree::Group(group), after @ ..] if is_one_of(dollar, "$") => {
                    let end = after.iter().position(|it| is_one_of(it, "*+?"));
                    let length = end.map_or(0, |at| at + 1);
                    code.extend(self.repetition(dollar, group, &after[..length]));
                    &after[length..]
                }
                [TokenTree::Group(group), after @ ..] => {
                    let mut copy = Group::new(group.delimiter(), self.transcribe(group.stream()));
                    copy.set_span(group.span());
                    code.extend([TokenTree::from(copy)]);
                    after
                }
                [token, after @ ..] => {
                    code.extend([token.clone()]);
                    after
                }
            };
        }
    }

    /// `tail` has any separator, and then the `*`, `+` or `?`.
    fn repetition(&mut self, dollar: &TokenTree, group: &Group, tail: &[TokenTree]) -> TokenStream {
        let (start, parentheses) = (
            self.source.span(dollar.span()).start,
            self.source.span(group.span()),
        );
        let end = tail
            .last()
            .map_or(parentheses.end, |it| self.source.span(it.span()).end);
        self.repetitions.0.push(Repetition {
            whole: start..end,
            inside: parentheses.start + 1..parentheses.end - 1,
            has_operator: tail.len() > 1 && !is_one_of(&tail[0], ",;"),
        });
        match &Vec::from_iter(group.stream())[..] {
            // Any tokens at all may come here, and none are likeliest to parse.
            [_, TokenTree::Ident(name)] if self.kind_of(name) == "tt" => TokenStream::new(),
            _ => self.transcribe(group.stream()),
        }
    }

    fn kind_of(&self, name: &Ident) -> &str {
        self.fragments
            .get(&name.to_string())
            .map_or("", String::as_str)
    }

    fn stand_in(&self, name: &Ident, span: Span) -> TokenStream {
        let word = Ident::new(
            &format!("{DOLLAR}{}", syn::ext::IdentExt::unraw(name)),
            span,
        );
        match self.kind_of(name) {
            "vis" => TokenStream::new(),
            // Nothing is known of a macro call, just as nothing is known of such an expression.
            "expr" | "expr_2021" => quote_spanned!(span=> #word!()),
            "item" | "stmt" => quote_spanned!(span=> #word!{}),
            "block" => {
                let mut braces = Group::new(Delimiter::Brace, TokenStream::new());
                braces.set_span(span);
                TokenTree::from(braces).into()
            }
            "lifetime" => {
                let mut quote = Punct::new('\'', Spacing::Joint);
                quote.set_span(span);
                [TokenTree::from(quote), word.into()].into_iter().collect()
            }
            _ => TokenTree::from(word).into(),
        }
    }
}

fn is_one_of(token: &TokenTree, signs: &str) -> bool {
    matches!(token, TokenTree::Punct(punct) if signs.contains(punct.as_char()))
}
