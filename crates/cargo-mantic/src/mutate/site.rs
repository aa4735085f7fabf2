//! The places where probes go.

use std::ops::Range;

use mantic_runtime::Op;
use serde::{Deserialize, Serialize};

use super::chain::Chain;
use super::faults::ValueType;

/// A piece of source that one probe switches between the original and its mutants.
#[derive(Debug)]
pub(crate) struct Site {
    pub range: Range<usize>,
    pub shape: Shape,
    /// Indexes into the file's mutants.
    pub mutants: Range<usize>,
    pub in_const_fn: bool,
    /// Whether [`Shape::Switch`] would keep the meaning, should `shape` fail to compile.
    pub can_switch: bool,
    /// The bytes of the enclosing function, or of the site if there is none.
    pub function: Range<usize>,
}

#[derive(Debug)]
pub(crate) enum Shape {
    /// A function's body. The range is what lies between its braces, after any inner attributes.
    Body {
        returns_iterator: bool,
    },
    Arithmetic(Chain),
    /// `<`, `>`, `<=` or `>=`.
    Compare {
        op: Op,
        token: Range<usize>,
    },
    /// `==` or `!=`.
    Equality,
    /// A chain of `&&` and `||`, as (whether it is `||`, the token).
    Logic(Vec<(bool, Range<usize>)>),
    /// `-` or `!`, which is the first byte of the range.
    Unary {
        negates: bool,
    },
    /// `place OP= value`. The place is given if reading it has no effect.
    Assign {
        op: Op,
        place: Option<Range<usize>>,
        value: Range<usize>,
    },
    /// The condition of an `if`, a `while` or a match arm.
    Condition {
        has_effects: bool,
    },
    /// The pattern of a match arm that has no guard.
    Arm,
    Statement,
    Store(Store),
    /// A closure's body. It has no mutants, and counts a step.
    Step,
    /// Any expression, with a whole copy for each mutant. Its temporaries are dropped at its end.
    Switch,
}

/// A value that is assigned, stored in a field or returned.
#[derive(Clone, Debug)]
pub(crate) struct Store {
    /// What a mutant's name calls it.
    pub name: String,
    /// Whether it is a field's name too, as in `Point { x }`.
    pub is_shorthand: bool,
    pub has_effects: bool,
    /// Set once the compiler has said it.
    pub value_type: Option<ValueType>,
}

impl Store {
    pub(super) fn named(name: impl Into<String>) -> Store {
        Store {
            name: name.into(),
            is_shorthand: false,
            has_effects: false,
            value_type: None,
        }
    }
}

/// The body of a function that says when it is entered, so that the cache knows who depends on it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Body {
    pub braces: Range<usize>,
    /// Where a statement can go first.
    pub start: usize,
    pub region: u16,
}

/// The start of a loop's or a function's body, where a step is counted.
#[derive(Debug)]
pub(crate) struct Step {
    pub at: usize,
    pub in_const_fn: bool,
}
