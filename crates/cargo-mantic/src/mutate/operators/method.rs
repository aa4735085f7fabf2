//! Calls a method in place of one that is easily confused with it, or leaves out a call that only
//! adjusts its receiver.
//!
//! Methods are known by their names in the standard library. A project's own method of such a name
//! is mutated too, if it has the other one.

use syn::{Expr, ExprMethodCall};

use super::call::{self, CallProbe};
use crate::mutate::analysis;
use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Proposal};
use crate::mutate::roles::Role;
use crate::mutate::site::Binding::{self, Moved, Mutable, Shared};
use crate::mutate::site::Difference::{self, Assumed, Ends, Results};
use crate::mutate::site::ProbeKind;
use crate::syntax::has_word;

/// Two methods that stand in for each other, with the number of their arguments.
const PAIRS: &[(&str, &str, usize, Binding, Difference)] = &[
    ("min", "max", 1, Shared, Results),
    ("min", "max", 0, Moved, Assumed),
    ("min_by", "max_by", 1, Moved, Assumed),
    ("min_by_key", "max_by_key", 1, Moved, Assumed),
    ("sum", "product", 0, Moved, Assumed),
    ("any", "all", 1, Mutable, Assumed),
    ("first", "last", 0, Shared, Ends),
    ("first_mut", "last_mut", 0, Mutable, Assumed),
    ("split_first", "split_last", 0, Shared, Ends),
    ("front", "back", 0, Shared, Ends),
    ("push_front", "push_back", 1, Mutable, Assumed),
    ("pop_front", "pop_back", 0, Mutable, Assumed),
    ("starts_with", "ends_with", 1, Shared, Results),
    ("strip_prefix", "strip_suffix", 1, Shared, Results),
    ("split_once", "rsplit_once", 1, Shared, Results),
    ("find", "rfind", 1, Shared, Results),
    ("trim_start", "trim_end", 0, Shared, Results),
    ("to_lowercase", "to_uppercase", 0, Shared, Assumed),
    (
        "to_ascii_lowercase",
        "to_ascii_uppercase",
        0,
        Shared,
        Results,
    ),
    ("is_some", "is_none", 0, Shared, Results),
    ("is_ok", "is_err", 0, Shared, Results),
    ("floor", "ceil", 0, Shared, Results),
    ("to_be_bytes", "to_le_bytes", 0, Shared, Results),
    ("leading_zeros", "trailing_zeros", 0, Shared, Results),
    ("saturating_add", "wrapping_add", 1, Shared, Results),
    ("saturating_sub", "wrapping_sub", 1, Shared, Results),
    ("saturating_mul", "wrapping_mul", 1, Shared, Results),
    ("checked_add", "checked_sub", 1, Shared, Results),
];

