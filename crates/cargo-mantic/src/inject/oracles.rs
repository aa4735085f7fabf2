//! Injects inner oracles: each condition goes to its place, and its test turns it on.

use std::collections::HashSet;

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{BinOp, Expr};

use super::declaration::{self, Declaration, OracleError, Place};
use super::index::FunctionIndex;
use super::items::Function;
use super::statements::{self, Mismatch};
use super::target::TargetFn;
use super::{CrateContext, Injected};
use crate::digest::number;
use crate::instrument::Injections;
use crate::syntax::on_one_line;

/// `injections` has an entry for each file of `index`.
pub(super) fn inject(
    context: &CrateContext<'_>,
    index: &FunctionIndex<'_>,
    injections: &mut [&mut Injections],
    injected: &mut Injected,
) {
    let mut wanted: Vec<Declaration> = context.foreign.to_vec();
    for (items, injections) in index.files.iter().zip(&mut *injections) {
        for function in items.active_functions().filter(|_| context.is_test) {
            let mut test = TargetFn {
                items,
                function,
                injections,
            };
            wanted.extend(turn_on(context, &mut test, injected));
        }
    }
    let mut done: HashSet<u64> = HashSet::new();
    for declaration in wanted.iter().filter(|wanted| done.insert(wanted.id())) {
        let Err((message, candidates)) = put_in_place(declaration, index, injections, injected)
        else {
            continue;
        };
        let label = |candidate: &String| format!("candidate: {candidate}");
        let mut notes: Vec<String> = candidates.iter().map(label).collect();
        let Declaration { root, path, .. } = declaration;
        if notes.is_empty() && root == "crate" && index.function(root, path).is_err() {
            notes.push("in an integration test, start the path with the crate's name".to_owned());
        }
        injected
            .errors
            .push(declaration.origin.error(message, notes));
    }
}

/// Makes a test begin by turning its oracles on, in place of their attributes. Returns the oracles
/// whose places are in this same crate.
fn turn_on(
    context: &CrateContext<'_>,
    test: &mut TargetFn<'_>,
    injected: &mut Injected,
) -> Vec<Declaration> {
    let mut declarations: Vec<Declaration> = Vec::new();
    for found in declaration::on(test.items, test.function) {
        match found.and_then(|declaration| validate(context, test.function, declaration)) {
            Ok(declaration) => declarations.push(declaration),
            Err(error) => injected.errors.push(error),
        }
    }
    let rt = test.rt();
    let mut oracles: Vec<String> = Vec::new();
    for declaration in &declarations {
        let range = declaration.origin.range.clone();
        let line_breaks = test.items.source.text[range.clone()].matches('\n');
        test.injections
            .rewrites
            .push((range, line_breaks.collect()));
        oracles.push(oracle_literal(&rt, declaration));
    }
    oracles.sort();
    if let Some(Declaration { origin, .. }) = declarations.first() {
        let (list, should_panic) = (oracles.join(", "), test.function.should_panic());
        let tag = number(&[&origin.file, &origin.range.start.to_string()]);
        let code = format!("let __test = {rt}::oracle::begin(&[{list}], {should_panic});");
        test.on_entry(tag, &code);
        injected.add_origin(tag, origin);
    }
    declarations.retain(|declaration| declaration.root == "crate");
    declarations
}

fn validate(
    context: &CrateContext<'_>,
    test: &Function,
    declaration: Declaration,
) -> Result<Declaration, OracleError> {
    let Declaration { root, origin, .. } = &declaration;
    if !test.is_test {
        let note = "add `#[test]`, or move it".to_owned();
        return Err(origin.error("an inner oracle goes on a test".to_owned(), vec![note]));
    }
    if root != "crate" && !context.workspace.contains(root) {
        let libraries = context.workspace.join(", ");
        let note = format!("start the path with `crate`, or with one of: {libraries}");
        let message = format!("`{root}` is not a library of this workspace");
        return Err(origin.error(message, vec![note]));
    }
    Ok(declaration)
}

