//! The lines that a failure points at by itself, through its panic or its violated contract.

use std::collections::BTreeMap;

use crate::audit::Diagnosis;
use crate::model::Oracle;
use crate::schedule::Failure;
use crate::verdict::{SourceLine, Symptom};

/// What the innermost line of a panic adds to a score. Each caller gets half of its callee's.
const PANIC_WEIGHT: f64 = 0.75;

/// A contract says whose fault its violation is, where a panic only shows where one came to light.
const CONTRACT_WEIGHT: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blame {
    /// The line is this many calls of production code away from the panic.
    Panic { depth: i32 },
    /// The line makes a call that violates a precondition.
    Caller,
    /// The line is in a function that has broken its contract.
    Callee,
}

impl Blame {
    /// Whether the failure names this very line, or its function.
    pub(super) fn is_direct(self) -> bool {
        !matches!(self, Blame::Panic { depth: 1.. })
    }

    pub(super) fn weight(self) -> f64 {
        match self {
            Blame::Panic { depth } => PANIC_WEIGHT * 0.5_f64.powi(depth),
            Blame::Caller | Blame::Callee => CONTRACT_WEIGHT,
        }
    }
}

/// `run` has the lines that the test has run, each with the path of its function.
pub(super) fn of<'a>(
    failure: &Failure,
    diagnosis: &Diagnosis,
    run: impl Iterator<Item = (&'a SourceLine, &'a str)>,
) -> BTreeMap<SourceLine, Blame> {
    let symptom = &failure.symptom;
    if let Some(name) = symptom.blamed_function() {
        return callee(symptom, name, run);
    }
    let code = &diagnosis.catalog.code;
    let is_production = |it: &SourceLine| code.function_around(&it.file, it.line).is_some();
    // A doctest's own lines count from its start, and so name no place in its file.
    let is_doctest = diagnosis.baseline.tests[failure.test].id.is_doctest();
    let is_known = |it: &&SourceLine| is_production(it) || !is_doctest && it.is_relative();
    let (first, blame) = match symptom.oracle {
        Oracle::Precondition => (symptom.caller.as_ref().filter(is_known), Blame::Caller),
        Oracle::Assertion | Oracle::Hang => return BTreeMap::new(),
        _ => {
            let panic = symptom.panic.as_ref();
            (
                panic.filter(|it| is_production(it)),
                Blame::Panic { depth: 0 },
            )
        }
    };
    // A `#[track_caller]` function is on the stack, and has passed the blame on to `first`.
    let stack = diagnosis
        .findings
        .stacks
        .get(&failure.test)
        .map_or(&[][..], Vec::as_slice);
    let callers = match (first, blame) {
        (Some(first), _) if let Some(at) = stack.iter().position(|it| it == first) => &stack[at..],
        (Some(_), Blame::Caller) => &[],
        _ => stack,
    };
    let mut blamed = BTreeMap::from_iter(first.map(|line| (line.clone(), blame)));
    for line in callers {
        let depth = blamed.len() as i32;
        blamed.entry(line.clone()).or_insert(Blame::Panic { depth });
    }
    blamed
}

/// A violation names its function without a path. One in the contract's own file is preferred.
fn callee<'a>(
    symptom: &Symptom,
    name: &str,
    run: impl Iterator<Item = (&'a SourceLine, &'a str)>,
) -> BTreeMap<SourceLine, Blame> {
    let named = run.filter(|(_, function)| function.rsplit("::").next() == Some(name));
    let is_beside_contract = |line: &&SourceLine| {
        symptom
            .panic
            .as_ref()
            .is_some_and(|it| it.file == line.file)
    };
    let (near, far): (Vec<&SourceLine>, Vec<&SourceLine>) =
        named.map(|(line, _)| line).partition(is_beside_contract);
    let lines = if near.is_empty() { far } else { near };
    lines
        .into_iter()
        .map(|line| (line.clone(), Blame::Callee))
        .collect()
}
