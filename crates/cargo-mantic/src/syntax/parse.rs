//! From text to syntax, for every edition and within limits.

use std::thread;

use proc_macro2::{Delimiter, Group, Ident, Literal, TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};

use super::source::{SourceText, with_unix_line_ends};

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
fn parse_items(input: ParseStream<'_>) -> syn::Result<(syn::File, Vec<UnparsedItem>)> {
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

/// Rewrites what old editions allow and syn does not: later keywords as names, and `Fn(..)` as a
/// type without `dyn`. Every token keeps its place.
fn modernised(stream: TokenStream, edition: u16) -> TokenStream {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let mut result: Vec<TokenTree> = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1);
        match token {
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), modernised(group.stream(), edition));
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
