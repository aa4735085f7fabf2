//! Drops an adapter from a chain of iterators.
//!
//! Where an argument can make the adapter do nothing, the mutant has that argument, as in `skip(0)`,
//! and so keeps every type.

use syn::{Expr, ExprMethodCall, ReturnType};

use super::call::{self, CallProbe};
use crate::mutate::analysis;
use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Proposal};
use crate::mutate::site::{Binding, ProbeKind};
use crate::syntax::has_word;

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let call = candidate.method_call()?;
    let is_iterator = analysis::is_iterator(&call.receiver);
    let is_own = matches!(&*call.receiver, Expr::Path(path) if path.path.is_ident("self"));
    let arguments: Vec<&Expr> = call.args.iter().collect();
    match (call.method.to_string().as_str(), &arguments[..]) {
        _ if is_own => None,
        ("skip", [count]) => replace_count(candidate, call, count, "0"),
        ("step_by", [count]) => replace_count(candidate, call, count, "1"),
        ("take", [count]) if is_iterator => replace_count(candidate, call, count, "usize::MAX"),
        // A reader takes a `u64`.
        ("take", [count]) => replace_count(candidate, call, count, "!0"),
        ("filter" | "take_while", [Expr::Closure(it)]) => {
            replace_predicate(candidate, call, it, true)
        }
        ("skip_while", [Expr::Closure(it)]) => replace_predicate(candidate, call, it, false),
        ("rev", []) => delete(candidate, call, "Rev"),
        ("filter", [_]) if is_iterator => delete(candidate, call, "Filter"),
        ("chain", [_]) if is_iterator => delete(candidate, call, "Chain"),
        _ => None,
    }
}

fn action(candidate: Candidate<'_>, call: &ExprMethodCall) -> String {
    let source = candidate.source;
    format!("drop {}", source.excerpt(call::suffix(source, call)))
}

fn replace_count(
    candidate: Candidate<'_>,
    call: &ExprMethodCall,
    count: &Expr,
    neutral: &str,
) -> Option<Proposal> {
    if candidate.source.quote(count) == neutral || analysis::has_temporaries(count) {
        return None;
    }
    let range = candidate.source.range(count);
    let mutation = Mutation::new(Operator::Chain, range, neutral, action(candidate, call));
    let surely_infects = false;
    Some(Proposal::round(
        ProbeKind::Value { surely_infects },
        mutation,
    ))
}

fn replace_predicate(
    candidate: Candidate<'_>,
    call: &ExprMethodCall,
    predicate: &syn::ExprClosure,
    neutral: bool,
) -> Option<Proposal> {
    // A closure with a return type must have a block for its body.
    if !matches!(predicate.output, ReturnType::Default) || matches!(*predicate.body, Expr::Lit(_)) {
        return None;
    }
    let (source, body) = (candidate.source, &*predicate.body);
    let mutation = Mutation::new(
        Operator::Chain,
        source.range(body),
        &neutral.to_string(),
        action(candidate, call),
    );
    let mutation = mutation.differs_where(&format!("`{}` is {}", source.quote(body), !neutral));
    let has_effects = analysis::has_effects(body);
    Some(Proposal::round(
        ProbeKind::Condition { has_effects },
        mutation,
    ))
}

/// The probe changes the adapter's type, so no code may have that type's `name` in it.
fn delete(candidate: Candidate<'_>, call: &ExprMethodCall, name: &str) -> Option<Proposal> {
    if has_word(candidate.source.text, name) {
        return None;
    }
    let range = call::suffix(candidate.source, call);
    let mutation = Mutation::new(Operator::Chain, range, "", action(candidate, call));
    let probe = CallProbe::new(candidate, Binding::Moved)?.without_adapter();
    Some(Proposal::new(probe, vec![mutation]))
}
