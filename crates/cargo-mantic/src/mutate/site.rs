//! The places where probes go.

use std::ops::Range;

use mantic_runtime::Op;

use super::chain::Chain;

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
    /// Any expression, with a whole copy for each mutant. Its temporaries are dropped at its end.
    Switch,
}

/// The start of a loop's body, where a step is counted.
#[derive(Debug)]
pub(crate) struct Loop {
    pub at: usize,
    pub in_const_fn: bool,
}
