//! `#[mantic::inner(PATH, PLACE, CONDITION)]`, as it stands on a test.

use std::fmt;
use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use serde::{Deserialize, Serialize};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Ident, LitInt, LitStr, Token};

use super::Problem;
use super::outline::{Function, Outline};
use crate::digest::number;
use crate::syntax::{Position, Source};

const USAGE: &str = "write `#[mantic::inner(crate::FUNCTION, PLACE, CONDITION)]`, where PLACE is \
                     `entry`, `returns`, `before = \"TEXT\"` or `after = \"TEXT\"`";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Declaration {
    /// `crate`, or a crate's name.
    pub root: String,
    /// The rest of the function's path.
    pub path: String,
    pub place: Place,
    pub hit: Option<u32>,
    /// As it is written. `None` for `unreachable`.
    pub condition: Option<String>,
    /// The name of the test function.
    pub test: String,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Place {
    Entry,
    Returns,
    /// At the statement that starts with this text.
    Before(String),
    After(String),
}

/// Where an attribute is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub file: String,
    pub position: Position,
    pub range: Range<usize>,
}

impl Declaration {
    /// The same for every test that declares the same, and wherever the attribute moves.
    pub(crate) fn id(&self) -> u64 {
        let condition = self.condition.as_deref().unwrap_or_default();
        number(&[
            &self.root,
            &self.path,
            &format!("{} {:?}", self.place, self.hit),
            condition,
        ])
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Entry => out.write_str("entry"),
            Place::Returns => out.write_str("returns"),
            Place::Before(text) => write!(out, "before = {text:?}"),
            Place::After(text) => write!(out, "after = {text:?}"),
        }
    }
}

/// Whether a file is worth parsing for declarations.
pub(crate) fn may_declare(text: &str) -> bool {
    text.contains("mantic::") && text.contains("inner")
}

/// The well-formed declarations of a file. The others are reported when it is compiled.
///
/// Call it inside [`on_large_stack`](crate::syntax::on_large_stack).
pub(crate) fn declared_in(file: &str, text: &str) -> Vec<Declaration> {
    let outline = Outline::new(file, text, 2015, &[]);
    outline
        .functions
        .iter()
        .flat_map(|function| on(&outline, function))
        .flatten()
        .collect()
}

/// The declarations on `function`.
pub(super) fn on(outline: &Outline<'_>, function: &Function) -> Vec<Result<Declaration, Problem>> {
    let source = &outline.source;
    let read = |attribute: &Attribute| -> Result<Declaration, Problem> {
        let range = source.whole_range(attribute);
        let origin = Origin {
            file: outline.file.clone(),
            position: source.position(range.start),
            range,
        };
        let arguments = attribute
            .meta
            .require_list()
            .map(|list| list.tokens.clone());
        let parser = |input: ParseStream<'_>| {
            parse_arguments(input, source, function.name(), origin.clone())
        };
        arguments
            .and_then(|arguments| parser.parse2(arguments))
            .map_err(|error| Problem {
                origin,
                message: format!("this inner oracle cannot be read: {error}"),
                notes: vec![USAGE.to_owned()],
            })
    };
    function
        .attributes
        .iter()
        .filter(|attribute| is_inner(attribute, source))
        .map(read)
        .collect()
}

fn is_inner(attribute: &Attribute, source: &Source<'_>) -> bool {
    let names: Vec<&Ident> = attribute
        .path()
        .segments
        .iter()
        .map(|segment| &segment.ident)
        .collect();
    match names.as_slice() {
        [library, name] => *library == "mantic" && *name == "inner",
        [name] => *name == "inner" && source.text.contains("use mantic::"),
        _ => false,
    }
}

fn parse_arguments(
    input: ParseStream<'_>,
    source: &Source<'_>,
    test: String,
    origin: Origin,
) -> syn::Result<Declaration> {
    let root = input
        .call(syn::ext::IdentExt::parse_any)
        .map(|root: Ident| root.to_string())?;
    input.parse::<Token![::]>()?;
    let path = source.squashed(source.whole_range(&parse_path(input)?));
    let place = parse_place(input)?;
    input.parse::<Token![,]>()?;
    let mut hit = parse_hit(input)?;
    let condition: Expr = input.parse()?;
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    hit = hit.or(parse_hit(input)?);
    if !input.is_empty() {
        return Err(input.error("it takes one condition; give each an attribute of its own"));
    }
    let is_unreachable =
        matches!(&condition, Expr::Path(word) if word.path.is_ident("unreachable"));
    let condition =
        (!is_unreachable).then(|| source.text[source.range(&condition)].replace("\r\n", "\n"));
    Ok(Declaration {
        root,
        path,
        place,
        hit,
        condition,
        test,
        origin,
    })
}

/// Takes the tokens up to the first comma outside angle brackets, and that comma.
fn parse_path(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let mut tokens: Vec<TokenTree> = Vec::new();
    let mut depth: usize = 0;
    loop {
        let token: TokenTree = input
            .parse()
            .map_err(|_| input.error("a place must follow the function's path"))?;
        match &token {
            TokenTree::Punct(mark) if mark.as_char() == ',' && depth == 0 => {
                return Ok(tokens.into_iter().collect());
            }
            TokenTree::Punct(mark) if mark.as_char() == '<' => depth += 1,
            TokenTree::Punct(mark) if mark.as_char() == '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        tokens.push(token);
    }
}

fn parse_place(input: ParseStream<'_>) -> syn::Result<Place> {
    let word: Ident = input.parse()?;
    let text = || -> syn::Result<String> {
        input.parse::<Token![=]>()?;
        Ok(input.parse::<LitStr>()?.value())
    };
    match word.to_string().as_str() {
        "entry" => Ok(Place::Entry),
        "returns" => Ok(Place::Returns),
        "before" => text().map(Place::Before),
        "after" => text().map(Place::After),
        other => Err(input.error(format!("`{other}` is not a place"))),
    }
}

/// Takes `hit = N` and any comma after it, if that comes next.
fn parse_hit(input: ParseStream<'_>) -> syn::Result<Option<u32>> {
    let is_hit = input
        .fork()
        .parse::<Ident>()
        .is_ok_and(|word| word == "hit");
    if !is_hit || !input.peek2(Token![=]) || input.peek2(Token![==]) {
        return Ok(None);
    }
    input.parse::<Ident>()?;
    input.parse::<Token![=]>()?;
    let hit: u32 = input.parse::<LitInt>()?.base10_parse()?;
    input.parse::<Option<Token![,]>>()?;
    if hit == 0 {
        Err(input.error("hits count from 1"))
    } else {
        Ok(Some(hit))
    }
}
