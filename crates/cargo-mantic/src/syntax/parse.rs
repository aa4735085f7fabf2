//! From text to syntax, for every edition and within limits.

use std::thread;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;

use super::source::SourceText;

const MAX_BYTES: usize = 16 << 20;
const MAX_BRACKET_DEPTH: usize = 256;
/// Syntax also nests without brackets, as in `!!!a` or `a + b + c`. This limit bounds that depth.
const MAX_TOKENS_IN_A_ROW: usize = 10_000;
/// Enough for input within the limits above. Only the part in use takes memory.
const STACK_BYTES: usize = 1 << 30;

pub(crate) struct Parsed {
    pub file: syn::File,
    pub tokens: TokenStream,
    pub unparsed: Vec<UnparsedItem>,
}

/// An item that syn has refused.
pub(crate) struct UnparsedItem {
    pub attributes: Vec<syn::Attribute>,
    pub tokens: TokenStream,
    pub cause: String,
}

/// Runs `work` where there is stack enough to parse and walk any accepted file.
pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES);
        match thread.spawn_scoped(scope, work)?.join() {
            Ok(result) => Ok(result),
            Err(panic) => std::panic::resume_unwind(panic),
        }
    })
}

/// The tokens of a file that is within the limits. The error is as for [`parse`].
pub(crate) fn tokenize(source: &SourceText<'_>) -> Result<TokenStream, String> {
    if source.text.len() > MAX_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_BYTES >> 20));
    }
    let tokens: TokenStream = source
        .code()
        .parse()
        .map_err(|error| format!("it cannot be parsed: {error}"))?;
    check_nesting(&tokens)?;
    Ok(tokens)
}

/// Parses a file. The error completes the sentence "it has no mutants, because".
pub(crate) fn parse(source: &SourceText<'_>, edition: u16) -> Result<Parsed, String> {
    let mut tokens = tokenize(source)?;
    if edition < 2021 && syn::parse2::<syn::File>(tokens.clone()).is_err() {
        tokens = modernised(tokens, edition);
    }
    let (file, mut unparsed) = parse_items
        .parse2(tokens.clone())
        .map_err(|error| format!("it cannot be parsed: {error}"))?;
    // `include!` also takes a file that holds one expression.
    if !unparsed.is_empty() && syn::parse2::<syn::Expr>(tokens.clone()).is_ok() {
        unparsed.clear();
    }
    Ok(Parsed {
        file,
        tokens,
        unparsed,
    })
}

fn check_nesting(tokens: &TokenStream) -> Result<(), String> {
    // Each entry is a bracket's content, its depth, and the tokens in a row that lead to it.
    let mut pending: Vec<(TokenStream, usize, usize)> = vec![(tokens.clone(), 0, 0)];
    while let Some((stream, depth, before)) = pending.pop() {
        let mut in_a_row = before;
        let mut open_angles: usize = 0;
        let mut after_braces = false;
        for token in stream {
            let ends_a_row = match &token {
                TokenTree::Punct(punct) => match punct.as_char() {
                    ';' | '#' => true,
                    ',' => open_angles == 0 || after_braces,
                    _ => false,
                },
                TokenTree::Ident(word) => after_braces && word != "else" && word != "as",
                TokenTree::Literal(_) => after_braces,
                TokenTree::Group(_) => false,
            };
            in_a_row = if ends_a_row { before } else { in_a_row + 1 };
            after_braces = false;
            let line = || token.span().start().line;
            if in_a_row > MAX_TOKENS_IN_A_ROW {
                let limit = MAX_TOKENS_IN_A_ROW;
                return Err(format!(
                    "an expression at line {} nests more than {limit} tokens",
                    line()
                ));
            }
            match &token {
                TokenTree::Group(_) if depth == MAX_BRACKET_DEPTH => {
                    return Err(format!("line {} nests more than {depth} brackets", line()));
                }
                TokenTree::Group(group) => {
                    after_braces = group.delimiter() == Delimiter::Brace;
                    pending.push((group.stream(), depth + 1, in_a_row));
                }
                TokenTree::Punct(punct) if punct.as_char() == '<' => open_angles = 1,
                TokenTree::Punct(punct) if matches!(punct.as_char(), '>' | ';') => open_angles = 0,
                _ => {}
            }
        }
    }
    Ok(())
}

/// Parses the items that syn accepts, and lists the others.
pub(crate) fn parse_items(input: ParseStream<'_>) -> syn::Result<(syn::File, Vec<UnparsedItem>)> {
    let attrs = input.call(syn::Attribute::parse_inner)?;
    let mut items = Vec::new();
    let mut unparsed = Vec::new();
    while !input.is_empty() {
        let attempt = input.fork();
        match attempt.parse::<syn::Item>() {
            Ok(item) => {
                input.advance_to(&attempt);
                items.push(item);
            }
            Err(error) => {
                let attributes = input.fork().call(syn::Attribute::parse_outer);
                let mut tokens: Vec<TokenTree> = Vec::new();
                while !input.is_empty() && !tokens.last().is_some_and(ends_an_item) {
                    tokens.push(input.parse()?);
                }
                input.parse::<Option<syn::Token![;]>>()?;
                unparsed.push(UnparsedItem {
                    attributes: attributes.unwrap_or_default(),
                    tokens: tokens.into_iter().collect(),
                    cause: error.to_string(),
                });
            }
        }
    }
    let file = syn::File {
        shebang: None,
        frontmatter: None,
        attrs,
        items,
    };
    Ok((file, unparsed))
}

