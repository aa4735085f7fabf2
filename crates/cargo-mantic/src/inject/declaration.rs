//! `#[mantic::inner(PATH, PLACE, CONDITION)]`, as it stands on a test.

use std::fmt;
use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use serde::{Deserialize, Serialize};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Ident, LitInt, LitStr, Token};

use super::items::{FileItems, Function};
use crate::digest::number;
use crate::syntax::{Position, SourceText, attributes, with_unix_line_ends};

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
    /// The condition as it is written. `None` for `unreachable`.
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

/// An inner oracle that cannot be injected.
#[derive(Clone, Debug)]
pub(crate) struct OracleError {
    pub origin: Origin,
    pub message: String,
    pub notes: Vec<String>,
}

impl Origin {
    pub(crate) fn error(&self, message: String, notes: Vec<String>) -> OracleError {
        let origin = self.clone();
        OracleError {
            origin,
            message,
            notes,
        }
    }
}

impl Declaration {
    /// A hash that all tests which declare this oracle share, wherever their attributes are.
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
    let items = FileItems::new(file, text, 2015, &[]);
    let functions = items.functions.iter();
    functions
        .flat_map(|function| on(&items, function))
        .flatten()
        .collect()
}

/// The declarations on `function`.
pub(super) fn on(
    items: &FileItems<'_>,
    function: &Function,
) -> Vec<Result<Declaration, OracleError>> {
    let source = &items.source;
    let read = |attribute: &Attribute| -> Result<Declaration, OracleError> {
        let range = source.whole_range(attribute);
        let origin = Origin {
            file: items.file.clone(),
            position: source.position(range.start),
            range,
        };
        let parser = |input: ParseStream<'_>| {
            parse_arguments(input, source, function.name(), origin.clone())
        };
        let list = attribute.meta.require_list();
        let parsed = list.and_then(|list| parser.parse2(list.tokens.clone()));
        parsed.map_err(|error| {
            let message = format!("this inner oracle cannot be read: {error}");
            origin.error(message, vec![USAGE.to_owned()])
        })
    };
    let is_inner = |attribute: &&Attribute| match &attributes::path_of(attribute.path())[..] {
        "mantic::inner" => true,
        "inner" => source.text.contains("use mantic::"),
        _ => false,
    };
    function
        .attributes
        .iter()
        .filter(is_inner)
        .map(read)
        .collect()
}

fn parse_arguments(
    input: ParseStream<'_>,
    source: &SourceText<'_>,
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
        (!is_unreachable).then(|| with_unix_line_ends(&source.text[source.range(&condition)]));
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
