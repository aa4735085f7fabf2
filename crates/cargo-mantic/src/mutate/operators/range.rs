//! Swaps `..` and `..=`, where the code takes either.

use syn::{Expr, ExprRange, RangeLimits};

use super::call::CallProbe;
use crate::mutate::analysis;
use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Proposal};
use crate::mutate::roles::Role;
use crate::mutate::scope::Evaluation;
use crate::mutate::site::{Binding, Call, Difference, ProbeKind};
use crate::syntax::has_word;

/// The methods that take any range of indexes.
const TAKE_INDEXES: &str = "copy_within drain get get_mut replace_range splice";

/// The methods that only one of the two types has.
const NEED_ONE_TYPE: &str = "contains end into_inner len start";

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    if candidate.scope.evaluation == Evaluation::CompileTime {
        return None;
    }
    match candidate.expr()? {
        Expr::Range(range) => in_place(candidate, range),
        Expr::MethodCall(call) if call.method == "contains" && call.args.len() == 1 => {
            let Expr::Range(range) = analysis::without_parentheses(&call.receiver) else {
                return None;
            };
            contains(candidate, range, &call.args[0])
        }
        // No `..=END` stands for `..0`, so all of `&list[..=END]` is copied.
        Expr::Reference(borrow) if candidate.can_switch() => match &*borrow.expr {
            Expr::Index(index)
                if let Expr::Range(range) = &*index.index
                    && is_closed_prefix(range) =>
            {
                Some(Proposal::new(
                    ProbeKind::Switch,
                    vec![swap(candidate, range)?],
                ))
            }
            _ => None,
        },
        _ => None,
    }
}

fn in_place(candidate: Candidate<'_>, range: &ExprRange) -> Option<Proposal> {
    let takes_either = match candidate.role {
        Role::Iterated | Role::Index => true,
        Role::Argument(name) => has_word(TAKE_INDEXES, name),
        Role::Receiver(name) => !has_word(NEED_ONE_TYPE, name),
        _ => false,
    };
    // The probe calls a trait, which a constant cannot.
    if !takes_either || is_closed_prefix(range) || candidate.scope.in_const_fn() {
        return None;
    }
    Some(Proposal::new(
        ProbeKind::Range,
        vec![swap(candidate, range)?],
    ))
}

fn contains(candidate: Candidate<'_>, range: &ExprRange, item: &Expr) -> Option<Proposal> {
    range.start.as_ref()?;
    let (source, name) = (candidate.source, Call::RECEIVER);
    let item = source.quote(item);
    let (item, end) = (
        item.trim_start_matches('&'),
        source.quote(range.end.as_ref()?),
    );
    let mutation = swap(candidate, range)?.differs_where(&format!("`{item}` equals `{end}`"));
    let other = match range.limits {
        RangeLimits::Closed(_) => format!("{name}.start()..{name}.end()"),
        RangeLimits::HalfOpen(_) => format!("&{name}.start..=&{name}.end"),
    };
    let mutant = (
        format!("({other}).contains(&{})", Call::arguments(1)),
        Difference::Results,
    );
    let probe = CallProbe::new(candidate, Binding::Shared)?.choosing(vec![mutant])?;
    Some(Proposal::new(probe, vec![mutation]))
}

fn is_closed_prefix(range: &ExprRange) -> bool {
    range.start.is_none() && matches!(range.limits, RangeLimits::Closed(_))
}

fn swap(candidate: Candidate<'_>, range: &ExprRange) -> Option<Mutation> {
    let (before, after) = match range.limits {
        RangeLimits::Closed(_) => ("..=", ".."),
        // The end cannot be moved past the greatest value.
        RangeLimits::HalfOpen(_)
            if candidate.source.quote(range.end.as_ref()?).ends_with("MAX") =>
        {
            return None;
        }
        RangeLimits::HalfOpen(_) => ("..", "..="),
    };
    let action = format!("replace {before} with {after}");
    Some(Mutation::new(
        Operator::Boundary,
        candidate.source.range(&range.limits),
        after,
        action,
    ))
}