fn ends_an_item(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        TokenTree::Punct(punct) => punct.as_char() == ';',
        _ => false,
    }
}

/// Rewrites what old editions allow and syn does not: later keywords as names, `Fn(..)` as a type
/// without `dyn`, and parameters without names. Every token keeps its place.
fn modernised(stream: TokenStream, edition: u16) -> TokenStream {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let mut result: Vec<TokenTree> = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1);
        match token {
            TokenTree::Group(group) => {
                let mut stream = modernised(group.stream(), edition);
                if edition == 2015 && are_parameters(&tokens[..index], group) {
                    stream = with_named_parameters(stream);
                }
                let mut inner = Group::new(group.delimiter(), stream);
                inner.set_span(group.span());
                result.push(inner.into());
            }
            TokenTree::Ident(word) if edition == 2015 && is_later_keyword(word, next) => {
                result.push(Ident::new_raw(&word.to_string(), word.span()).into());
            }
            TokenTree::Ident(word) if is_bare_closure_type(&tokens[..index], word, next) => {
                result.push(Ident::new("dyn", word.span()).into());
                result.push(token.clone());
            }
            _ => result.push(token.clone()),
        }
    }
    result.into_iter().collect()
}

/// Whether `group` follows `fn NAME` and any generic parameters.
fn are_parameters(before: &[TokenTree], group: &Group) -> bool {
    let is_keyword = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "fn");
    let head = before.rsplit(ends_an_item).next().unwrap_or_default();
    let is_named = match head.iter().position(is_keyword).map(|at| &head[at + 1..]) {
        Some([TokenTree::Ident(_), generics @ ..]) => {
            let depths = angle_depths(generics);
            let is_outside = |depth: &&usize| **depth == 0;
            generics.is_empty()
                || depths.last() == Some(&0) && depths.iter().filter(is_outside).count() == 1
        }
        _ => false,
    };
    is_named && group.delimiter() == Delimiter::Parenthesis
}

/// How many angle brackets are open after each of `tokens`.
fn angle_depths(tokens: &[TokenTree]) -> Vec<usize> {
    let (mut depth, mut previous): (usize, Option<char>) = (0, None);
    let after = |token: &TokenTree| {
        let sign = sign_of(token);
        match (std::mem::replace(&mut previous, sign), sign) {
            (_, Some('<')) => depth += 1,
            (Some('-'), Some('>')) => {}
            (_, Some('>')) => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth
    };
    tokens.iter().map(after).collect()
}

fn sign_of(token: &TokenTree) -> Option<char> {
    match token {
        TokenTree::Punct(punct) => Some(punct.as_char()),
        _ => None,
    }
}

/// Puts `_:` before each parameter that is only a type.
fn with_named_parameters(stream: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let tokens: Vec<(usize, TokenTree)> = angle_depths(&tokens).into_iter().zip(tokens).collect();
    let mut named = TokenStream::new();
    for parameter in tokens.split_inclusive(|(depth, it)| *depth == 0 && sign_of(it) == Some(',')) {
        let span = parameter[0].1.span();
        let parameter: TokenStream = parameter.iter().map(|(_, token)| token.clone()).collect();
        let with_name = Punctuated::<syn::FnArg, syn::Token![,]>::parse_terminated;
        if with_name.parse2(parameter.clone()).is_err() {
            named.extend(quote_spanned!(span=> _:));
        }
        named.extend(parameter);
    }
    named
}

fn is_later_keyword(word: &Ident, next: Option<&TokenTree>) -> bool {
    if word == "dyn" {
        return match next {
            Some(TokenTree::Ident(_)) => false,
            Some(TokenTree::Punct(punct)) => punct.as_char() != '\'',
            _ => true,
        };
    }
    word == "async" || word == "await" || word == "try"
}

fn is_bare_closure_type(before: &[TokenTree], word: &Ident, next: Option<&TokenTree>) -> bool {
    let is_closure_trait = word == "Fn" || word == "FnMut" || word == "FnOnce";
    let starts_a_type = match before {
        [] => true,
        [.., TokenTree::Punct(quote), TokenTree::Ident(_)] if quote.as_char() == '\'' => true,
        [.., TokenTree::Punct(punct)] => "<&=,".contains(punct.as_char()),
        [.., TokenTree::Ident(word)] => word == "mut" || word == "const",
        _ => false,
    };
    is_closure_trait && starts_a_type && matches!(next, Some(TokenTree::Group(_)))
}
