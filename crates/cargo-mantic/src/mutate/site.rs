//! The places where probes go.

use std::ops::Range;

use mantic_runtime::Op;
use serde::{Deserialize, Serialize};

use super::chain::Chain;
use super::value_type::ValueType;

/// A piece of source that one probe switches between the original and its mutants.
#[derive(Debug)]
pub(crate) struct Site {
    pub range: Range<usize>,
    pub probe: ProbeKind,
    /// Indexes into the file's mutants.
    pub mutants: Range<usize>,
    pub in_const_fn: bool,
    /// Whether [`ProbeKind::Switch`] would keep the meaning, should `probe` fail to compile.
    pub can_switch: bool,
    /// The bytes of the enclosing function, or of the site if there is none.
    pub function: Range<usize>,
}

/// How a site is instrumented. `instrument` has the text of each kind.
#[derive(Debug)]
pub(crate) enum ProbeKind {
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
    Store(StoredValue),
    /// A closure's body, which counts a step and has no mutants.
    Step,
    /// Any expression, with a whole copy for each mutant. Its temporaries are dropped at its end.
    Switch,
}

/// A value that is assigned, stored in a field or returned.
#[derive(Clone, Debug)]
pub(crate) struct StoredValue {
    /// What a mutant's name calls the value.
    pub name: String,
    /// Whether the expression is a field's name too, as in `Point { x }`.
    pub is_shorthand: bool,
    pub has_effects: bool,
    /// `None` until the compiler has named the type.
    pub value_type: Option<ValueType>,
}

impl StoredValue {
    pub(super) fn named(name: impl Into<String>) -> StoredValue {
        StoredValue {
            name: name.into(),
            is_shorthand: false,
            has_effects: false,
            value_type: None,
        }
    }

    /// What must come before any text that replaces `original`: the `x: ` that `Point { x }` omits.
    pub(crate) fn field_prefix(&self, original: &str) -> String {
        if self.is_shorthand {
            format!("{original}: ")
        } else {
            String::new()
        }
    }
}

/// A function body with an entry probe, which tells the cache which tests depend on the function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EntryProbe {
    pub braces: Range<usize>,
    /// Where the entry probe goes.
    pub start: usize,
    /// The function's flag in the shared table. Functions whose names hash alike share one.
    pub bucket: u16,
}

/// The start of a loop's or a function's body, where a step is counted.
#[derive(Debug)]
pub(crate) struct Step {
    pub at: usize,
    pub in_const_fn: bool,
}
