//! The evidence against a line, in one sentence.

use super::blame::Blame;
use super::evidence::{Mutated, Reached, Suspect};
use crate::schedule::Harm;
use crate::text::count;
use crate::verdict::Effect;

/// `passing_count` is the number of all passing tests.
pub(super) fn of(suspect: &Suspect<'_>, passing_count: usize) -> String {
    let changed = suspect.is_changed.then_some("this line has changed");
    let blamed = suspect.blame.map(about_blame);
    let mut clauses: Vec<String> = changed
        .into_iter()
        .chain(blamed)
        .map(str::to_owned)
        .collect();
    let mutated = suspect.mutant.as_ref();
    let mutated = mutated.and_then(|it| about_mutant(it, suspect.failure_count));
    let reached = || {
        Some(about_reach(
            suspect.reach?,
            suspect.failure_count,
            passing_count,
        ))
    };
    clauses.extend(mutated.or_else(reached));
    clauses.join("; ")
}

fn about_blame(blame: Blame) -> &'static str {
    match blame {
        Blame::Panic { depth: 0 } => "the panic is here",
        Blame::Panic { .. } => "this call leads to the panic",
        Blame::Caller => "this call violates a precondition",
        Blame::Callee => "this function violates its contract",
    }
}

/// `None` for an effect that nearly any mutant has.
fn about_mutant(mutated: &Mutated<'_>, failure_count: usize) -> Option<String> {
    let tests = failing_tests(mutated.count, failure_count);
    let effect = match mutated.effect {
        Effect::Passes => format!("makes {tests} pass"),
        Effect::GetsFurther => format!("lets {tests} go on to a later check"),
        Effect::FailsDifferently => format!("makes {tests} fail with other values"),
        Effect::FailsElsewhere => return None,
    };
    let Harm {
        infected,
        tried,
        broken,
    } = mutated.harm;
    let others = |number: usize| count(number, "passing test");
    let harm = match (broken, tried) {
        (0, _) if tried == infected => ", and breaks no passing test".to_owned(),
        (0, 0) => String::new(),
        (0, _) => format!(", and breaks none of {} tried", others(tried)),
        _ if tried == infected => format!(", but breaks {}", others(broken)),
        _ => format!(", but breaks at least {}", others(broken)),
    };
    Some(format!(
        "the mutant `{}` {effect}{harm}",
        mutated.mutant.action()
    ))
}

fn about_reach(reach: Reached, failure_count: usize, passing_count: usize) -> String {
    let failing = failing_tests(reach.failing, failure_count);
    match reach.passing {
        0 => format!("it is run by {failing}, and by no passing test"),
        passing => {
            let all = count(passing_count, "passing test");
            format!("it is run by {failing}, and by {passing} of {all}")
        }
    }
}

fn failing_tests(some: usize, all: usize) -> String {
    match all {
        1 => "the failing test".to_owned(),
        2 if some == all => "both failing tests".to_owned(),
        _ if some == all => format!("all {all} failing tests"),
        _ => format!("{some} of the {all} failing tests"),
    }
}