/// The runtime's `Oracle` for a declaration.
fn oracle_literal(rt: &str, declaration: &Declaration) -> String {
    let Declaration {
        path, hit, origin, ..
    } = declaration;
    let (id, place) = (declaration.id(), declaration.place.to_string());
    let condition = declaration
        .condition
        .as_ref()
        .map(|text| text.lines().map(str::trim).collect::<Vec<&str>>().join(" "));
    let origin = format!("{}:{}", origin.file, origin.position.line);
    format!(
        "{rt}::oracle::Oracle {{ id: {id}, function: {path:?}, place: {place:?}, condition: {condition:?}, hit: {hit:?}, origin: {origin:?} }}"
    )
}

fn put_in_place(
    declaration: &Declaration,
    index: &FunctionIndex<'_>,
    injections: &mut [&mut Injections],
    injected: &mut Injected,
) -> Result<(), Mismatch> {
    let (file, function) = index.function(&declaration.root, &declaration.path)?;
    if function.signature.constness.is_some() {
        let message = "a `const fn` cannot hold an inner oracle; put it in a caller";
        return Err((message.to_owned(), Vec::new()));
    }
    let (items, injections) = (&index.files[file], &mut *injections[file]);
    let mut target = TargetFn {
        items,
        function,
        injections,
    };
    let (tag, code) = (declaration.id(), &check(&target.rt(), declaration));
    let statements = statements::all(&items.source, &function.body);
    let find = |text: &str| statements::find(&items.source, &statements, text);
    match &declaration.place {
        Place::Entry => target.on_entry(tag, code),
        Place::Returns => injected.add_origin(target.on_return(tag, code), &declaration.origin),
        Place::Before(text) => target.before(find(text)?, tag, code),
        Place::After(text) => target.after(find(text)?, tag, code),
    }
    injected.add_origin(tag, &declaration.origin);
    Ok(())
}

/// A statement that checks the oracle. A failed comparison shows its two sides.
fn check(rt: &str, declaration: &Declaration) -> String {
    let code = |node: &dyn ToTokens| -> String {
        let text = with_own_format(node.to_token_stream(), rt).to_string();
        on_one_line(&text).unwrap_or(text)
    };
    let condition = declaration
        .condition
        .as_deref()
        .and_then(|text| syn::parse_str::<Expr>(text).ok());
    let test = match condition {
        None => "__check.fail(&[])".to_owned(),
        Some(Expr::Binary(both)) if is_comparison(&both.op) => {
            let (left, op, right) = (code(&both.left), code(&both.op), code(&both.right));
            let shown =
                |side: &str| format!("{rt}::Shown({side}).text({rt}::oracle::Check::SHOWN)");
            let values = format!(
                "(\"left: \", {}), (\"right:\", {})",
                shown("__l"),
                shown("__r")
            );
            format!(
                "match (&({left}), &({right})) {{ (__l, __r) => if !(*__l {op} *__r) {{ __check.fail(&[{values}]) }} }}"
            )
        }
        Some(other) => format!(
            "let __holds: bool = {}; if !__holds {{ __check.fail(&[]) }}",
            code(&other)
        ),
    };
    format!(
        "for __check in {rt}::oracle::hit({}) {{ {test} }};",
        declaration.id()
    )
}

fn is_comparison(op: &BinOp) -> bool {
    matches!(
        op,
        BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_)
    )
}

/// Turns a bare `format!` into the runtime's, since a `no_std` crate has none.
fn with_own_format(stream: TokenStream, rt: &str) -> TokenStream {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let is_punct = |token: Option<&TokenTree>, wanted: char| match token {
        Some(TokenTree::Punct(found)) => found.as_char() == wanted,
        _ => false,
    };
    let mut result = TokenStream::new();
    for (index, token) in tokens.iter().enumerate() {
        let is_call = is_punct(tokens.get(index + 1), '!')
            && matches!(tokens.get(index + 2), Some(TokenTree::Group(_)));
        match token {
            TokenTree::Ident(name)
                if name == "format" && is_call && !is_punct(tokens[..index].last(), ':') =>
            {
                result.extend(format!("{rt}::format").parse::<TokenStream>());
            }
            TokenTree::Group(group) => result.extend([Group::new(
                group.delimiter(),
                with_own_format(group.stream(), rt),
            )]),
            other => result.extend([other.clone()]),
        }
    }
    result
}
