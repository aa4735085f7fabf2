//! Weaves inner oracles: each condition goes to its place, and its test turns it on.

use std::collections::HashSet;

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{BinOp, Expr};

use super::code::Host;
use super::declaration::{self, Declaration, Place};
use super::directory::Directory;
use super::outline::Function;
use super::place::{self, Mismatch};
use super::{Problem, Sheet, Unit, Woven};
use crate::digest::number;
use crate::syntax::on_one_line;

pub(super) fn weave(
    unit: &Unit<'_>,
    directory: &Directory<'_>,
    sheets: &mut [Sheet<'_>],
    woven: &mut Woven,
) {
    let mut wanted: Vec<Declaration> = unit.foreign.to_vec();
    for (outline, sheet) in directory
        .outlines
        .iter()
        .zip(sheets.iter_mut())
        .filter(|_| unit.is_test)
    {
        for function in outline
            .functions
            .iter()
            .filter(|function| function.is_active)
        {
            let mut host = Host {
                outline,
                function,
                subject: sheet.subject,
            };
            wanted.extend(turn_on(unit, &mut host, woven));
        }
    }
    let mut done: HashSet<u64> = HashSet::new();
    for declaration in wanted {
        if !done.insert(declaration.id()) {
            continue;
        }
        if let Err((message, candidates)) = put_in_place(&declaration, directory, sheets, woven) {
            let mut notes: Vec<String> = candidates
                .iter()
                .map(|candidate| format!("candidate: {candidate}"))
                .collect();
            let is_unknown = directory
                .function(&declaration.root, &declaration.path)
                .is_err();
            if is_unknown && declaration.root == "crate" && candidates.is_empty() {
                notes.push(
                    "in an integration test, start the path with the crate's name".to_owned(),
                );
            }
            woven.problems.push(Problem {
                origin: declaration.origin,
                message,
                notes,
            });
        }
    }
}

/// Makes a test begin by turning its oracles on, in place of their attributes. Returns those
/// whose places are in this same crate.
fn turn_on(unit: &Unit<'_>, test: &mut Host<'_>, woven: &mut Woven) -> Vec<Declaration> {
    let mut declarations: Vec<Declaration> = Vec::new();
    for found in declaration::on(test.outline, test.function) {
        match found.and_then(|declaration| checked(unit, test.function, declaration)) {
            Ok(declaration) => declarations.push(declaration),
            Err(problem) => woven.problems.push(problem),
        }
    }
    let mut oracles: Vec<String> = Vec::new();
    for declaration in &declarations {
        let range = declaration.origin.range.clone();
        let line_breaks = "\n".repeat(
            test.outline.source.text[range.clone()]
                .matches('\n')
                .count(),
        );
        test.subject.rewrites.push((range, line_breaks));
        oracles.push(described(&test.rt(), declaration));
    }
    oracles.sort();
    if let Some(first) = declarations.first() {
        let (rt, list, should_panic) =
            (test.rt(), oracles.join(", "), test.function.should_panic());
        let tag = number(&[&first.origin.file, &first.origin.range.start.to_string()]);
        test.on_entry(
            tag,
            format!("let __test = {rt}::oracle::begin(&[{list}], {should_panic});"),
        );
        woven.origins.push((tag, first.origin.clone()));
    }
    declarations.retain(|declaration| declaration.root == "crate");
    declarations
}

fn checked(
    unit: &Unit<'_>,
    test: &Function,
    declaration: Declaration,
) -> Result<Declaration, Problem> {
    let root = &declaration.root;
    let (message, note) = if !test.is_test {
        (
            "an inner oracle goes on a test".to_owned(),
            "add `#[test]`, or move it".to_owned(),
        )
    } else if root != "crate" && !unit.workspace.contains(root) {
        let note = format!(
            "start the path with `crate`, or with one of: {}",
            unit.workspace.join(", ")
        );
        (format!("`{root}` is not a library of this workspace"), note)
    } else {
        return Ok(declaration);
    };
    Err(Problem {
        origin: declaration.origin,
        message,
        notes: vec![note],
    })
}

/// The runtime's `Oracle` for a declaration.
fn described(rt: &str, declaration: &Declaration) -> String {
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
    directory: &Directory<'_>,
    sheets: &mut [Sheet<'_>],
    woven: &mut Woven,
) -> Result<(), Mismatch> {
    let (file, function) = directory.function(&declaration.root, &declaration.path)?;
    if function.signature.constness.is_some() {
        return Err((
            "a `const fn` cannot hold an inner oracle; put it in a caller".to_owned(),
            Vec::new(),
        ));
    }
    let outline = &directory.outlines[file];
    let source = &outline.source;
    let mut host = Host {
        outline,
        function,
        subject: sheets[file].subject,
    };
    let (tag, code) = (declaration.id(), check(&host.rt(), declaration));
    let statements = place::statements(source, &function.body);
    match &declaration.place {
        Place::Entry => host.on_entry(tag, code),
        Place::Returns => woven
            .origins
            .push((host.on_return(tag, code), declaration.origin.clone())),
        Place::Before(text) => host.before(place::statement(source, &statements, text)?, tag, code),
        Place::After(text) => host.after(place::statement(source, &statements, text)?, tag, code),
    }
    woven.origins.push((tag, declaration.origin.clone()));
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
    let judgement = match condition {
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
        "for __check in {rt}::oracle::hit({}) {{ {judgement} }};",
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
    let is_mark = |token: Option<&TokenTree>, mark: char| match token {
        Some(TokenTree::Punct(found)) => found.as_char() == mark,
        _ => false,
    };
    let mut result = TokenStream::new();
    for (index, token) in tokens.iter().enumerate() {
        let is_call = is_mark(tokens.get(index + 1), '!')
            && matches!(tokens.get(index + 2), Some(TokenTree::Group(_)));
        match token {
            TokenTree::Ident(name)
                if name == "format" && is_call && !is_mark(tokens[..index].last(), ':') =>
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
