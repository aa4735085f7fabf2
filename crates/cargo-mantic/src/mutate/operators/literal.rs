//! Gives a literal the nearest other value. Those in comparisons and patterns are mutated with them.

use syn::{Expr, Lit};

use crate::mutate::literals::{self, Direction};
use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Proposal};
use crate::mutate::roles::Role;
use crate::mutate::scope::Evaluation;
use crate::mutate::site::ProbeKind;
use crate::syntax::{has_word, pretty};

/// The calls whose literals are messages, or are chosen by feel, so that a neighbour would do as well.
const ARBITRARY_ARGUMENTS: &str = "channel bounded sync_channel context expect expect_err from_micros \
    from_millis from_nanos from_secs from_secs_f64 debug_struct debug_tuple field";

/// The same for the words in the name of a constant.
const ARBITRARY_CONSTANTS: [&str; 8] = [
    "BUF", "BUFFER", "CAPACITY", "CHUNK", "DELAY", "INITIAL", "INTERVAL", "TIMEOUT",
];

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Expr::Lit(syn::ExprLit { lit: literal, .. }) = candidate.expr()? else {
        return None;
    };
    let is_text = matches!(literal, Lit::Str(_) | Lit::ByteStr(_));
    let is_constant = matches!(candidate.role, Role::Constant(_));
    if is_text && candidate.scope.in_unknown_macro
        || candidate.scope.evaluation == Evaluation::CompileTime && !is_constant
        || is_constant && candidate.scope.is_opaque()
    {
        return None;
    }
    let other = match candidate.role {
        Role::Data | Role::Compared | Role::Condition => return None,
        // A replaced body gives other values.
        Role::Body if is_text || matches!(literal, Lit::Bool(_)) => return None,
        // `*` in place of `+`, or `/` in place of `-`, is already one less.
        Role::Addend if literals::integer(literal) == Some(1) => return None,
        Role::Argument(name) if has_word(ARBITRARY_ARGUMENTS, name) => return None,
        Role::Constant(name) if name.split('_').any(|it| ARBITRARY_CONSTANTS.contains(&it)) => {
            return None;
        }
        // Dropping the call shows all that this would.
        Role::Argument(name) if name.starts_with("trim") => return None,
        // The compiler refuses an index past the end of an array.
        Role::Index => {
            literals::neighbour(literal, Direction::Down).or_else(|| literals::other(literal))?
        }
        _ => literals::other(literal)?,
    };
    let (before, after) = (candidate.source.quote(literal), pretty(&other));
    let (probe, subject) = match candidate.role {
        Role::Constant(name) => (
            ProbeKind::Constant(name.clone()),
            format!("{name} = {before}"),
        ),
        role => {
            let surely_infects = !matches!(role, Role::Argument(_) | Role::Bound | Role::Index);
            (ProbeKind::Value { surely_infects }, before)
        }
    };
    let action = format!("replace {subject} with {after}");
    let mutation = Mutation::new(Operator::Literal, candidate.range(), &after, action);
    Some(Proposal::round(probe, mutation))
}
