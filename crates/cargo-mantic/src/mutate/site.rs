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

impl Site {
    /// The mutants that this site's probe can activate.
    pub(crate) fn switched_mutants(&self) -> Range<usize> {
        match self.probe {
            ProbeKind::Read(mutant) => mutant..mutant + 1,
            _ => self.mutants.clone(),
        }
    }
}

/// How a site is instrumented. `instrument` has the text of each kind.
#[derive(Debug)]
pub(crate) enum ProbeKind {
    /// A function's body. The range is what lies between its braces, after any inner attributes.
    Body {
        returns_iterator: bool,
    },
    Arithmetic(Chain),
    /// A comparison. After the mutants of its operator may come one of a literal operand.
    Compare {
        op: Op,
        token: Range<usize>,
    },
    Call(Call),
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
    /// The condition of an `if`, a `while` or a match arm, or the body of a predicate.
    Condition {
        has_effects: bool,
    },
    /// The pattern of a match arm, with any guard.
    Arm(Arm),
    Statement,
    /// A `break`, a `continue`, a `return` or a branch, whose mutant goes another way.
    Jump,
    /// A statement's expression, whose last byte is `?`.
    Try,
    /// A range of integers or characters.
    Range,
    /// An expression without temporaries, whose mutant is another value of its type.
    Value {
        /// False if the other value may well come to nothing, as an argument can.
        surely_infects: bool,
    },
    /// The value of the constant with this name. Its probes are at the [reads](Self::Read).
    Constant(String),
    /// A read of the constant whose value is the mutant with this index.
    Read(usize),
    Store(StoredValue),
    /// A closure's body, which counts a step and has no mutants.
    Step,
    /// Any expression, with a whole copy for each mutant. Its temporaries are dropped at its end.
    Switch,
}

/// A call of a method. Its probe evaluates the receiver once, under the name [`Call::RECEIVER`].
#[derive(Debug)]
pub(crate) struct Call {
    pub binding: Binding,
    pub dot: Range<usize>,
    /// The method's name and the two parentheses, if the arguments too are evaluated once, under the
    /// names that [`Call::arguments`] gives. A closure cannot be, since the call gives it its type.
    pub bound: Option<([Range<usize>; 3], usize)>,
    /// Whether a mutant gives an iterator of another type.
    pub changes_iterator: bool,
    /// The call, and then each mutant of it, in terms of those names.
    pub original: String,
    pub mutants: Vec<(String, Difference)>,
}

/// How a method takes its receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    /// By `&self`, or by a copy.
    Shared,
    Mutable,
    Moved,
}

/// How to tell whether a mutant of a [`Call`] changes its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Difference {
    Assumed,
    /// By computing both results.
    Results,
    /// It does if the receiver has several elements.
    Ends,
}

impl Call {
    pub(crate) const RECEIVER: &str = "__r";

    /// The names of `count` arguments, each with a comma after it.
    pub(crate) fn arguments(count: usize) -> String {
        (0..count).map(|index| format!("__a{index}, ")).collect()
    }
}

impl Binding {
    /// The receiver as the original has it, given its name in the probe.
    pub(crate) fn receiver(self) -> String {
        match self {
            Binding::Shared | Binding::Mutable => format!("(*{})", Call::RECEIVER),
            Binding::Moved => Call::RECEIVER.to_owned(),
        }
    }
}

/// A pattern, whose probe is a guard.
#[derive(Debug)]
pub(crate) struct Arm {
    /// Whether the first mutant deletes the arm. The others lie in `literals`.
    pub can_delete: bool,
    /// The parts of the pattern that consist of literals and ranges alone.
    pub literals: Vec<Range<usize>>,
    pub guard: Option<Range<usize>>,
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