enum Change {
    Rename(&'static str),
    /// Gives the receiver as it is, by this text. That is a call where the types could differ.
    Disable(&'static str),
    /// Calls this wrapping method in place of a checked one.
    Uncheck(&'static str),
}

impl Change {
    fn needs_overflow(&self) -> bool {
        match self {
            Change::Rename(other) => {
                other.starts_with("saturating_") || other.starts_with("wrapping_")
            }
            Change::Disable(_) => false,
            Change::Uncheck(_) => true,
        }
    }
}

/// Swaps `cmp::min` and `cmp::max`.
pub(super) fn propose_for_function(candidate: Candidate<'_>) -> Option<Proposal> {
    let Expr::Call(call) = candidate.expr()? else {
        return None;
    };
    let Expr::Path(function) = &*call.func else {
        return None;
    };
    let name = &function.path.segments.last()?.ident;
    let other = [("min", "max"), ("max", "min")]
        .into_iter()
        .find(|(it, _)| name == it)?
        .1;
    // A bare name may have been imported without the other.
    let is_known = function.path.segments.len() > 1 || has_word(candidate.source.text, other);
    let action = format!("replace {name} with {other}");
    let mutation = Mutation::new(
        Operator::Method,
        candidate.source.range(name),
        other,
        action,
    );
    (is_known && call.args.len() == 2 && candidate.can_switch())
        .then(|| Proposal::new(ProbeKind::Switch, vec![mutation]))
}

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let call = candidate.method_call()?;
    let name = call.method.to_string();
    let pair = pair(&name, call);
    let (binding, difference) = pair.map_or((Shared, Results), |(_, binding, it)| (binding, it));
    let renamed = pair.map(|(other, ..)| Change::Rename(other));
    let mut changes: Vec<Change> = renamed
        .into_iter()
        .chain(further_change(&name, call))
        .collect();
    changes.retain(|change| !change.needs_overflow() || may_overflow(candidate, call));
    if changes.is_empty() {
        return None;
    }
    let probe = CallProbe::new(candidate, binding)?;
    let code = |change: &Change| match change {
        Change::Rename(other) => probe.calling(other),
        Change::Disable(neutral) => format!("{}{neutral}", probe.receiver),
        Change::Uncheck(wrapping) => format!("Some({})", probe.calling(wrapping)),
    };
    let mutants = changes.iter().map(|it| (code(it), difference)).collect();
    let mutations = changes
        .iter()
        .map(|it| mutation(candidate, call, it, difference));
    Some(Proposal::new(
        probe.choosing(mutants)?,
        mutations.collect::<Option<_>>()?,
    ))
}

/// False where the code asserts that there is no overflow, or adds lengths, which memory keeps small.
fn may_overflow(candidate: Candidate<'_>, call: &ExprMethodCall) -> bool {
    let is_asserted =
        matches!(candidate.role, Role::Receiver(next) if next == "unwrap" || next == "expect");
    let adds_lengths = call.method.to_string().ends_with("_add")
        && candidate.source.text[candidate.range()].contains(".len()");
    !is_asserted && !adds_lengths
}

fn pair(name: &str, call: &ExprMethodCall) -> Option<(&'static str, Binding, Difference)> {
    let &(first, second, _, binding, difference) =
        PAIRS.iter().find(|(first, second, count, ..)| {
            [*first, *second].contains(&name) && *count == call.args.len()
        })?;
    let is_iterator = analysis::is_iterator(&call.receiver);
    let is_meant = match first {
        "first" => !is_iterator,
        "sum" => true,
        "find" => matches!(call.args[0], Expr::Lit(_)),
        _ => binding != Moved || is_iterator || analysis::is_place(&call.receiver),
    };
    is_meant.then_some((
        if name == first { second } else { first },
        binding,
        difference,
    ))
}

fn further_change(name: &str, call: &ExprMethodCall) -> Option<Change> {
    // The traits of numbers that are not primitive take a reference, and seldom have both forms.
    let is_primitive = !matches!(call.args.first(), Some(Expr::Reference(_)));
    Some(match (name, call.args.len()) {
        ("min" | "max", 1) | ("clamp", 2) => Change::Disable(""),
        ("abs", 0) => Change::Disable(".clone()"),
        ("to_ascii_lowercase" | "to_ascii_uppercase", 0) => Change::Disable(".to_owned()"),
        ("trim" | "trim_start" | "trim_end", 0)
        | ("trim_matches" | "trim_start_matches" | "trim_end_matches", 1) => {
            Change::Disable(".trim_matches(|_: char| false)")
        }
        ("round" | "trunc", 0) => Change::Rename(if name == "round" { "floor" } else { "round" }),
        ("div_ceil", 1) if is_primitive => Change::Rename("div_euclid"),
        ("checked_add", 1) if is_primitive => Change::Uncheck("wrapping_add"),
        ("checked_sub", 1) if is_primitive => Change::Uncheck("wrapping_sub"),
        ("checked_mul", 1) if is_primitive => Change::Uncheck("wrapping_mul"),
        _ => return None,
    })
}

fn mutation(
    candidate: Candidate<'_>,
    call: &ExprMethodCall,
    change: &Change,
    difference: Difference,
) -> Option<Mutation> {
    let (source, name) = (candidate.source, &call.method);
    let (suffix, receiver) = (call::suffix(source, call), source.quote(&call.receiver));
    let original = source.excerpt(suffix.clone());
    let overflows = format!("`{receiver}{original}` overflows");
    let (mutation, difference) = match change {
        Change::Rename(other) => {
            let action = format!("replace {name} with {other}");
            let difference = match difference {
                Ends => format!("`{receiver}` has several elements"),
                _ if change.needs_overflow() => overflows,
                _ => format!("`{name}` and `{other}` give different results"),
            };
            (
                Mutation::new(Operator::Method, source.range(name), other, action),
                difference,
            )
        }
        Change::Disable(neutral) => {
            let mutation =
                Mutation::new(Operator::Chain, suffix, neutral, format!("drop {original}"));
            (mutation, format!("`{original}` changes `{receiver}`"))
        }
        Change::Uncheck(wrapping) => {
            let arguments = source.copy(source.span(call.paren_token.span.join()))?;
            let whole_receiver = source.copy(source.range(&call.receiver))?;
            let replacement = format!("Some({whole_receiver}.{wrapping}{arguments})");
            let action = format!("replace {name} with {wrapping}");
            (
                Mutation::new(Operator::Method, candidate.range(), &replacement, action),
                overflows,
            )
        }
    };
    Some(mutation.differs_where(&difference))
}
