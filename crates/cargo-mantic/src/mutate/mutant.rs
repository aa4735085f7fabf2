//! One seeded fault.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::{Equivalence, Exclusion};
use crate::syntax::Position;

/// A change to the text of one file. A mutant behaves as that edit to the source would.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mutant {
    pub id: String,
    /// The id that release 0.1.0 gave this mutant, which a user may have stored.
    pub former_id: Option<String>,
    pub package: String,
    pub file: String,
    pub start: Position,
    pub end: Position,
    /// The bytes to replace.
    pub range: Range<usize>,
    pub replacement: String,
    pub function: Option<String>,
    pub function_head: Option<FunctionHead>,
    /// Whether the enclosing function is a `const fn`, which the compiler may run.
    pub in_const_fn: bool,
    pub operator: Operator,
    /// The name without the place, such as `replace + with - in total`.
    pub description: String,
    /// The input that tells this mutant from the original, where that can be said.
    pub needs: Option<String>,
    pub exclusion: Option<Exclusion>,
    pub equivalence: Option<Equivalence>,
    /// The name of the constant whose value this is. Only the reads in its own file have probes.
    pub constant: Option<String>,
}

/// What cargo-mutants tells of a mutant's function, beside its name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FunctionHead {
    /// With its arrow. Empty if none is written.
    pub return_type: String,
    /// The whole item, with its attributes.
    pub start: Position,
    pub end: Position,
}

impl Mutant {
    pub(crate) fn name(&self) -> String {
        let Position { line, column } = self.start;
        format!("{}:{line}:{column}: {}", self.file, self.description)
    }

    /// The description without its function, such as `replace + with -`.
    pub(crate) fn action(&self) -> &str {
        action_of(&self.description, self.function.as_deref())
    }

    /// Whether this is a `perturb` mutant that still waits for its value's type. One that is
    /// pending when the build ends does not exist.
    pub(crate) fn is_pending(&self) -> bool {
        self.operator == Operator::Perturb && self.replacement.is_empty()
    }

    /// The text of the file with this mutant in it.
    pub(crate) fn apply(&self, text: &str) -> String {
        let (before, after) = (&text[..self.range.start], &text[self.range.end..]);
        format!("{before}{}{after}", self.replacement)
    }
}

/// Such as `replace + with - in total`.
pub(super) fn describe(action: String, function: Option<&str>) -> String {
    match function {
        Some(function) => format!("{action} in {function}"),
        None => action,
    }
}

/// The action that [`describe`] has made `description` of.
pub(crate) fn action_of<'a>(description: &'a str, function: Option<&str>) -> &'a str {
    let action = function.and_then(|it| description.strip_suffix(it)?.strip_suffix(" in "));
    action.unwrap_or(description)
}

/// A family of mutants, as users select it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Operator {
    Body,
    Arithmetic,
    Bitwise,
    Comparison,
    Logic,
    Unary,
    Match,
    Field,
    Condition,
    Statement,
    Boundary,
    Method,
    Chain,
    Literal,
    Flow,
    Perturb,
}

impl Operator {
    /// As users write it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Operator::Body => "body",
            Operator::Arithmetic => "arithmetic",
            Operator::Bitwise => "bitwise",
            Operator::Comparison => "comparison",
            Operator::Logic => "logic",
            Operator::Unary => "unary",
            Operator::Match => "match",
            Operator::Field => "field",
            Operator::Condition => "condition",
            Operator::Statement => "statement",
            Operator::Boundary => "boundary",
            Operator::Method => "method",
            Operator::Chain => "chain",
            Operator::Literal => "literal",
            Operator::Flow => "flow",
            Operator::Perturb => "perturb",
        }
    }

    pub(super) fn is_in_first_release(self) -> bool {
        use Operator::{Boundary, Chain, Flow, Literal, Method};
        !matches!(self, Boundary | Method | Chain | Literal | Flow)
    }
}
