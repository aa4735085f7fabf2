//! A mutant and its verdict, as cargo-mutants describes them.

use diffy::DiffOptions;
use serde::Serialize;
use serde_json::{Value, json};

use crate::mutate::{Mutant, Operator};
use crate::syntax::Position;
use crate::verdict::Verdict;

const CONTEXT_LINES: usize = 8;

/// A mutant, with the text of its file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Described<'a> {
    pub mutant: &'a Mutant,
    pub text: &'a str,
}

#[derive(Debug)]
pub(crate) struct Outcome<'a> {
    pub described: Described<'a>,
    pub summary: Summary,
    /// Why the mutant has its verdict, and what the deciding test printed.
    pub log: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) enum Summary {
    MissedMutant,
    CaughtMutant,
    Unviable,
    Timeout,
    /// The mutant compiles, and no test was to run.
    Success,
}

impl Summary {
    /// `None` for a mutant that cargo-mutants would not have listed.
    pub(crate) fn of(verdict: Verdict) -> Option<Summary> {
        Some(match verdict {
            Verdict::Caught => Summary::CaughtMutant,
            Verdict::Unnoticed | Verdict::Uninfected | Verdict::Unreached => Summary::MissedMutant,
            Verdict::Timeout => Summary::Timeout,
            Verdict::Unviable => Summary::Unviable,
            Verdict::Skipped => return None,
        })
    }

    pub(super) fn count_in(self, outcomes: &[Outcome<'_>]) -> usize {
        outcomes.iter().filter(|it| it.summary == self).count()
    }
}

impl Described<'_> {
    pub(super) fn diff(self) -> String {
        let mut options = DiffOptions::new();
        options.set_context_len(CONTEXT_LINES);
        options.set_original_filename(self.mutant.file.clone());
        options.set_modified_filename(self.mutant.description.replace('\n', " "));
        let mutated = self.mutant.apply(self.text);
        options.create_patch(self.text, &mutated).to_string()
    }

    /// As in `outcomes.json`.
    pub(super) fn to_json(self) -> Value {
        let mutant = self.mutant;
        let span = |start: Position, end: Position| json!({ "start": start, "end": end });
        let function = mutant.function.as_ref().zip(mutant.function_head.as_ref());
        let function = function.map(|(name, head)| {
            json!({
                "function_name": name,
                "return_type": head.return_type,
                "span": span(head.start, head.end),
            })
        });
        json!({
            "name": mutant.name(),
            "package": mutant.package,
            "file": mutant.file,
            "function": function,
            "span": span(mutant.start, mutant.end),
            "replacement": mutant.replacement,
            "genre": genre(mutant),
        })
    }

    /// As in `mutants.json`.
    pub(super) fn to_json_with_diff(self) -> Value {
        let mut object = self.to_json();
        object["diff"] = self.diff().into();
        object
    }
}

fn genre(mutant: &Mutant) -> &'static str {
    match mutant.operator {
        Operator::Body => "FnValue",
        Operator::Unary => "UnaryOperator",
        Operator::Field => "StructField",
        Operator::Match if mutant.replacement.trim().is_empty() => "MatchArm",
        Operator::Match => "MatchArmGuard",
        _ => "BinaryOperator",
    }
}
